// The Chains tab: the list of meshes, and the chosen one beside it.
import { get } from "./api.js";
import { MeshDetail } from "./chain_detail.js";
import { MeshList } from "./chain_list.js";
import { el, fill } from "./dom.js";
import { explain, oneAtATime, poll } from "./live.js";
import { Complaint, emptyCard } from "./widgets.js";

/** @import {Listing} from "./chain_api.js" */

const pollMilliseconds = 2000;

// Asking for the runs is what fetches from the hub. That may be slow, so the list does not wait for it.
const lookAtHub = oneAtATime(() => get("api/runs", { from: 0 }).catch(() => undefined));

function noMeshes() {
  const advice =
    "Put an OBJ, FBX, glTF, GLB or Roblox mesh into the project, in `Characters/` for the Roblox template. " +
    "Its chain shows here at once. To have its levels saved:";
  return emptyCard("No meshes yet", advice, 'runner save -m "Add a mesh"', "runner push");
}

/** @param {HTMLElement} element */
export function mount(element) {
  const detail = new MeshDetail((entry, mesh) => list.learn(entry, mesh));
  const list = new MeshList((entry) => detail.show(entry));
  const trouble = new Complaint();
  const empty = noMeshes();
  const layout = el("div", { class: "chains" }, list.element, detail.element);
  empty.hidden = layout.hidden = true;
  fill(element, trouble.element, empty, layout);

  let shown = "";
  const refresh = poll(element, pollMilliseconds, async () => {
    lookAtHub();
    try {
      /** @type {Listing} */
      const listing = await get("api/chains");
      const broken = listing.brokenActions.join(", ");
      trouble.show(broken && `The settings of ${broken} are not used, because of mistakes that the Flow tab shows.`);
      if (JSON.stringify(listing) === shown) return;
      shown = JSON.stringify(listing);
      layout.hidden = listing.meshes.length === 0;
      empty.hidden = !layout.hidden;
      list.show(listing);
    } catch (error) {
      shown = "";
      trouble.show(explain(error));
    }
  });
  element.addEventListener("shown", refresh);
  document.addEventListener("visibilitychange", refresh);
}
