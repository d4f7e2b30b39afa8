// The Flow tab: asks the server for news, and hands it to the tab's parts.
import { get, post } from "./api.js";
import { el, fill, prose } from "./dom.js";
import { ActionList } from "./flow_actions.js";
import { MachinePanel } from "./flow_machines.js";
import { RunList } from "./flow_runs.js";
import { attempt, explain, poll, redraw } from "./live.js";
import { capitalised } from "./words.js";

/** @import {Machine, SwitchState} from "./flow_machines.js" */
/** @import {Run} from "./flow_run.js" */

/**
 * @typedef {{error: string, cure: string}} Failure
 * @typedef {object} Overview
 * @property {boolean} hasHub
 * @property {Failure | null} trouble
 * @property {SwitchState} switch
 * @property {string} [machine] this one's name
 * @property {Machine[]} machines
 * @property {Run[]} runs one page of them
 * @property {number} total
 * @property {number} older the number at which the next page begins, or 0
 */

/**
 * @param {"warn" | "bad" | "accent"} tone
 * @param {string} title
 * @param {string} text
 * @param {HTMLElement} [button]
 */
function banner(tone, title, text, button) {
  const words = el("div", {}, el("h2", {}, title), el("p", {}, prose(text)));
  return el("div", { class: `banner ${tone}` }, words, button);
}

/** @param {Overview} overview */
function hubBanner({ hasHub, trouble }) {
  if (!hasHub) {
    const advice =
      "Runs start when you push a save to a hub. In the project's folder, `runner link` makes one on this disk, " +
      "and `runner link . URL` uses a Git host.";
    return banner("accent", "This project has no hub yet", advice);
  }
  if (!trouble) return null;
  const again = el("button", { class: "button", onclick: attempt(() => post("api/look")) }, "Try now");
  const text = `${capitalised(trouble.error)}\n${trouble.cure} This page keeps trying.`;
  return banner("warn", "No news from the hub", text, again);
}

/** @param {HTMLElement} element */
export function mount(element) {
  const notice = el("div", { role: "alert" });
  const machines = new MachinePanel(() => lookNow());
  const runs = new RunList(() => lookNow());
  const actions = new ActionList((number) => runs.open(number));
  const parts = el("div", { class: "flow" }, machines.element, actions.element, runs.element);
  fill(element, notice, parts);

  const lookNow = poll(element, 300, async () => {
    const from = runs.from;
    /** @type {Overview} */
    let overview;
    try {
      overview = await get("api/runs", { from });
    } catch (failure) {
      redraw(notice, banner("bad", "This page is out of date", explain(failure)));
      parts.classList.add("stale");
      return;
    }
    parts.classList.remove("stale");
    redraw(notice, hubBanner(overview));
    machines.show(overview);
    if (from === runs.from) await runs.show(overview);
  });
  poll(element, 1000, () => actions.update());
}
