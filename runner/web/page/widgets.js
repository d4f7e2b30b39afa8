// Small parts that several views share.
import { post } from "./api.js";
import { el, prose } from "./dom.js";
import { attempt, redraw, toast } from "./live.js";

/** @typedef {{tone: "" | "good" | "warn" | "bad" | "accent", label: string}} Badge */

/** @param {Badge} badge */
export const badge = ({ tone, label }) => el("span", { class: `badge ${tone}` }, label);

/**
 * Says why there is nothing to show, and what to do next.
 * @param {string} title
 * @param {string} advice
 * @param {string[]} commands
 */
export function emptyState(title, advice, ...commands) {
  const lines = commands.length > 0 && el("pre", {}, commands.join("\n"));
  return el("div", { class: "empty" }, el("h3", {}, title), el("p", {}, prose(advice)), lines);
}

/** @param {Parameters<typeof emptyState>} words */
export const emptyCard = (...words) => el("div", { class: "card" }, emptyState(...words));

/**
 * Radio buttons in one strip, with the first chosen.
 * @param {string} name
 * @param {Record<string, string>} labels By value.
 * @param {(value: string) => void} choose
 */
export function choice(name, labels, choose) {
  const options = Object.entries(labels).map(([value, label], index) =>
    el(
      "label",
      {},
      el("input", { type: "radio", name, value, checked: index === 0, onchange: () => choose(value) }),
      label,
    ),
  );
  return el("div", { class: "choice", role: "radiogroup", "aria-label": name }, options);
}

export function syncButton(classes = "button") {
  const onclick = attempt(async () => toast((await post("api/sync")).output));
  const title = "Bring the hub's saves into your folder, as `runner sync` does";
  return el("button", { class: classes, title, "data-key": "sync", onclick }, "Sync my folder");
}

/** A line that is there only while something is wrong. */
export class Complaint {
  element = el("p", { class: "notice bad", role: "alert", hidden: true });

  /** @param {string} text Empty when all is well. */
  show(text) {
    redraw(this.element, el("span", {}, prose(text)));
    this.element.hidden = !text;
  }
}
