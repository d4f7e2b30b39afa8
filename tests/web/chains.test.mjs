import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { Studio } from "./harness.mjs";
import { rock } from "./rock.mjs";

const rockFile = "Characters/rock.obj";
const actionFile = (studio) =>
  path.join(studio.root, ".interlinked/actions", fs.readdirSync(path.join(studio.root, ".interlinked/actions"))[0]);
const setWith = (studio, block) => {
  const indented = block.trimEnd().replace(/^/gm, "    ");
  fs.writeFileSync(
    actionFile(studio),
    fs.readFileSync(actionFile(studio), "utf8").replace(/^ {4}with:.*\n( {6}.*\n)*/m, () => `${indented}\n`),
  );
};

function studioWith(t, files) {
  const studio = new Studio(t, "--template", "roblox");
  for (const [file, content] of Object.entries(files)) studio.write(file, content);
  return studio;
}

// The server, without a browser.
async function client(studio) {
  const address = await studio.serve();
  const ask = (route, query) => fetch(`${address}api/chains${route}?${new URLSearchParams(query)}`);
  const list = async () => (await (await ask("", {})).json()).meshes;
  const idOf = async (file) => (await list()).find((entry) => entry.path === file).id;
  return { ask, list, idOf, mesh: async (file) => (await ask("/mesh", { mesh: await idOf(file) })).json() };
}

function assertNear(actual, expected, keys = ["triangles", "looks", "surface"], tolerance = 0.001) {
  assert.equal(actual.length, expected.length);
  for (const [number, level] of actual.entries()) {
    for (const key of keys)
      assert.ok(Math.abs(level[key] - expected[number][key]) < tolerance, `${key} of lod${number}`);
  }
}

for (const format of ["obj", "glb", "mesh"]) {
  test(`the figures of ${format} levels are those of their files, also when out of date`, async (t) => {
    const studio = studioWith(t, { [rockFile]: rock(32, 500) });
    setWith(studio, `with: {format: ${format}, overrides: {"**/rock.*": {cap: 1500}}}`);
    const { mesh } = await client(studio);
    const before = (await mesh(rockFile)).chain;
    assert.equal(before.levels[0].standing, "unsaved");
    assert.deepEqual([before.cap, before.sourceFits, before.lod0Fits], [1500, false, true]);

    const cut = JSON.parse(studio.run("lod", rockFile, "--json", "--format", format, "--cap", "1500")).meshes[0].levels;
    const saved = (await mesh(rockFile)).chain;
    assert.ok(cut.length > 1 && !saved.outdated && saved.levels.every(({ standing }) => standing === "current"));
    assertNear(before.levels, cut);
    assertNear(saved.levels, cut);

    setWith(studio, `with: {format: ${format}, cap: 900}`);
    const old = (await mesh(rockFile)).chain;
    assert.deepEqual([old.outdated, old.lod0Fits, old.levels[0].standing], [true, false, "outdated"]);
    // A .mesh file has smooth normals that this source lacks, and they change its surface.
    assertNear(old.levels, cut, ["triangles", "looks", ...(format === "mesh" ? [] : ["surface"])], 0.03);
  });
}

test("a person's level and a broken one are told apart from ours", async (t) => {
  const studio = studioWith(t, { [rockFile]: rock(40) });
  studio.run("lod", rockFile);
  studio.write("Characters/rock.lod1.obj", `o mine\n${rock(10)}`);
  studio.write("Characters/rock.lod2.obj", "version https://git-lfs.github.com/spec/v1\n");
  const { levels, outdated } = (await (await client(studio)).mesh(rockFile)).chain;
  assert.deepEqual(
    levels.slice(0, 3).map(({ standing }) => standing),
    ["current", "persons", "unreadable"],
  );
  assert.deepEqual([levels[1].triangles, outdated], [180, false]);
  assert.match(levels[2].error, /git lfs pull/);
});

test("no link or name leads out of the project", async (t) => {
  const dressed = (library) => `mtllib ${library}\nusemtl paint\n${rock(8)}`;
  const studio = studioWith(t, {
    "up.obj": dressed("../red.mtl"),
    "linked.obj": dressed("link.mtl"),
    "own.obj": dressed("own.mtl"),
  });
  const red = "newmtl paint\nKd 1 0 0\n";
  studio.write("own.mtl", red);
  studio.write("../red.mtl", red);
  studio.write("../outside.obj", rock(8));
  for (const [target, link] of [
    ["../red.mtl", "link.mtl"],
    ["../outside.obj", "door.obj"],
    ["../outside.obj", "own.lod0.obj"],
  ]) {
    fs.symlinkSync(target, path.join(studio.root, link));
  }
  const { ask, list, idOf, mesh } = await client(studio);
  assert.deepEqual((await list()).map((entry) => entry.path).sort(), ["linked.obj", "own.obj", "up.obj"]);
  assert.equal((await ask("/mesh", { mesh: "../outside.obj" })).status, 400);
  assert.equal((await mesh("own.obj")).chain.levels[0].standing, "unreadable");

  const isRed = async (file) => {
    const camera = { yaw: 0, pitch: 0, zoom: 4, right: 0, down: 0, width: 1, height: 1 };
    const reply = await ask("/frame", {
      mesh: await idOf(file),
      level: 0,
      mode: "textured",
      looks: 0.5,
      cap: 999,
      ...camera,
    });
    assert.equal(reply.status, 200);
    const pixel = new Uint8Array(await reply.arrayBuffer());
    return pixel[0] > 2 * pixel[1];
  };
  assert.deepEqual([await isRed("own.obj"), await isRed("up.obj"), await isRed("linked.obj")], [true, false, false]);
});

const picture = (page, pane) =>
  page
    .locator(".panes canvas")
    .nth(pane)
    .evaluate((canvas) => canvas.toDataURL());
// Does `change`, and waits for the finished frame that follows it.
async function drawn(page, change) {
  const since = await page.evaluate(() => performance.now());
  await change();
  await page.waitForFunction(
    (time) => performance.getEntriesByName("frame").some((frame) => frame.startTime > time && !frame.detail.isDraft),
    since,
  );
  return [await picture(page, 0), await picture(page, 1)];
}

test("a mesh goes from unsaved through the hub to saved, and can be turned", async (t) => {
  const studio = studioWith(t, {});
  const page = await studio.open("chains");
  await page.getByText("No meshes yet").waitFor();
  const look = () => page.evaluate(() => document.getElementById("chains").dispatchEvent(new Event("shown")));
  const says = async (text) => {
    await look();
    await page.locator(".mesh-head").getByText(text, { exact: true }).waitFor();
  };
  const first = await drawn(page, async () => {
    studio.write(rockFile, rock(32));
    await says("Not saved yet");
  });
  const turned = await drawn(page, () => page.locator(".panes").press("ArrowRight"));
  assert.ok(turned[0] !== first[0] && turned[1] !== first[1]);
  const compared = await drawn(page, () => page.getByLabel("Difference").check());
  assert.ok(compared[0] === turned[0] && compared[1] !== turned[1]);
  await page.getByRole("button", { name: "Worst angle" }).click();
  assert.match(
    await page.locator(".viewer-angle").textContent(),
    /^turned (0|45|90|135|180|225|270|315)° · (15° from above|35° from below)$/,
  );

  studio.run("link", studio.root);
  studio.push();
  studio.run("start", "--once");
  await says("Needs sync");
  await page.getByRole("button", { name: "Sync my folder" }).click();
  await page.getByRole("button", { name: "Sync my folder" }).waitFor({ state: "detached" });
  await says("Saved");
});

test("dragging turns the mesh, dragging with Shift moves it, and the wheel zooms", async (t) => {
  const page = await studioWith(t, { [rockFile]: rock(12) }).open("chains");
  const angle = () => page.locator(".viewer-angle").textContent();
  await page.locator(".level").first().waitFor();
  const pane = page.locator(".panes canvas").first();
  const { width, height } = await pane.boundingBox();
  // By 45 degrees.
  const drag = () => {
    const [x, y] = [width / 2, height / 2];
    const targetPosition = { x: x + 0.225 * Math.min(width, height), y };
    return pane.dragTo(pane, { sourcePosition: { x, y }, targetPosition });
  };
  let pictures = await drawn(page, () => page.getByRole("button", { name: "Reset view" }).click());
  const redrawnBy = async (change) => {
    const before = pictures;
    pictures = await drawn(page, change);
    assert.ok(pictures[0] !== before[0] && pictures[1] !== before[1]);
  };
  assert.equal(await angle(), "turned 330° · 15° from above");

  await redrawnBy(drag);
  const turned = await angle();
  assert.match(turned, /^turned 1[456]° · 15° from above$/);

  await page.keyboard.down("Shift");
  await redrawnBy(drag);
  await page.keyboard.up("Shift");
  assert.equal(await angle(), turned);

  await pane.hover();
  await redrawnBy(() => page.mouse.wheel(0, -350));
  assert.equal(await angle(), `${turned} · 2.0×`);
});

test("a preview writes nothing, and its YAML gives the same chain", async (t) => {
  const name = 'Characters/<img src=x> [1] {a} "b".obj';
  const studio = studioWith(t, { [name]: rock(32), "Characters/zz.obj": "v 0 0 0\nf 1 2 3\n" });
  const page = await studio.open("chains", { permissions: ["clipboard-read", "clipboard-write"] });
  const triangles = () => page.locator(".level .triangles").allTextContents();
  const files = fs.readdirSync(path.join(studio.root, "Characters"));
  await page.getByRole("slider", { name: "cap" }).fill("3");
  await page.locator(".mesh-head").getByText("Preview").waitFor();
  assert.equal(await page.locator(".mesh-head h2").textContent(), name);
  const previewed = await triangles();
  assert.ok(Number(previewed[0].replace(",", "")) <= 1000);
  assert.deepEqual(fs.readdirSync(path.join(studio.root, "Characters")), files);

  await page.getByRole("button", { name: "Copy" }).click();
  await page.getByRole("button", { name: "Copied" }).waitFor();
  setWith(studio, await page.evaluate(() => navigator.clipboard.readText()));
  await page.reload();
  await page.locator(".mesh-head").getByText("cap 1,000").waitFor();
  assert.deepEqual(await triangles(), previewed);

  await page.getByRole("listbox", { name: "Meshes" }).press("End");
  await page.locator(".mesh-message").getByText("line 2:").waitFor();
});

test("of many meshes only those in view are studied", async (t) => {
  const files = Array.from({ length: 1000 }, (_, i) => [`Characters/rock${i}.obj`, rock(4)]);
  const page = await studioWith(t, Object.fromEntries(files)).open("chains");
  await page.getByLabel("Find a mesh").fill("rock999");
  await page.getByRole("option", { name: "rock999.obj" }).getByText("Fits").waitFor();
  const asked = await page.evaluate(
    () => performance.getEntriesByType("resource").filter(({ name }) => name.includes("/mesh?")).length,
  );
  assert.ok(asked < 30, `${asked} meshes were studied`);
});

test("a poor lod0 is marked in the list, with its cure above the pictures", async (t) => {
  const studio = studioWith(t, { [rockFile]: rock(32) });
  setWith(studio, "with: {cap: 30, surface: 0.9}");
  const page = await studio.open("chains");
  await page.getByRole("option", { name: "rock.obj" }).getByText("Needs attention").waitFor();
  assert.match(await page.locator(".mesh-message").innerText(), /it passes with a cap of \d+/);
});

test("a repaired lod0 is drawn, and its repairs are listed", async (t) => {
  const studio = studioWith(t, { [rockFile]: rock(32).replace(/^f .*\n/m, "") });
  setWith(studio, "with: {preset: accessory, size: 2, levels: 1}");
  const page = await studio.open("chains");
  await page.locator(".mesh-remarks").getByText("Repair:").first().waitFor();
});
