// The source and one level side by side, under one camera.
import { el, fill } from "./dom.js";
import { Camera } from "./viewer_camera.js";
import { Frames } from "./viewer_frames.js";
import { choice, Complaint } from "./widgets.js";
import { count, dotted } from "./words.js";

/** @import {Query} from "./api.js" */
/** @import {Level} from "./chain_api.js" */

const help = "Drag or arrows: turn · Shift: move · Wheel: zoom";

/**
 * @param {string} name
 * @param {number} triangles
 */
const caption = (name, triangles) => [el("b", {}, name), ` ${count(triangles)} triangles`];

export class Viewer {
  /** @type {Query | undefined} */ #chain;
  /** @type {Level | undefined} */ #level;
  /** @type {Level["pose"]} */ #pose = null;
  #mode = "textured";
  #canvases = [el("canvas"), el("canvas")];
  #captions = [el("figcaption"), el("figcaption")];
  #angle = el("span", { class: "viewer-angle" });
  #legend = el("span", { class: "viewer-legend", hidden: true }, "same", el("i"), "different");
  #error = new Complaint();
  #stage = el(
    "div",
    { class: "panes", tabindex: 0, role: "application", "aria-label": `The source and the level. ${help}` },
    this.#canvases.map((canvas, index) => el("figure", {}, canvas, this.#captions[index])),
    this.#angle,
    this.#legend,
    this.#error.element,
  );
  #frames = new Frames(this.#canvases, () => this.#query(), (error) => this.#error.show(error));
  #camera = new Camera(this.#stage, () => this.#redraw());
  #worst = el("button", { class: "button", onclick: () => this.#jump(this.#level) }, "Worst angle");
  element = el(
    "section",
    { class: "card viewer", "aria-label": "Viewer" },
    el(
      "header",
      {},
      choice("View", { textured: "Textured", wireframe: "Wireframe", difference: "Difference" }, (mode) => {
        this.#mode = mode;
        this.#legend.hidden = mode !== "difference";
        this.#redraw();
      }),
      el("span", { class: "muted viewer-help" }, help),
      el("button", { class: "button quiet", "aria-label": "Zoom out", onclick: () => this.#camera.zoom(0.8) }, "−"),
      el("button", { class: "button quiet", "aria-label": "Zoom in", onclick: () => this.#camera.zoom(1.25) }, "+"),
      el("button", { class: "button quiet", onclick: () => this.#jump(undefined) }, "Reset view"),
      this.#worst,
    ),
    this.#stage,
  );

  clear() {
    this.#chain = this.#level = undefined;
    this.#frames.clear();
    this.#jump(undefined);
  }

  /**
   * Takes effect with the next `showLevel`.
   * @param {Query} chain Names it to the server.
   * @param {number} triangles The source's.
   */
  showChain(chain, triangles) {
    this.#chain = chain;
    fill(this.#captions[0], caption("Source", triangles));
  }

  /** @param {Level | undefined} level */
  showLevel(level) {
    this.#level = level;
    if (!level) this.#frames.clear();
    // A level that was read from its file is only drawn at rest.
    if (level?.standing === "outdated" || level?.standing === "persons") this.#pose = null;
    fill(this.#captions[1], level ? caption(`lod${level.number}`, level.triangles) : "No level can be read");
    this.#worst.disabled = !level || level.surface >= 1;
    this.#worst.title = this.#worst.disabled
      ? "This level looks the same as the source"
      : "Where its surface scores lowest";
    this.#redraw();
  }

  /** @param {Level | undefined} level Whose worst angle to show; without one, the first view. */
  #jump(level) {
    this.#camera.reset(level?.worst);
    this.#pose = level?.pose ?? null;
    this.#redraw();
  }

  #query() {
    if (!this.#chain || !this.#level) return undefined;
    const pose = this.#pose && { pose: this.#pose.number };
    return { ...this.#chain, level: this.#level.number, mode: this.#mode, ...this.#camera.place, ...pose };
  }

  #redraw() {
    const { yaw, pitch, zoom } = this.#camera.place;
    this.#angle.textContent = dotted(
      `turned ${Math.round(yaw + 360) % 360}°`,
      `${Math.abs(Math.round(pitch))}° from ${pitch < 0 ? "below" : "above"}`,
      Math.abs(zoom - 1) > 0.01 && `${zoom.toFixed(1)}×`,
      this.#pose && `posed: ${this.#pose.name}`,
    );
    this.#frames.redraw();
  }
}
