import { el } from "./dom.js";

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
