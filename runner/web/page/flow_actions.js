// Each action as trigger, steps and save.
import { get, post, Refusal } from "./api.js";
import { el } from "./dom.js";
import { mistakesView } from "./flow_mistakes.js";
import { attempt, explain, redraw } from "./live.js";
import { badge, emptyCard } from "./widgets.js";
import { capitalised, counted, either } from "./words.js";

/** @import {Child} from "./dom.js" */
/** @import {Mistake} from "./flow_mistakes.js" */

/**
 * @typedef {{name: string, run: string, with: string[], each: boolean}} Step
 * @typedef {object} Action
 * @property {string} name
 * @property {string[]} paths
 * @property {string[]} kinds
 * @property {string[] | null} branches
 * @property {string} runsOn
 * @property {Step[]} steps
 * @property {string[]} tools
 * @property {string[]} secrets
 * @property {string[]} write
 * @property {string} message
 * @typedef {object} ActionFile
 * @property {string} file
 * @property {string} path
 * @property {Action | null} action
 * @property {Mistake[]} mistakes
 * @property {string} source
 */

// More than these would push the runs out of sight.
const mostUnfolded = 2;

const places = new Map([
  ["maker", "on the machine that pushed"],
  ["team", "on any machine"],
  ["hosted", "in a CI job"],
]);

/** @param {string[]} words */
const chips = (words) => words.length > 0 && el("div", { class: "chips" }, words.map((word) => el("code", {}, word)));

/**
 * @param {string} label
 * @param {string} summary
 * @param {Child[]} content
 */
function stage(label, summary, ...content) {
  const heading = el("h4", {}, el("span", { class: "stage-label" }, label), summary);
  return el("div", { class: `stage ${label.toLowerCase()}` }, heading, content);
}

/** @param {Step} step */
function stepRow(step) {
  const script = step.run.trim();
  return el(
    "li",
    {},
    script !== step.name && el("strong", {}, step.name),
    script !== "" && el("pre", {}, script),
    step.each && el("span", { class: "muted" }, " for each file"),
    chips(step.with.map((option) => option.replace(/^--/, "").replace("=", ": "))),
  );
}

/** @param {Action} action */
function stages({ paths, kinds, branches, runsOn, steps, tools, secrets, write, message }) {
  const needs = [...tools, ...secrets.map((name) => `the secret ${name}`)];
  const messageParts = message.split(/(\{[^{}\s]+\})/).map((part, index) => (index % 2 ? el("var", {}, part) : part));
  return el(
    "div",
    { class: "stages" },
    stage(
      "Trigger",
      `A file is ${either.format(kinds)}`,
      chips(paths),
      branches && el("p", { class: "muted" }, `Only on ${either.format(branches)}`),
    ),
    stage(
      "Steps",
      capitalised(places.get(runsOn) ?? `on ${runsOn}`),
      el("ol", {}, steps.map(stepRow)),
      needs.length > 0 && el("p", { class: "muted" }, `Needs ${needs.join(", ")}`),
    ),
    write.length > 0
      ? stage("Save", "What changed in", chips(write), el("q", {}, messageParts))
      : stage("Save", "Nothing", el("p", { class: "muted" }, "This action writes no files.")),
  );
}

/** @param {ActionFile} file */
function verdict({ action, mistakes }) {
  if (mistakes.length === 0) return null;
  if (action) return badge({ tone: "warn", label: counted(mistakes.length, "warning") });
  return badge({ tone: "bad", label: counted(mistakes.filter(({ isError }) => isError).length, "mistake") });
}

export class ActionList {
  #openRun;
  #list = el("div", { class: "action-list" });
  /** @type {Map<string, boolean>} whether a person unfolded or folded a file's card */
  #unfolded = new Map();
  element = el("section", { "aria-label": "Actions" }, el("h2", { class: "heading" }, "Actions"), this.#list);

  /** @param {(number: number) => void} openRun */
  constructor(openRun) {
    this.#openRun = openRun;
  }

  async update() {
    /** @type {ActionFile[]} */
    let files;
    try {
      files = await get("api/actions");
    } catch (failure) {
      if (failure instanceof Refusal) redraw(this.#list, emptyCard("The actions cannot be read", explain(failure)));
      return;
    }
    if (files.length > 0) return redraw(this.#list, files.map((file) => this.#card(file, files.length)));
    const advice = "An action says what to make when a file is pushed. This adds one that cuts LOD chains for Roblox:";
    redraw(this.#list, emptyCard("No actions yet", advice, "runner init --template roblox"));
  }

  /**
   * @param {ActionFile} listed
   * @param {number} count of all action files
   */
  #card(listed, count) {
    const { file, path, action, mistakes, source } = listed;
    const onclick = attempt(async () => this.#openRun((await post("api/add", { action: file })).number));
    const hint = "Queue a run for every matching file in the hub";
    /** @type {HTMLDetailsElement} */
    const details = el(
      "details",
      { open: this.#unfolded.get(file) ?? (count <= mostUnfolded || !action) },
      el(
        "summary",
        { "data-key": file, onclick: () => this.#unfolded.set(file, !details.open) },
        el("h3", {}, action?.name ?? file),
        verdict(listed),
        el("span", { class: "muted path" }, path),
      ),
      action && stages(action),
      mistakes.length > 0 && mistakesView(source, mistakes),
    );
    const button = el("button", { class: "button", title: hint, "data-key": `run ${file}`, onclick }, "Run now");
    return el("article", { class: "card action" }, details, action && button);
  }
}
