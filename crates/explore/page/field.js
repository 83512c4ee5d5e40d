import { find, findAll } from "./dom.js";

/** One setting and its controls. Only the user changes its value, except that a secret is wiped. */
export class Field {
  /** @param {HTMLElement} root */
  constructor(root) {
    this.root = root;
    this.name = root.dataset.field ?? "";
    this.label = root.dataset.label ?? "";
    this.initial = root.dataset.default ?? "";
    /** The last value that the server took. Only this goes into the URL. */
    this.accepted = this.initial;
    /** Why it was wiped. This stays until the user's next change. */
    this.notice = "";
    /** Free text is kept in the tab, as the browser's history would record it in the URL. */
    this.isText = "text" in root.dataset;
    this.isLocal = "local" in root.dataset;
    // A select and a textarea have all that is used of an input.
    this.control = /** @type {HTMLInputElement} */ (find(root, "[name]", HTMLElement));
    this.slider = findAll(root, "[type=range]", HTMLInputElement).at(0);
    this.stops = this.slider?.dataset.stops?.split(" ").map(Number);

    this.slider?.addEventListener("input", () => {
      const position = this.slider?.valueAsNumber ?? 0;
      // Blank means the end, wherever other settings move that.
      const isBlank = this.initial === "" && position === Number(this.slider?.max);
      this.value = isBlank ? "" : String(this.stops?.[position] ?? position);
    });
    this.control.addEventListener("input", () => this.#moveSlider());
  }

  get value() {
    return this.control.type === "checkbox" && !this.control.checked ? "" : this.control.value;
  }

  set value(value) {
    const control = /** @type {HTMLInputElement | HTMLSelectElement} */ (this.control);
    if (control instanceof HTMLSelectElement) {
      // A link may ask for what the list lacks. That is shown and refused, and not swapped for another.
      control.querySelector(":disabled")?.remove();
      if (![...control.options].some((option) => option.value === value)) {
        control.add(Object.assign(new Option(value, value), { disabled: true }));
      }
    }
    if (control.type === "checkbox") this.control.checked = value === "yes";
    else control.value = value;
    this.#moveSlider();
  }

  /** The value of a list, which has one word a line. */
  get words() {
    return [...new Set(this.value.split("\n").filter(Boolean))];
  }

  set words(words) {
    this.value = words.join("\n");
  }

  /**
   * @param {string} most
   * @returns {string} a warning, if the value lies past that
   */
  endSliderAt(most) {
    if (this.slider) this.slider.max = most;
    this.#moveSlider();
    return readNumber(this.value) > Number(most) ? `past the last one, which is ${most}` : "";
  }

  /**
   * @param {string} fault
   * @param {string} echo the gist of its answer, for a screen on which that is far away
   */
  say(fault, echo) {
    const alert = find(this.root, ".fault", HTMLElement);
    if (alert.textContent !== fault) alert.textContent = fault;
    find(this.root, "input, select, textarea", HTMLElement).ariaInvalid = String(fault !== "");
    find(this.root, ".echo", HTMLElement).textContent = echo;
  }

  #moveSlider() {
    const { slider, stops } = this;
    if (!slider) return;
    const number = this.value.trim() === "" ? Number(slider.max) : readNumber(this.value);
    if (Number.isNaN(number)) return;
    slider.valueAsNumber = stops ? stops.filter((stop) => stop < number).length : number;
    slider.ariaValueText = String(number);
  }
}

/**
 * Only to place a slider: the server reads the text itself.
 * @param {string} text such as `1,000`, `1e3` or `1k`
 */
function readNumber(text) {
  const plain = text.replaceAll(/[,_\s]/g, "").toLowerCase();
  const zeros = { k: 3, m: 6, g: 9, b: 9, t: 12 }[plain.slice(-1)];
  return Number(zeros && !plain.startsWith("0x") ? `${plain.slice(0, -1)}e${zeros}` : plain);
}
