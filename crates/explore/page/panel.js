import { Answer } from "./answer.js";
import { findAll } from "./dom.js";
import { Field } from "./field.js";
import { isFromAnotherRun } from "./server.js";
import { WordList } from "./words.js";

/** @import { Refused, Reply } from "./server.js" */

const SILENCE = "filterlab does not answer. If it was stopped, start it again: this page keeps your settings.";

/**
 * @typedef {object} Listener
 * @property {() => void} onEdited a field has a new value
 * @property {() => void} onAccepted the server has taken a new value
 * @property {() => void} onRestarted the server is not the one that wrote the page
 */

/** Some fields, which hold the question, and the answers that follow them. */
export class Panel {
  #root;
  #lists;
  #answers;
  #listener;

  /**
   * @param {HTMLElement} root
   * @param {Listener} listener
   */
  constructor(root, listener) {
    this.#root = root;
    this.#listener = listener;
    this.fields = findAll(root, ".field", HTMLElement).map((field) => new Field(field));
    this.#lists = this.fields.flatMap((field) => {
      const pressed = this.#field(field.root.dataset.presses);
      return pressed ? [new WordList(field, pressed, () => this.refresh())] : [];
    });
    this.#answers = findAll(root, ".answer", HTMLElement).map((element) => {
      /** @type {Answer} */
      const answer = new Answer(element, (settings) => this.#take(answer.reply, settings));
      return answer;
    });
    root.addEventListener("input", ({ target }) => {
      const field = this.fields.find(({ control, slider }) => target === control || target === slider);
      if (field?.isLocal) this.#accept(field, field.value);
      if (field) this.refresh();
      // A switch asks for the last answer, which may lie below the screen.
      if (field?.control.checked && !field.isLocal) root.querySelector(".answer:last-child")?.scrollIntoView();
    });
    root.addEventListener("submit", (event) => event.preventDefault());
    root.addEventListener("click", (event) => this.#click(event));
  }

  /** Asks for the answers to what the fields now hold. */
  refresh() {
    for (const field of this.fields) field.notice = "";
    this.#ask();
  }

  /** @param {string | null | undefined} name */
  #field(name) {
    return this.fields.find((field) => field.name === name);
  }

  #ask() {
    for (const { root } of this.fields) {
      const deciding = this.#field(root.dataset.shownIf);
      if (deciding) root.hidden = !root.dataset.shownFor?.split(" ").includes(deciding.value);
    }
    for (const list of this.#lists) list.draw();
    const sent = this.fields.filter((field) => !field.isLocal && !field.root.hidden);
    const settings = new URLSearchParams(sent.map((field) => [field.name, field.value]));
    for (const answer of this.#answers) void answer.follow(settings);
    this.#listener.onEdited();
  }

  /**
   * An answer's buttons and grids set fields.
   * @param {MouseEvent} event
   */
  #click(event) {
    const target = event.target instanceof Element ? event.target.closest("[data-set], [data-pick]") : null;
    const field = this.#field(target?.getAttribute("data-set") ?? target?.getAttribute("data-pick"));
    if (!field) return;
    if (target instanceof HTMLButtonElement) field.value = target.value;
    if (target instanceof SVGSVGElement) field.value = String(cellAt(target, event));
    this.refresh();
  }

  /**
   * @param {Reply} reply
   * @param {URLSearchParams} [settings]
   */
  #take(reply, settings) {
    if (settings && (reply.status === "answered" || reply.status === "working")) {
      for (const field of this.fields) this.#accept(field, settings.get(field.name) ?? field.accepted);
    }
    if (isFromAnotherRun(reply)) return this.#listener.onRestarted();
    if (settings && reply.status === "refused" && reply.secret) this.#wipe(reply);
    this.#report();
  }

  /**
   * No part of a secret may stay in a field, an answer or the URL. Nothing is put in its place.
   * @param {Refused} refusal
   */
  #wipe({ field: name, message, word }) {
    const field = this.#field(name);
    if (!field) return;
    field.words = word === null ? [] : field.value.split("\n").toSpliced(word, 1);
    field.notice = message;
    this.#accept(field, field.initial);
    this.#ask();
  }

  /** Puts beside each field, and in place of each missing answer, what the replies say of it. */
  #report() {
    const refusals = this.#answers.flatMap(({ reply }) => (reply.status === "refused" ? [reply] : []));
    for (const field of this.fields) {
      const [end] = findAll(this.#root, `[data-end-of="${field.name}"]`, HTMLDataElement);
      const overrun = end ? field.endSliderAt(end.value) : "";
      const refusal = refusals.find((one) => one.field === field.name && !one.secret);
      const [echo] = findAll(this.#root, `[data-echo="${field.name}"]`, HTMLDataElement);
      field.say(field.notice || (refusal?.message ?? overrun), echo?.value ?? "");
    }
    const reasons = this.#answers.map(({ reply }) => {
      if (reply.status !== "refused") return reply.status === "silent" ? SILENCE : "";
      const label = this.#field(reply.field)?.label;
      return label ? `No answer. “${label}”: ${reply.message}` : `No answer: ${reply.message}`;
    });
    this.#answers.forEach((answer, at) => answer.explain(reasons[at] === reasons[at - 1] ? "" : (reasons[at] ?? "")));
  }

  /**
   * @param {Field} field
   * @param {string} value
   */
  #accept(field, value) {
    if (field.accepted === value) return;
    field.accepted = value;
    this.#listener.onAccepted();
  }
}

/**
 * The number of the square cell under the pointer.
 * @param {SVGSVGElement} grid
 * @param {MouseEvent} pointer
 */
function cellAt(grid, pointer) {
  const { left, top, width, height } = grid.getBoundingClientRect();
  const columns = Number(grid.dataset.columns);
  const along = (/** @type {number} */ offset, /** @type {number} */ length) =>
    Math.floor((Math.min(Math.max(offset, 0), length - 1) / width) * columns);
  return along(pointer.clientY - top, height) * columns + along(pointer.clientX - left, width);
}
