/**
 * @typedef {{status: "working", stage: string, done: number, total: number}} Working
 * @typedef {{status: "answered", html: string}} Answered
 * @typedef {{status: "refused", field: string | null, message: string, secret: boolean, word: number | null}} Refused
 * @typedef {{status: "silent"}} Silent
 * @typedef {(Working | Answered | Refused | Silent) & {run?: string}} Reply
 */

/** Tells this page's work from that of other tabs. */
const PAGE = crypto.randomUUID();
/** A server that runs replies in a tenth of a second, if only with its progress. */
const SILENT_AFTER_MS = 4000;

/**
 * Asks for an answer. Asking again follows the same work, and asking with other settings cancels it.
 * @param {string} path
 * @param {URLSearchParams} settings
 * @returns {Promise<Reply>}
 */
export async function ask(path, settings) {
  try {
    const signal = AbortSignal.timeout(SILENT_AFTER_MS);
    const response = await fetch(`${path}?${PAGE}`, { method: "POST", body: settings, signal });
    return await response.json();
  } catch {
    return { status: "silent" };
  }
}

/**
 * Whether the program was started again since it wrote this page, perhaps on other blocks.
 * @param {Reply} reply
 */
export function isFromAnotherRun({ run }) {
  return run !== undefined && run !== document.body.dataset.run;
}

addEventListener("pagehide", () => navigator.sendBeacon(`/leave?${PAGE}`));
