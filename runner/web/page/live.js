// Keeps parts of the page in step with the server.
import { Refusal } from "./api.js";
import { byId, el, fill, prose } from "./dom.js";
import { capitalised } from "./words.js";

/** @import {Child} from "./dom.js" */

/**
 * Calls `look` again and again while `element` can be seen, never twice at once.
 * @param {HTMLElement} element
 * @param {number} pause in milliseconds
 * @param {() => Promise<void>} look
 * @returns {() => void} cuts the pause short
 */
export function poll(element, pause, look) {
  let wake = () => {};
  (async () => {
    for (;;) {
      const woken = new Promise((resolve) => (wake = () => resolve(undefined)));
      if (!document.hidden && !element.closest("[hidden]")) await look().catch(reportError);
      await Promise.race([woken, new Promise((resolve) => setTimeout(resolve, pause))]);
    }
  })();
  return () => wake();
}

/**
 * Makes `work` run one call at a time. Calls that come meanwhile become one more, so a slow server builds no queue.
 * @param {() => Promise<void>} work
 */
export function oneAtATime(work) {
  let busy = false;
  let wanted = false;
  return async () => {
    wanted = true;
    if (busy) return;
    busy = true;
    try {
      while (wanted) {
        wanted = false;
        await work();
      }
    } finally {
      busy = false;
    }
  };
}

/** @type {WeakMap<Element, string>} */
const drawn = new WeakMap();

/**
 * Fills `element` only if that changes it, so that selected text stays. The focus follows a control's `data-key`.
 * @param {Element} element
 * @param {(Child | Child[])[]} children
 */
export function redraw(element, ...children) {
  const fresh = el("div", {}, ...children);
  if (drawn.get(element) === fresh.innerHTML) return;
  drawn.set(element, fresh.innerHTML);
  const key = element.contains(document.activeElement) && document.activeElement?.getAttribute("data-key");
  fill(element, [...fresh.childNodes]);
  if (key) /** @type {HTMLElement | null} */ (element.querySelector(`[data-key="${CSS.escape(key)}"]`))?.focus();
}

let toastTimer = 0;

/**
 * A failure stays until it is closed.
 * @param {string} text
 */
export function toast(text, isFailure = false) {
  const close = () => fill(byId("toast"));
  const button = el("button", { class: "button quiet", onclick: close }, "Close");
  fill(byId("toast"), el("div", { class: `card${isFailure ? " bad" : ""}` }, el("p", {}, prose(text.trim())), button));
  clearTimeout(toastTimer);
  if (!isFailure) toastTimer = setTimeout(close, 8000);
}

/**
 * What went wrong with a request, and what to try.
 * @param {unknown} failure
 */
export function explain(failure) {
  if (failure instanceof Refusal) return `${capitalised(failure.message)}\n${failure.cure}`;
  return "`runner ui` has ended. Start it again, and open the new address that it prints.";
}

/**
 * A click's listener that does `work` once at a time, and shows its failure.
 * @param {() => Promise<unknown>} work
 */
export function attempt(work) {
  return async (/** @type {Event} */ event) => {
    const button = /** @type {HTMLElement} */ (event.currentTarget);
    if (button.ariaBusy) return;
    button.ariaBusy = "true";
    await work().catch((failure) => toast(explain(failure), true));
    button.ariaBusy = null;
  };
}
