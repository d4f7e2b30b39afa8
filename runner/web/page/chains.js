// The Chains tab: the list of meshes, and the chosen one beside it.
import { get } from "./api.js";
import { MeshDetail } from "./chain_detail.js";
import { oneAtATime } from "./chain_latest.js";
import { MeshList } from "./chain_list.js";
import { el, emptyState, fill, prose } from "./dom.js";
import { explain, poll, redraw } from "./live.js";

/** @import {Listing} from "./chain_types.js" */

const pollMilliseconds = 2000;

// Asking for the runs is what fetches from the hub. That may be slow, so the list does not wait for it.
const lookAtHub = oneAtATime(() => get("api/runs", { from: 0 }).catch(() => undefined));

function noMeshes() {
  const advice =
    "Put an OBJ, FBX, glTF, GLB or Roblox mesh into the project, in `Characters/` for the Roblox template. " +
    "Its chain shows here at once. To have its levels saved:";
  return el(
    "div",
    { class: "card" },
    emptyState("No meshes yet", advice, 'runner save -m "Add a mesh"', "runner push"),
  );
}

/** @param {HTMLElement} element */
export function mount(element) {
  const detail = new MeshDetail((entry, mesh) => list.learn(entry, mesh));
  const list = new MeshList((entry) => detail.show(entry));
  const trouble = el("p", { class: "notice bad", role: "alert", hidden: true });
  const empty = noMeshes();
  const layout = el("div", { class: "chains" }, list.element, detail.element);
  empty.hidden = layout.hidden = true;
  fill(element, trouble, empty, layout);

  /** @param {string} text */
  const complain = (text) => {
    redraw(trouble, el("span", {}, prose(text)));
    trouble.hidden = !text;
  };
  let shown = "";
  const refresh = poll(element, pollMilliseconds, async () => {
    lookAtHub();
    try {
      /** @type {Listing} */
      const listing = await get("api/chains");
      const broken = listing.brokenActions.join(", ");
      complain(broken && `The settings of ${broken} are not used, because of mistakes that the Flow tab shows.`);
      if (shown === (shown = JSON.stringify(listing))) return;
      layout.hidden = listing.meshes.length === 0;
      empty.hidden = !layout.hidden;
      list.show(listing);
    } catch (error) {
      shown = "";
      complain(explain(error));
    }
  });
  element.addEventListener("shown", refresh);
  document.addEventListener("visibilitychange", refresh);
}
