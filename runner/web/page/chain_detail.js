// The chosen mesh: its verdicts, the viewer, its levels and the sliders.
import { get } from "./api.js";
import { getMesh } from "./chain_api.js";
import { LevelStrip } from "./chain_levels.js";
import { Tuner } from "./chain_tuner.js";
import { budgetOf, standingOf } from "./chain_verdicts.js";
import { el, fill, prose } from "./dom.js";
import { oneAtATime, redraw } from "./live.js";
import { Viewer } from "./viewer.js";
import { badge, emptyCard, syncButton } from "./widgets.js";
import { count, dotted, splitPath } from "./words.js";

/** @import {Chain, Entry, Mesh} from "./chain_api.js" */

/**
 * @param {string} tone
 * @param {string} text
 * @param {HTMLElement | false} button
 */
const notice = (tone, text, button = false) =>
  el("p", { class: `notice ${tone}` }, el("span", {}, prose(text)), button);

/**
 * @param {Mesh} mesh
 * @param {Chain} chain
 */
function subtitle(mesh, chain) {
  return dotted(
    `${count(mesh.triangles)} triangles`,
    chain.size,
    `cap ${count(chain.cap)}${chain.capPerPart ? " a part" : ""}`,
    mesh.action ? `settings of “${mesh.action.name}”` : "default settings",
  );
}

/**
 * Explains a chain that is worse or shorter than a person would expect.
 * @param {Chain} chain
 */
function costs(chain) {
  const { advice, tone } = budgetOf(chain);
  if (advice) return [notice(tone, advice)];
  const alone = "There is no level after lod0: the next would be under `floor`, past `levels`, or score too low.";
  return chain.levels.length === 1 && !chain.outdated ? [notice("", alone)] : [];
}

/** @param {Chain} chain */
const warningsOf = ({ warnings }) => warnings.map((warning) => notice("warn", warning));

/**
 * @param {Mesh} mesh
 * @param {Chain} chain
 */
function remarks(mesh, chain) {
  return [
    ...chain.levels.filter(({ error }) => error).map(({ file, error }) => notice("bad", `${file}: ${error}`)),
    ...costs(chain),
    ...(chain === mesh.chain ? [] : warningsOf(chain)),
    ...chain.repairs.map((repair) => notice("", `Repair: ${repair}`)),
    ...mesh.notes.map((note) => notice("", note)),
  ];
}

/** @param {Entry} entry */
function placeholder({ hub }) {
  return hub === "only"
    ? emptyCard("Only in the hub", "Someone pushed this mesh, and your folder does not have it yet.", "runner sync")
    : emptyCard("Measuring…", "Each level is being rendered beside the source, from sixteen angles.");
}

export class MeshDetail {
  /** @type {Entry | undefined} */ #entry;
  /** @type {Mesh | undefined} */ #mesh;
  #learn;
  #head = el("header", { class: "mesh-head" });
  #message = el("div", { class: "mesh-message" });
  #remarks = el("div", { class: "mesh-remarks" });
  #viewer = new Viewer();
  #levels = new LevelStrip((level) => this.#viewer.showLevel(level));
  #tuner = new Tuner(() => this.#preview());
  #body = el(
    "div",
    { class: "mesh-body" },
    this.#viewer.element,
    this.#levels.element,
    this.#tuner.element,
    this.#remarks,
  );
  element = el("div", { class: "mesh-detail" }, this.#head, this.#message, this.#body);

  /** @param {(entry: Entry, mesh: Mesh) => void} learn */
  constructor(learn) {
    this.#learn = learn;
  }

  /**
   * Also for the mesh that is shown already, whose files may have changed.
   * @param {Entry} entry
   */
  show(entry) {
    const isOther = entry.id !== this.#entry?.id || entry.hub === "only";
    this.#entry = entry;
    if (isOther) {
      this.#mesh = undefined;
      this.#viewer.clear();
      this.#tuner.forget();
      this.#showInstead(entry, placeholder(entry));
    }
    this.#load();
  }

  #load = oneAtATime(async () => {
    const entry = this.#entry;
    if (!entry || entry.hub === "only") return;
    const mesh = await getMesh({ mesh: entry.id, viewer: 1 });
    this.#learn(entry, mesh);
    if (entry !== this.#entry) return;
    this.#mesh = mesh;
    if (mesh.chain) {
      this.#tuner.start(entry, mesh, mesh.chain);
      if (this.#tuner.tuning()) this.#preview();
      else this.#showChain(entry, mesh, mesh.chain);
    } else {
      const cure = entry.hub ? "The hub has newer files for it: try `runner sync`." : "Replace the file to try again.";
      this.#showInstead(entry, emptyCard("This mesh cannot be cut", `${mesh.error}. ${cure}`));
    }
  });

  #preview = oneAtATime(async () => {
    const [entry, mesh, tuning] = [this.#entry, this.#mesh, this.#tuner.tuning()];
    if (!entry || !mesh?.chain) return;
    this.#levels.element.ariaBusy = "true";
    /** @type {Chain | Error} */
    const chain = tuning
      ? await get("api/chains/preview", { mesh: entry.id, ...tuning }).catch((error) => error)
      : mesh.chain;
    this.#levels.element.ariaBusy = "false";
    if (mesh !== this.#mesh) return;
    this.#tuner.complain(chain instanceof Error ? chain.message : "");
    if (!(chain instanceof Error)) this.#showChain(entry, mesh, chain);
  });

  /**
   * @param {Entry} entry
   * @param {HTMLElement} message
   */
  #showInstead(entry, message) {
    this.#showHead(entry, [], "");
    redraw(this.#message, message);
    this.#body.hidden = true;
  }

  /**
   * @param {Entry} entry
   * @param {HTMLElement[]} badges
   * @param {string} line
   */
  #showHead(entry, badges, line) {
    const { folder, name } = splitPath(entry.path);
    fill(
      this.#head,
      el("h2", {}, el("span", { class: "muted" }, folder), name),
      badges,
      el("p", { class: "muted" }, line),
    );
  }

  /**
   * @param {Entry} entry
   * @param {Mesh} mesh
   * @param {Chain} chain The mesh's own, or a preview.
   */
  #showChain(entry, mesh, chain) {
    const own = mesh.chain ?? chain;
    const standing = standingOf(entry, mesh, own);
    const isPreview = chain !== own;
    const badges = [badge(budgetOf(chain)), badge(isPreview ? { tone: "accent", label: "Preview" } : standing)];
    this.#showHead(entry, badges, subtitle(mesh, chain));
    const sync = entry.hub !== "" && syncButton("button primary");
    // It stays during a preview, so that the sliders do not move under the pointer.
    redraw(this.#message, warningsOf(own), standing.advice && notice(standing.tone, standing.advice, sync));
    this.#message.classList.toggle("outshone", isPreview);
    fill(this.#remarks, remarks(mesh, chain));
    this.#body.hidden = false;
    const query = { mesh: entry.id, stamp: mesh.stamp, ...(isPreview && { looks: chain.looks, cap: chain.cap }) };
    this.#viewer.showChain(query, mesh.triangles);
    this.#levels.show(query, mesh, chain);
  }
}
