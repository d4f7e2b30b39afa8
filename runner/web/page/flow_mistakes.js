// An action file's mistakes, each under its line.
import { el, prose } from "./dom.js";
import { capitalised } from "./words.js";

/** @typedef {{isError: boolean, line: number, column: number, message: string, cure: string}} Mistake */

const linesAround = 2;

/** @param {Mistake} mistake */
function note({ isError, line, column, message, cure }) {
  return el(
    "div",
    { class: `mistake ${isError ? "bad" : "warn"}` },
    el("p", {}, el("strong", {}, `Line ${line}, column ${column}: `), prose(message)),
    cure !== "" && el("p", { class: "cure" }, prose(capitalised(cure))),
  );
}

/**
 * @param {string} source
 * @param {Mistake[]} mistakes
 */
export function mistakesView(source, mistakes) {
  const lines = source === "" || source.includes("\0") ? [] : source.trimEnd().split(/\r\n?|\n/);
  const rows = [];
  let previous = 0;
  for (const [index, text] of lines.entries()) {
    const number = index + 1;
    if (!mistakes.some(({ line }) => Math.abs(line - number) <= linesAround)) continue;
    if (previous > 0 && number > previous + 1) rows.push(el("hr"));
    previous = number;
    const here = mistakes.filter(({ line }) => line === number);
    const tone = here.length === 0 ? "" : here.some(({ isError }) => isError) ? "bad" : "warn";
    rows.push(el("div", { class: `line ${tone}` }, el("span", {}, number), el("pre", {}, text)), ...here.map(note));
  }
  return el("div", { class: "source" }, rows, mistakes.filter(({ line }) => line > lines.length).map(note));
}
