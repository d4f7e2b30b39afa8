// The sliders that preview a chain, and the YAML that would make it the saved one.
import { choice } from "./chain_choice.js";
import { el, fill, prose } from "./dom.js";

/** @import {Chain, Entry, Mesh, Tuning} from "./chain_types.js" */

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

/** A slider, and a field for an exact number. */
class Dial {
  value = 0;

  /**
   * @param {string} name
   * @param {string} meaning
   * @param {{min: number, max: number, step: number | string}} limits Of the field.
   * @param {{toSlider: (value: number) => number, fromSlider: (place: number) => number}} scale
   * @param {() => void} changed
   */
  constructor(name, meaning, limits, scale, changed) {
    this.scale = scale;
    const take = (/** @type {number} */ value) => {
      this.set(value);
      changed();
    };
    /** @type {HTMLInputElement} */
    this.slider = el("input", {
      type: "range",
      step: 0.01,
      "aria-label": name,
      oninput: () => take(scale.fromSlider(this.slider.valueAsNumber)),
    });
    const onchange = () => (this.field.reportValidity() ? take(this.field.valueAsNumber) : undefined);
    /** @type {HTMLInputElement} */
    this.field = el("input", { type: "number", required: true, ...limits, "aria-label": `${name}, exactly`, onchange });
    this.element = el(
      "div",
      { class: "dial" },
      el("span", {}, el("b", {}, name), " ", el("span", { class: "muted" }, meaning)),
      this.field,
      this.slider,
    );
  }

  /** @param {number} value */
  set(value) {
    this.value = value;
    this.field.value = this.slider.ariaValueText = String(value);
    // Rounding would pull a slider back from a small step.
    if (this.scale.fromSlider(this.slider.valueAsNumber) !== value)
      this.slider.valueAsNumber = this.scale.toSlider(value);
  }

  /**
   * @param {number} low
   * @param {number} high
   */
  span(low, high) {
    this.slider.min = String(Math.floor(100 * this.scale.toSlider(low)) / 100);
    this.slider.max = String(Math.ceil(100 * this.scale.toSlider(high)) / 100);
  }
}

const even = { toSlider: Number, fromSlider: Number };
const logarithmic = {
  toSlider: Math.log10,
  fromSlider: (/** @type {number} */ place) => Math.round(Number((10 ** place).toPrecision(2))),
};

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
  #error = el("p", { class: "notice bad", role: "alert", hidden: true });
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
      this.#error,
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
    fill(this.#error, el("span", {}, prose(`These settings give no chain: ${error}`)));
    this.#error.hidden = !error;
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
