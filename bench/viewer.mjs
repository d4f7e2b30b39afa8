// How long the Chains tab takes from asking for a frame to having painted it.
// Usage: node bench/viewer.mjs [MESH]. The default is a generated mesh of 100,800 triangles.
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { Studio } from "../tests/web/harness.mjs";
import { rock } from "../tests/web/rock.mjs";

// Runs in the page: turns the mesh step by step, and lets the finer frame follow each draft.
async function timeFrames() {
  const times = { draft: [], fine: [] };
  const turn = () =>
    document.querySelector(".panes").dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowRight" }));
  const painted = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  await new Promise((done) => {
    const observer = new PerformanceObserver(async (list) => {
      for (const { startTime, detail } of list.getEntries()) {
        await painted();
        times[detail.isDraft ? "draft" : "fine"].push(performance.now() - startTime);
        if (times.fine.length === 24) done(observer.disconnect());
        else if (!detail.isDraft) turn();
      }
    });
    observer.observe({ type: "measure" });
    turn();
  });
  return times;
}

test("frames", { timeout: 120_000 }, async (context) => {
  const studio = new Studio(context, "--template", "roblox");
  const [mesh] = process.argv.slice(2);
  if (mesh) fs.cpSync(path.dirname(mesh), path.join(studio.root, "Characters"), { recursive: true });
  else studio.write("Characters/rock.obj", rock(225));
  const page = await studio.open("chains", { viewport: { width: 1440, height: 900 } });
  if (mesh) await page.getByRole("option", { name: path.basename(mesh) }).click();
  await page.locator(".level input").first().check();
  for (const mode of ["Textured", "Wireframe", "Difference"]) {
    await page.getByLabel(mode).check();
    for (const [kind, times] of Object.entries(await page.evaluate(timeFrames))) {
      times.sort((a, b) => a - b);
      console.log(
        `${mode}, ${kind}: median ${times[times.length >> 1].toFixed(0)} ms, slowest ${times.at(-1).toFixed(0)} ms`,
      );
    }
  }
});
