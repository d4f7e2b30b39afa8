// Fetches the server's pictures of a source and a level, and paints them.
import { request } from "./api.js";
import { oneAtATime } from "./live.js";

/** @import {Query} from "./api.js" */

// A draft follows the hand. A finer frame replaces it once the hand rests.
const draftPixels = 400 * 400;
const finePixels = 1024 * 1024;
const restMilliseconds = 150;

export class Frames {
  #canvases;
  #wanted;
  #report;
  #isDraft = true;
  #resting = 0;
  #era = 0;

  /**
   * @param {HTMLCanvasElement[]} canvases The source's and the level's.
   * @param {() => Query | undefined} wanted What to draw now.
   * @param {(error: string) => void} report Called after each frame.
   */
  constructor(canvases, wanted, report) {
    this.#canvases = canvases;
    this.#wanted = wanted;
    this.#report = report;
    new ResizeObserver(() => this.redraw()).observe(canvases[0]);
  }

  redraw() {
    clearTimeout(this.#resting);
    this.#isDraft = true;
    this.#draw();
  }

  // Also drops a frame that is on its way.
  clear() {
    this.#era++;
    for (const canvas of this.#canvases) canvas.width = 0;
  }

  #draw = oneAtATime(async () => {
    clearTimeout(this.#resting);
    const [query, isDraft] = [this.#wanted(), this.#isDraft];
    if (!query || !this.#canvases[0].clientHeight) return;
    try {
      await this.#paint(query, isDraft);
      this.#report("");
    } catch (error) {
      return this.#report(/** @type {Error} */ (error).message);
    }
    if (!isDraft) return;
    this.#resting = setTimeout(() => {
      this.#isDraft = false;
      this.#draw();
    }, restMilliseconds);
  });

  /**
   * @param {Query} query
   * @param {boolean} isDraft
   */
  async #paint(query, isDraft) {
    const [start, era] = [performance.now(), this.#era];
    const { clientWidth, clientHeight } = this.#canvases[0];
    const scale = Math.min(
      devicePixelRatio,
      Math.sqrt((isDraft ? draftPixels : finePixels) / (clientWidth * clientHeight)),
    );
    const [width, height] = [Math.ceil(clientWidth * scale), Math.ceil(clientHeight * scale)];
    // Pixels too small to see need no anti-aliasing.
    const oneSample = isDraft || scale >= 1.5;
    const reply = await request("api/chains/frame", { ...query, width, height, ...(oneSample && { draft: 1 }) });
    const bytes = await reply.arrayBuffer();
    if (era !== this.#era) return;
    const size = 4 * width * height;
    this.#canvases.forEach((canvas, index) => {
      if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
      canvas
        .getContext("2d")
        ?.putImageData(new ImageData(new Uint8ClampedArray(bytes, index * size, size), width), 0, 0);
    });
    // For the browser's profiler, and for bench/viewer.mjs.
    performance.clearMeasures("frame");
    performance.measure("frame", { start, detail: { isDraft } });
  }
}
