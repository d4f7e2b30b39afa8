import { el } from "./dom.js";

/** A slider, and a field for an exact number. */
export class Dial {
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

export const even = { toSlider: Number, fromSlider: Number };
export const logarithmic = {
  toSlider: Math.log10,
  fromSlider: (/** @type {number} */ place) => Math.round(Number((10 ** place).toPrecision(2))),
};
