// A card for each level, of which one is in the viewer.
import { address } from "./api.js";
import { readableLevels } from "./chain_api.js";
import { el, fill } from "./dom.js";
import { badge } from "./widgets.js";
import { count } from "./words.js";

/** @import {Query} from "./api.js" */
/** @import {Chain, Level, Mesh} from "./chain_api.js" */
/** @import {Badge} from "./widgets.js" */

/** @type {Partial<Record<Level["standing"], Badge>>} */
const marks = {
  outdated: { tone: "warn", label: "Out of date" },
  persons: { tone: "accent", label: "Hand-made" },
  unreadable: { tone: "bad", label: "Unreadable" },
};

/**
 * @param {string} name
 * @param {number} value
 * @param {number} least
 */
function score(name, value, least) {
  const [bar, tick] = [el("i"), el("u")];
  bar.style.width = `${100 * Math.max(value, 0)}%`;
  tick.style.left = `${100 * least}%`;
  const attributes = { class: value >= least ? "score" : "score low", title: `1 is identical; a level needs ${least}` };
  return el(
    "span",
    attributes,
    el("span", { class: "muted" }, name),
    el("b", {}, value.toFixed(3)),
    el("span", { class: "meter" }, bar, tick),
  );
}

/**
 * @param {Query} query
 * @param {Mesh} mesh
 * @param {Chain} chain
 * @param {Level} level
 */
function figures(query, mesh, chain, level) {
  const share = Math.round((100 * level.triangles) / mesh.triangles);
  return [
    el(
      "span",
      { class: "level-top" },
      el("img", {
        class: "thumbnail",
        alt: "",
        src: address("api/chains/thumbnail", { ...query, level: level.number }),
      }),
      el(
        "span",
        {},
        el("span", { class: "muted" }, `lod${level.number} · ${share || "<1"}%`),
        el("b", { class: "triangles" }, count(level.triangles)),
        el("span", { class: "muted" }, "triangles"),
      ),
    ),
    score("looks", level.looks, chain.looks),
    score("surface", level.surface, chain.surface),
  ];
}

export class LevelStrip {
  element = el("div", { class: "levels", role: "radiogroup", "aria-label": "Levels" });
  #choose;
  #shown = "";
  #wanted = Infinity; // The last level, which shows the most.

  /** @param {(level: Level | undefined) => void} choose */
  constructor(choose) {
    this.#choose = choose;
  }

  /**
   * @param {Query} query Names the chain to the server.
   * @param {Mesh} mesh
   * @param {Chain} chain
   */
  show(query, mesh, chain) {
    const chosen = this.#nearest(chain);
    if (JSON.stringify(query) === this.#shown) return this.#choose(chosen);
    this.#shown = JSON.stringify(query);
    fill(
      this.element,
      chain.levels.map((level) => {
        const pick = () => {
          this.#wanted = level.number;
          this.#choose(level);
        };
        const isBroken = level.standing === "unreadable";
        const mark = marks[level.standing];
        return el(
          "label",
          { class: "card level", title: level.file || undefined },
          el("input", { type: "radio", name: "level", checked: level === chosen, disabled: isBroken, onchange: pick }),
          isBroken ? el("b", {}, `lod${level.number}`) : figures(query, mesh, chain, level),
          mark && badge(mark),
        );
      }),
    );
    this.#choose(chosen);
  }

  /** @param {Chain} chain */
  #nearest(chain) {
    const readable = readableLevels(chain);
    return readable.find(({ number }) => number >= this.#wanted) ?? readable.at(-1);
  }
}
