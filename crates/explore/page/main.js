// Starts the panels, and remembers their settings: free text in the tab, and the rest in the URL.

import { find, findAll } from "./dom.js";
import { Panel } from "./panel.js";

/** @import { Field } from "./field.js" */

/** Browsers limit how often a page may change its URL. */
const PAUSE_MS = 250;

let pending = 0;
let shown = "";
/** All that one drag or one visit to a field changes is one step for the back button. */
let startsStep = false;

const link = find(document, "#link", HTMLInputElement);
const panels = findAll(document, ".panel", HTMLElement).map(
  (root) =>
    new Panel(root, {
      onEdited() {
        for (const field of fields.filter(({ isText }) => isText)) keep(keyOf(field), field.value);
        link.hidden = true;
      },
      onAccepted() {
        clearTimeout(pending);
        pending = window.setTimeout(remember, PAUSE_MS);
      },
      onRestarted() {
        remember();
        location.reload();
      },
    }),
);
/** @type {Field[]} */
const fields = panels.flatMap((panel) => panel.fields);

/** @param {Field} field */
function keyOf(field) {
  return `${location.pathname}#${field.name}`;
}

/**
 * A browser may be set to store nothing, and the page then works without.
 * @param {string} key
 * @param {string} value
 */
function keep(key, value) {
  try {
    sessionStorage.setItem(key, value);
  } catch {}
}

/** @param {string} key */
function kept(key) {
  try {
    return sessionStorage.getItem(key);
  } catch {
    return null;
  }
}

function remember() {
  const url = new URL(location.pathname, location.href);
  for (const { name, isText, accepted, initial } of fields) {
    if (!isText && accepted !== initial) url.searchParams.set(name, accepted);
  }
  if (url.search !== location.search || location.hash.includes("=")) {
    history[startsStep ? "pushState" : "replaceState"](null, "", url);
    startsStep = false;
  }
  shown = url.search;
  keep(location.pathname, shown);
  for (const tab of findAll(document, "nav a", HTMLAnchorElement)) tab.search = kept(tab.pathname) ?? "";
}

/** @param {(field: Field) => string} valueOf */
function fill(valueOf) {
  for (const field of fields) field.value = field.accepted = valueOf(field);
  for (const panel of panels) panel.refresh();
  remember();
}

function restore() {
  startsStep = false;
  const given = new URLSearchParams(`${location.search}&${location.hash.slice(1)}`);
  fill((field) => given.get(field.name) ?? (field.isText ? kept(keyOf(field)) : null) ?? field.initial);
}

find(document, "#make-link", HTMLElement).addEventListener("click", () => {
  const linked = fields.filter(({ control }) => control.type !== "textarea");
  const changed = linked.filter(({ isText, value, initial }) => isText || value !== initial);
  // After the #, as a request has no room for a long list of words.
  const settings = new URLSearchParams(changed.map(({ name, value }) => [name, value]));
  link.value = `${location.origin}${location.pathname}#${settings.toString()}`;
  link.hidden = false;
  link.focus();
  link.select();
});
find(document, "#reset", HTMLElement).addEventListener("click", () => fill((field) => field.initial));
find(document, "nav", HTMLElement).addEventListener("click", remember);
for (const start of ["pointerdown", "focusin"]) addEventListener(start, () => (startsStep = true));
// A jump within the page is a step in the history too.
addEventListener("popstate", () => {
  if (location.search !== shown || location.hash.includes("=")) restore();
});
addEventListener("pageshow", ({ persisted }) => persisted && restore());
restore();
