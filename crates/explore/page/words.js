import { find, findAll } from "./dom.js";

/** @import { Field } from "./field.js" */

/**
 * The controls of a list of words. They draw the field's own value, and never an answer's copy of it,
 * so that no word depends on the server to survive.
 */
export class WordList {
  #field;
  #pressed;
  #marks;
  #adder;
  #chips;
  #drawn = "";

  /**
   * @param {Field} field
   * @param {Field} pressed takes a word that is pressed: as its value or, if it is a list, in and out
   * @param {() => void} onChange
   */
  constructor(field, pressed, onChange) {
    this.#field = field;
    this.#pressed = pressed;
    this.#marks = pressed.control.type === "hidden" ? pressed : undefined;
    this.#adder = find(field.root, ".adder input", HTMLInputElement);
    this.#chips = find(field.root, ".chips", HTMLElement);

    this.#adder.form?.addEventListener("submit", () => {
      const word = this.#adder.value.trim();
      if (word) field.words = [...without(field.words, word), word];
      this.#adder.value = "";
      onChange();
    });
    find(field.root, ".empty", HTMLElement).addEventListener("click", () => {
      this.#keep([]);
      onChange();
    });
    this.#chips.addEventListener("click", ({ target, detail }) => {
      // The second click of a double one lands on the word that has moved into the gap.
      if (!(target instanceof HTMLButtonElement) || detail > 1) return;
      const place = this.#buttons().indexOf(target);
      if (target.matches(".drop")) this.#keep(without(field.words, target.value));
      else this.#press(target.value);
      onChange();
      (this.#buttons()[place] ?? this.#buttons().at(-1) ?? this.#adder).focus({ preventScroll: true });
    });
  }

  draw() {
    const [{ words }, marked] = [this.#field, this.#marks?.words];
    const state = JSON.stringify([words, marked]);
    if (state === this.#drawn) return;
    this.#drawn = state;
    const chips = words.map((word) => {
      const chip = document.createElement("li");
      chip.append(
        button({ value: word, textContent: word, ariaPressed: marked ? String(marked.includes(word)) : null }),
        button({ value: word, textContent: "×", className: "drop", ariaLabel: `Rebuild without ${word}` }),
      );
      return chip;
    });
    this.#chips.replaceChildren(...chips);
  }

  #buttons() {
    return findAll(this.#chips, "button", HTMLButtonElement);
  }

  /** @param {string[]} words */
  #keep(words) {
    this.#field.words = words;
    if (this.#marks) this.#marks.words = this.#marks.words.filter((word) => words.includes(word));
  }

  /** @param {string} word */
  #press(word) {
    const marked = this.#marks?.words ?? [];
    this.#pressed.words = marked.includes(word) ? without(marked, word) : [...marked, word];
  }
}

/** @param {Partial<HTMLButtonElement>} properties */
function button(properties) {
  return Object.assign(document.createElement("button"), { type: "button" }, properties);
}

/**
 * @param {string[]} words
 * @param {string} word
 */
function without(words, word) {
  return words.filter((other) => other !== word);
}
