// The "Run actions here" switch, and the machines that are on.
import { post } from "./api.js";
import { el, prose } from "./dom.js";
import { attempt, redraw } from "./live.js";
import { ago, capitalised } from "./words.js";

/**
 * @typedef {object} SwitchState
 * @property {"off" | "on" | "stopping" | "elsewhere"} position
 * @property {import("./flow.js").Failure | null} [failure]
 * @typedef {{name: string, on: boolean, only: string[], seen: number, runs: number[]}} Machine
 */

const meanings = {
  off:
    "Off. Switch on, and this computer runs the project's actions in a sandbox and pushes what they make. " +
    "Anyone who can push to the hub can change what an action runs.",
  on:
    "On. This computer runs the project's actions in a sandbox and pushes what they make, " +
    "until you switch it off or end `runner ui`.",
  stopping: "Switching off. The files of a run that was cut short go to the next run.",
  elsewhere: "On already, through `runner start`, its service or another `runner ui`. Switch it off there.",
};

/**
 * @param {Machine} machine
 * @param {boolean} isHere
 */
function machineRow({ name, on, only, seen, runs }, isHere) {
  const idle = only.length > 0 ? `ready for ${only.join(" and ")} runs` : "ready";
  const work = runs.length > 0 ? `running ${runs.map((number) => `#${number}`).join(", ")}` : idle;
  return el(
    "li",
    {},
    el("span", { class: `dot${on ? " on" : ""}` }),
    el("strong", {}, name),
    isHere && el("span", { class: "badge" }, "this one"),
    el("span", { class: "muted" }, on ? work : `silent, last heard ${ago(seen)}`),
  );
}

export class MachinePanel {
  #switch = el("button", {
    id: "switch",
    class: "switch",
    role: "switch",
    "aria-checked": "false",
    "aria-disabled": "true",
    "aria-describedby": "switch-meaning",
  });
  #meaning = el("div", { id: "switch-meaning", class: "muted" }, "Looking at the hub…");
  #machines = el("div");

  /** @param {() => void} lookNow */
  constructor(lookNow) {
    const flip = async () => {
      if (this.#switch.ariaDisabled === "true") return;
      await post("api/switch", { on: this.#switch.ariaChecked === "true" ? 0 : 1 });
      lookNow();
    };
    this.#switch.addEventListener("click", attempt(flip));
    const title = el("h2", {}, el("label", { for: "switch" }, "Run actions here"));
    this.element = el(
      "div",
      { class: "machine-panel" },
      el("div", { class: "card here" }, this.#switch, el("div", {}, title, this.#meaning)),
      el("section", { class: "card machines", "aria-label": "Machines" }, el("h2", {}, "Machines"), this.#machines),
    );
  }

  /** @param {import("./flow.js").Overview} overview */
  show({ hasHub, switch: { position, failure }, machine, machines }) {
    this.#switch.ariaChecked = String(position === "on" || position === "elsewhere");
    this.#switch.ariaDisabled = String(position !== "on" && (position !== "off" || !hasHub));
    redraw(
      this.#meaning,
      el("p", {}, prose(position === "off" && !hasHub ? "Off. The project needs a hub first." : meanings[position])),
      failure && el("p", { class: "failure" }, prose(`${capitalised(failure.error)}. ${failure.cure}`)),
    );
    const rows = machines.map((listed) => machineRow(listed, listed.name === machine));
    // A machine lists itself only on a hub that has a branch.
    const none = position === "off" ? "None is on, so runs will wait." : "This one shows here after the first push.";
    redraw(this.#machines, rows.length > 0 ? el("ul", {}, rows) : el("p", { class: "muted" }, none));
  }
}
