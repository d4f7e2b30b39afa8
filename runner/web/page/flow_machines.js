// The "Run actions here" switch, and the machines that are on.
import { post } from "./api.js";
import { byId, el, prose } from "./dom.js";
import { attempt, redraw } from "./live.js";
import { badge } from "./widgets.js";
import { ago } from "./words.js";

/** @import {Failure, Overview} from "./flow.js" */

/**
 * @typedef {object} SwitchState
 * @property {"off" | "on" | "stopping" | "elsewhere"} position
 * @property {Failure | null} failure
 * @typedef {{name: string, on: boolean, only: string[], seen: number, runs: number[]}} Machine
 */

const meanings = {
  off:
    "Off. Switch on, and this computer runs the project's actions in a sandbox and pushes what they make. " +
    "Anyone who can push to the hub can change what an action runs.",
  on: "On, until you switch it off or end `runner ui`. Actions run in a sandbox, and what they make is pushed.",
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
    isHere && badge({ tone: "", label: "this one" }),
    el("span", { class: "muted" }, on ? work : `silent, last heard ${ago(seen)}`),
  );
}

/** Offers the switch where something waits for it. */
export function switchOnButton() {
  const onclick = () => byId("switch").ariaChecked === "false" && byId("switch").click();
  return el("button", { class: "button primary", onclick }, "Switch it on");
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
      const on = this.#switch.ariaChecked !== "true";
      await post("api/switch", { on: Number(on) });
      this.#switch.ariaChecked = String(on);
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

  /** @param {Overview} overview */
  show({ hasHub, trouble, switch: { position, failure }, machine, machines }) {
    this.#switch.ariaChecked = String(position === "on" || position === "elsewhere");
    this.#switch.ariaDisabled = String(position !== "on" && (position !== "off" || !hasHub));
    redraw(
      this.#meaning,
      el("p", {}, prose(position === "off" && !hasHub ? "Off. The project needs a hub first." : meanings[position])),
      !trouble && failure && el("p", { class: "failure" }, prose(`Last problem: ${failure.error}\n${failure.cure}`)),
    );
    if (hasHub && trouble) return redraw(this.#machines, el("p", { class: "muted" }, "Unknown until the hub answers."));
    const rows = machines.map((listed) => machineRow(listed, listed.name === machine));
    // A machine lists itself only on a hub that has a branch.
    const none = position === "off" ? "None is on, so runs will wait." : "This one is on, and is listed after a push.";
    redraw(this.#machines, rows.length > 0 ? el("ul", {}, rows) : el("p", { class: "muted" }, none));
  }
}
