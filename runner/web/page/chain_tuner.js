// The sliders that preview a chain, and the YAML that would make it the saved one.
import { Dial, even, logarithmic } from "./chain_dial.js";
import { el, fill, prose } from "./dom.js";
import { choice, Complaint } from "./widgets.js";

/** @import {Chain, Entry, Mesh, Tuning} from "./chain_api.js" */

/**
 * A YAML key whose glob matches that path. `?` stands in for the letters that a glob cannot quote.
 * @param {string} path
 */
function globKey(path) {
  return JSON.stringify(path.replace(/[*?[{}]/g, "[$&]").replace(/^!|\\|[\p{Cc}\uFFFD]/gu, "?"));
}

/**
 * The lines that go under a step's `with:`.
 * @param {Partial<Tuning>} settings
 * @param {string} [path] Limits them to one mesh.
 */
function yamlOf(settings, path) {
  const pairs = Object.entries(settings).map(([key, value]) => `${key}: ${value}`);
  const lines = path ? ["overrides:", `  ${globKey(path)}:`, ...pairs.map((pair) => `    ${pair}`)] : pairs;
  return ["with:", ...lines.map((line) => `  ${line}`)].join("\n");
}

export class Tuner {
  /** @type {{entry: Entry, mesh: Mesh, chain: Chain} | undefined} */ #subject;
  #changed;
  #scope = "mesh";
  #looks = new Dial("looks", "how like the source a level must stay", { min: 0, max: 1, step: "any" }, even, () =>
    this.#onChange(),
  );
  #cap = new Dial("cap", "the most triangles in lod0", { min: 1, max: 1e9, step: 1 }, logarithmic, () =>
    this.#onChange(),
  );
  #reset = el("button", { class: "button quiet", onclick: () => this.#onReset() }, "Reset");
  #copy = el("button", { class: "button primary", onclick: () => this.#onCopy() }, "Copy");
  #yaml = el("pre", { tabindex: 0, "aria-label": "YAML to paste" });
  #hint = el("p", { class: "muted" });
  #error = new Complaint();
  #scopes = choice("Settings for", { mesh: "This mesh", all: "Every mesh" }, (scope) => {
    this.#scope = scope;
    this.#describe();
  });
  element = el(
    "section",
    { class: "card tuner", "aria-label": "Try other settings" },
    el(
      "div",
      {},
      el("header", {}, el("h3", {}, "Try other settings"), this.#reset),
      this.#looks.element,
      this.#cap.element,
      this.#error.element,
    ),
    el("div", {}, el("header", {}, this.#scopes, this.#copy), this.#yaml, this.#hint),
  );

  /** @param {() => void} changed */
  constructor(changed) {
    this.#changed = changed;
  }

  forget() {
    this.#subject = undefined;
  }

  /**
   * Sliders that were moved stay where they are.
   * @param {Entry} entry
   * @param {Mesh} mesh
   * @param {Chain} chain
   */
  start(entry, mesh, chain) {
    const { looks, cap } = this.tuning() ?? chain;
    this.#subject = { entry, mesh, chain };
    this.#looks.span(Math.min(0.5, chain.looks), 1);
    this.#cap.span(Math.min(100, chain.cap), Math.max(mesh.triangles, chain.cap, 1000));
    this.#looks.set(looks);
    this.#cap.set(cap);
    this.complain("");
    this.#describe();
  }

  /** @returns {Tuning | undefined} Nothing while the sliders are at the mesh's own settings. */
  tuning() {
    const [looks, cap, own] = [this.#looks.value, this.#cap.value, this.#subject?.chain];
    return own && (looks !== own.looks || cap !== own.cap) ? { looks, cap } : undefined;
  }

  /** @param {string} error Why these settings give no chain. */
  complain(error) {
    this.#error.show(error && `These settings give no chain: ${error}`);
  }

  #describe() {
    if (!this.#subject) return;
    const { entry, mesh, chain } = this.#subject;
    const [looks, cap, tuning] = [this.#looks.value, this.#cap.value, this.tuning()];
    // A setting that did not move may come from a preset or an override, and is best left there.
    const moved = { ...(looks !== chain.looks && { looks }), ...(cap !== chain.cap && { cap }) };
    const yaml = yamlOf(moved, this.#scope === "mesh" ? entry.path : undefined);
    this.#yaml.textContent = tuning ? yaml : "# Move a slider to preview a chain.\n# The lines to paste show here.";
    this.#yaml.classList.toggle("muted", !tuning);
    const place = mesh.action
      ? `the \`lod-chain\` step of \`${mesh.action.file}\``
      : "the `lod-chain` step of an action that watches this mesh";
    const order = this.#scope === "mesh" ? "The last override wins." : "Overrides still win.";
    fill(this.#hint, prose(`A preview writes nothing. To keep it, merge this into ${place}. ${order}`));
    this.#copy.textContent = "Copy";
    this.#reset.disabled = this.#copy.disabled = !tuning;
  }

  #onChange() {
    this.#describe();
    this.#changed();
  }

  #onReset() {
    if (!this.#subject) return;
    this.#looks.set(this.#subject.chain.looks);
    this.#cap.set(this.#subject.chain.cap);
    this.#looks.slider.focus();
    this.#onChange();
  }

  async #onCopy() {
    try {
      await navigator.clipboard.writeText(`${this.#yaml.textContent}\n`);
      this.#copy.textContent = "Copied";
    } catch {
      getSelection()?.selectAllChildren(this.#yaml);
      this.#copy.textContent = "Press Ctrl+C";
    }
  }
}
