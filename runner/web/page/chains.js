// The Chains tab: the list of meshes, and the chosen one beside it.
import { get } from "./api.js";
import { MeshDetail } from "./chain_detail.js";
import { oneAtATime } from "./chain_latest.js";
import { MeshList } from "./chain_list.js";
import { el, emptyState, fill, prose } from "./dom.js";

/** @import {Listing} from "./chain_types.js" */

const pollMilliseconds = 2000;

function noMeshes() {
  const advice = "Put an OBJ, FBX, glTF, GLB or Roblox mesh into the project, in `Characters/` for the Roblox template. Its chain shows here at once. To have its levels saved:";
  return el("div", { class: "card" }, emptyState("No meshes yet", advice, 'runner save -m "Add a mesh"', "runner push"));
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
    if (trouble.dataset.text !== text) fill(trouble, prose((trouble.dataset.text = text)));
    trouble.hidden = !text;
  };
  let shown = "";
  const refresh = oneAtATime(async () => {
    if (element.hidden || document.hidden) return;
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
      const isGone = error instanceof TypeError;
      complain(isGone ? "runner is not answering. Start `runner ui` again, and open its new address." : String(error));
    }
  });
  const poll = () => refresh().then(() => setTimeout(poll, pollMilliseconds));
  element.addEventListener("shown", refresh);
  document.addEventListener("visibilitychange", refresh);
  poll();
}
