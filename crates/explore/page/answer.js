import { find, findAll } from "./dom.js";
import { ask, isFromAnotherRun } from "./server.js";

/** @import { Reply } from "./server.js" */

/** How long an answer outlives its settings, fading, so that a dragged slider does not flicker. */
const GRACE_MS = 400;
const RETRY_MS = 1000;
/** @type {Reply} */
const WAITING = { status: "working", stage: "Waiting for filterlab", done: 0, total: 0 };

/**
 * One answer of a panel. What it shows is for the settings on screen, or else fades and is taken
 * away. It has one request out at a time, so none can overtake a newer one.
 */
export class Answer {
  /** @type {Reply} the last word on the newest settings */
  reply = WAITING;
  /** @type {URLSearchParams | undefined} */
  #wanted;
  #isAsking = false;
  #grace = 0;
  #isUnfolded = false;
  /** @type {string | undefined} the id of what had the focus when the content was taken away */
  #focused;
  #root;
  #content;
  #onChange;

  /**
   * @param {HTMLElement} root
   * @param {(settings?: URLSearchParams) => void} onChange given the settings, if `reply` is the server's to them
   */
  constructor(root, onChange) {
    this.#root = root;
    this.#content = find(root, ".content", HTMLElement);
    this.#onChange = onChange;
  }

  /** @param {URLSearchParams} settings */
  async follow(settings) {
    if (String(settings) === this.#wanted?.toString()) return;
    this.#wanted = settings;
    this.#root.ariaBusy = "true";
    if (this.reply.status === "answered") this.reply = WAITING;
    this.#outdate();
    if (this.#isAsking) return;
    this.#isAsking = true;
    for (let isSettled = false; !isSettled; ) {
      /** @type {URLSearchParams} */
      const sent = this.#wanted;
      const sentAt = performance.now();
      const reply = await ask(this.#root.dataset.path ?? "", sent);
      if (isFromAnotherRun(reply)) {
        this.reply = reply;
        return this.#onChange(sent);
      }
      if (sent === this.#wanted) {
        this.#take(reply, sent);
      } else if (reply.status === "answered" && performance.now() - sentAt < GRACE_MS) {
        // A dragged slider is always a step ahead, and would otherwise show nothing until it stops.
        this.#show(reply.html);
        this.#outdate();
        this.#onChange();
      }
      isSettled = sent === this.#wanted && (reply.status === "answered" || reply.status === "refused");
      if (reply.status === "silent") await new Promise((resume) => setTimeout(resume, RETRY_MS));
    }
    this.#isAsking = false;
  }

  /** @param {string} reason why there is no answer, to stand in its place */
  explain(reason) {
    const notice = find(this.#root, ".no-answer", HTMLElement);
    if (notice.textContent !== reason) notice.textContent = reason;
  }

  /**
   * @param {Reply} reply
   * @param {URLSearchParams} settings
   */
  #take(reply, settings) {
    this.reply = reply;
    this.#root.ariaBusy = String(reply.status === "working");
    if (reply.status === "answered") this.#show(reply.html);
    else if (reply.status !== "working") this.#withdraw();
    this.#showProgress();
    this.#onChange(settings);
  }

  #outdate() {
    this.#root.classList.add("outdated");
    this.#grace ||= window.setTimeout(() => {
      if (this.reply.status === "refused") this.reply = WAITING;
      this.#withdraw();
      this.#showProgress();
      this.#onChange();
    }, GRACE_MS);
  }

  /** Leaves the room that the content took, so that no field moves from under the pointer. */
  #withdraw() {
    const height = this.#content.offsetHeight;
    this.#replace("");
    this.#content.style.minHeight = height > 0 ? `${height}px` : "";
  }

  #showProgress() {
    const [box, { reply }] = [find(this.#root, ".progress", HTMLElement), this];
    box.hidden = reply.status !== "working" || this.#grace !== 0;
    if (reply.status !== "working") return;
    const bar = find(box, "progress", HTMLProgressElement);
    const isPastLastStage = reply.total > 0 && reply.done >= reply.total;
    find(box, "span", HTMLElement).textContent = isPastLastStage ? "Working" : reply.stage;
    if (reply.done < reply.total) bar.value = reply.done / reply.total;
    else bar.removeAttribute("value");
  }

  /**
   * Keeps the focus, and whatever was unfolded.
   * @param {string} html in which the server has escaped all foreign text
   */
  #show(html) {
    const content = this.#content;
    this.#replace(html);
    content.style.minHeight = "";
    find(this.#root, ".progress", HTMLElement).hidden = true;
    for (const details of findAll(content, "details", HTMLDetailsElement)) details.open = this.#isUnfolded;
    for (const box of findAll(content, ".scroll", HTMLElement)) {
      // A box that scrolls has to be reachable by keyboard.
      box.tabIndex = 0;
      const names = findAll(box, "tbody th", HTMLElement).map((cell) => cell.textContent);
      box.classList.toggle("repeats", new Set(names).size < names.length);
    }
    if (document.activeElement === content) {
      findAll(content, "button", HTMLElement)
        .find((button) => button.id === this.#focused)
        ?.focus({ preventScroll: true });
    }
  }

  /** @param {string} html */
  #replace(html) {
    const [content, active] = [this.#content, document.activeElement];
    if (active !== content && content.contains(active)) {
      this.#focused = active?.id;
      content.focus({ preventScroll: true });
    }
    this.#isUnfolded = content.querySelector("details")?.open ?? this.#isUnfolded;
    content.innerHTML = html;
    this.#root.classList.remove("outdated");
    clearTimeout(this.#grace);
    this.#grace = 0;
  }
}
