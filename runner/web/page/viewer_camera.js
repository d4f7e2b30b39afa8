// Turning, moving and zooming, by pointer and by keyboard.
import { clamp } from "./clamp.js";

export class Camera {
  // As lodchain's Camera has them.
  place = { yaw: 0, pitch: 0, zoom: 1, right: 0, down: 0 };
  #moved;

  /**
   * @param {HTMLElement} stage Holds the panes.
   * @param {() => void} moved
   */
  constructor(stage, moved) {
    this.#moved = moved;
    this.reset();
    stage.addEventListener("pointerdown", (event) => this.#drag(stage, event));
    stage.addEventListener("wheel", (event) => this.#onWheel(event), { passive: false });
    stage.addEventListener("keydown", (event) => this.#onKey(event));
    stage.addEventListener("contextmenu", (event) => event.preventDefault());
  }

  /** @param {{yaw: number, pitch: number}} angle */
  reset(angle = { yaw: -30, pitch: 15 }) {
    this.place = { ...angle, zoom: 1, right: 0, down: 0 };
  }

  /**
   * Keeps one point where it is: the middle, unless another is given.
   * @param {number} factor
   */
  zoom(factor, right = 0, down = 0) {
    const zoom = clamp(this.place.zoom * factor, 0.5, 32);
    const growth = zoom / this.place.zoom - 1;
    this.place.zoom = zoom;
    this.#pan((this.place.right - right) * growth, (this.place.down - down) * growth);
  }

  /**
   * @param {number} right
   * @param {number} down
   */
  #pan(right, down) {
    const { place } = this;
    place.right = clamp(place.right + right, -place.zoom, place.zoom);
    place.down = clamp(place.down + down, -place.zoom, place.zoom);
    this.#moved();
  }

  /**
   * @param {number} yaw
   * @param {number} pitch
   */
  #turn(yaw, pitch) {
    this.place.yaw = (this.place.yaw + yaw) % 360;
    this.place.pitch = clamp(this.place.pitch + pitch, -90, 90);
    this.#moved();
  }

  /**
   * @param {HTMLElement} stage
   * @param {PointerEvent} last
   */
  #drag(stage, last) {
    if (!(last.target instanceof HTMLCanvasElement) || !last.isPrimary) return;
    const half = Math.min(last.target.clientWidth, last.target.clientHeight) / 2;
    stage.setPointerCapture(last.pointerId);
    stage.onlostpointercapture = () => (stage.onpointermove = null);
    stage.onpointermove = (event) => {
      if (event.pointerId !== last.pointerId) return;
      const [right, down] = [(event.clientX - last.clientX) / half, (event.clientY - last.clientY) / half];
      last = event;
      if (event.shiftKey || event.buttons > 1) this.#pan(right, down);
      else this.#turn(100 * right, 100 * down);
    };
  }

  /** @param {WheelEvent} event */
  #onWheel(event) {
    if (!(event.target instanceof HTMLCanvasElement)) return;
    event.preventDefault();
    const { clientWidth: width, clientHeight: height } = event.target;
    const side = Math.min(width, height);
    const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
    this.zoom(Math.exp(-pixels / 500), (2 * event.offsetX - width) / side, (2 * event.offsetY - height) / side);
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const arrow = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key];
    const factor = { "+": 1.25, "=": 1.25, "-": 0.8 }[event.key];
    if (arrow && event.shiftKey) this.#pan(0.1 * arrow[0], 0.1 * arrow[1]);
    else if (arrow) this.#turn(15 * arrow[0], 15 * arrow[1]);
    else if (factor) this.zoom(factor);
    else return;
    event.preventDefault();
  }
}
