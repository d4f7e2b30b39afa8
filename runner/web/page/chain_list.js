// The list of meshes. Only the rows in view exist, and only their meshes are studied.
import { address } from "./api.js";
import { getMesh, readableLevels } from "./chain_api.js";
import { budgetOf, standingOf } from "./chain_verdicts.js";
import { clamp } from "./clamp.js";
import { el, fill } from "./dom.js";
import { badge } from "./widgets.js";
import { count, counted, dotted, splitPath } from "./words.js";

/** @import {Entry, Listing, Mesh} from "./chain_api.js" */

const rowHeight = 84; // As in chains.css.
const byName = new Intl.Collator("en", { numeric: true });

/**
 * @param {Entry} entry
 * @param {Mesh | undefined} mesh
 */
function facts(entry, mesh) {
  if (entry.hub === "only") return [el("div", { class: "tags" }, badge({ tone: "accent", label: "Only in the hub" }))];
  if (!mesh) return [el("div", { class: "figures" }, "Measuring…")];
  if (!mesh.chain) return [el("div", { class: "tags" }, badge({ tone: "bad", label: "Cannot be cut" }))];
  const scores = readableLevels(mesh.chain).map(({ looks }) => looks);
  const lowest = scores.length > 0 && `looks ${Math.min(...scores).toFixed(2)}`;
  return [
    el("div", { class: "figures" }, dotted(`${count(mesh.triangles)} tris`, counted(scores.length, "level"), lowest)),
    el("div", { class: "tags" }, badge(budgetOf(mesh.chain)), badge(standingOf(entry, mesh, mesh.chain))),
  ];
}

export class MeshList {
  /** @type {Entry[]} */ #all = [];
  /** @type {Entry[]} */ #matching = [];
  /** @type {Map<string, {revision: string, mesh: Mesh}>} */ #known = new Map();
  /** @type {Map<string, HTMLElement>} */ #rows = new Map();
  /** @type {Entry | undefined} */ #chosen;
  #revision = "";
  #studying = false;
  #choose;
  #search = el("input", {
    type: "search",
    placeholder: "Find a mesh",
    "aria-label": "Find a mesh",
    oninput: () => this.#filter(),
  });
  #total = el("span", { class: "muted", role: "status" });
  #track = el("div", { class: "mesh-track" });
  #box = el(
    "div",
    {
      class: "mesh-rows",
      role: "listbox",
      tabindex: 0,
      "aria-label": "Meshes",
      onscroll: () => this.#draw(),
      onkeydown: (event) => this.#onKey(event),
    },
    this.#track,
  );
  element = el("aside", { class: "card mesh-list" }, el("header", {}, this.#search, this.#total), this.#box);

  /** @param {(entry: Entry) => void} choose */
  constructor(choose) {
    this.#choose = choose;
    new ResizeObserver(() => this.#draw()).observe(this.#box);
  }

  /** @param {Listing} listing */
  show({ meshes, revision }) {
    this.#all = meshes.sort((a, b) => byName.compare(a.path, b.path));
    this.#revision = revision;
    this.#chosen = meshes.find(({ id }) => id === (this.#chosen?.id ?? sessionStorage.mesh)) ?? meshes[0];
    this.#filter();
    if (this.#chosen) this.#choose(this.#chosen);
  }

  /**
   * @param {Entry} entry
   * @param {Mesh} mesh
   */
  learn(entry, mesh, revision = this.#revision) {
    this.#known.set(entry.id, { revision, mesh });
    this.#draw();
  }

  #filter() {
    const wanted = this.#search.value.trim().normalize().toLowerCase();
    this.#matching = this.#all.filter(({ path }) => path.normalize().toLowerCase().includes(wanted));
    const total = count(this.#all.length);
    this.#total.textContent = wanted ? `${count(this.#matching.length)} of ${total}` : total;
    this.#track.style.height = `${this.#matching.length * rowHeight}px`;
    this.#draw();
  }

  #inView() {
    const first = Math.floor(this.#box.scrollTop / rowHeight);
    return { first, entries: this.#matching.slice(first, first + Math.ceil(this.#box.clientHeight / rowHeight) + 1) };
  }

  #draw() {
    const { first, entries } = this.#inView();
    for (const [id, row] of this.#rows) {
      if (entries.some((entry) => entry.id === id)) continue;
      row.remove();
      this.#rows.delete(id);
    }
    entries.forEach((entry, index) => this.#drawRow(entry, first + index));
    this.#box.setAttribute("aria-activedescendant", `mesh-${this.#chosen?.id}`);
    this.#studyRows();
  }

  /**
   * @param {Entry} entry
   * @param {number} place
   */
  #drawRow(entry, place) {
    const { id, path } = entry;
    const row =
      this.#rows.get(id) ??
      this.#track.appendChild(el("div", { id: `mesh-${id}`, class: "mesh-row", role: "option", title: path }));
    this.#rows.set(id, row);
    row.onclick = () => this.#pick(entry);
    row.style.top = `${place * rowHeight}px`;
    row.ariaSelected = String(id === this.#chosen?.id);
    row.ariaPosInSet = String(place + 1);
    row.ariaSetSize = String(this.#matching.length);
    const mesh = entry.hub === "only" ? undefined : this.#known.get(id)?.mesh;
    const version = `${entry.hub} ${mesh?.stamp}`;
    if (row.dataset.version === version) return;
    row.dataset.version = version;
    const { folder, name } = splitPath(path);
    const picture =
      mesh?.chain && el("img", { alt: "", src: address("api/chains/thumbnail", { mesh: id, stamp: mesh.stamp }) });
    const title = el("div", { class: "name" }, el("b", {}, name), " ", el("span", { class: "muted" }, folder));
    fill(row, el("div", { class: "thumbnail" }, picture), el("div", { class: "facts" }, title, facts(entry, mesh)));
  }

  // One at a time, so that rows which have scrolled away cost nothing. The viewer studies the chosen one.
  async #studyRows() {
    const revision = this.#revision;
    const isDue = (/** @type {Entry} */ entry) =>
      entry !== this.#chosen && entry.hub !== "only" && this.#known.get(entry.id)?.revision !== revision;
    const entry = this.#inView().entries.find(isDue);
    if (this.#studying || !entry || !this.#box.clientHeight) return;
    this.#studying = true;
    const mesh = await getMesh({ mesh: entry.id });
    this.#studying = false;
    this.learn(entry, mesh, revision);
  }

  /** @param {Entry} entry */
  #pick(entry) {
    this.#chosen = entry;
    sessionStorage.mesh = entry.id;
    const top = this.#matching.indexOf(entry) * rowHeight;
    this.#box.scrollTop = Math.min(top, Math.max(this.#box.scrollTop, top + rowHeight - this.#box.clientHeight));
    this.#draw();
    this.#choose(entry);
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    const page = Math.floor(this.#box.clientHeight / rowHeight);
    const steps = { ArrowUp: -1, ArrowDown: 1, PageUp: -page, PageDown: page, Home: -Infinity, End: Infinity };
    const step = steps[/** @type {keyof steps} */ (event.key)];
    if (!step || this.#matching.length === 0) return;
    event.preventDefault();
    const place = this.#matching.findIndex((entry) => entry === this.#chosen) + step;
    this.#pick(this.#matching[clamp(place, 0, this.#matching.length - 1)]);
  }
}
