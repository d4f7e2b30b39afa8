import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { Studio } from "./harness.mjs";

const markup = "<img src=x onerror=alert(1)>";

function addAction(studio, script) {
  studio.write(
    ".interlinked/actions/copy.yml",
    `name: ${markup}\non:\n  push:\n    paths: [in/*]\nneeds:\n  read: [in/*]\n  write: [out/*]\n  network: false\n` +
      `steps:\n  - run: ${script}\n`,
  );
}

function linkedStudio(t, script) {
  const studio = new Studio(t);
  studio.run("link");
  addAction(studio, script);
  studio.write(`in/${markup}`, `${markup} é\n`);
  studio.push();
  return studio;
}

const git = (studio, folder, words, input) =>
  execFileSync("git", words, { cwd: folder, env: studio.env, encoding: "utf8", input });
const hubOf = (studio) => git(studio, studio.root, ["remote", "get-url", "origin"]).trim();
const see = (page, selector, hasText) => page.locator(selector, { hasText }).first().waitFor();
const press = (page, name) => page.getByRole("button", { name, exact: true }).click();

test("each empty state says what to do next, and a mistake shows at its line", async (t) => {
  const studio = new Studio(t);
  const page = await studio.open("flow", { viewport: { width: 360, height: 700 }, colorScheme: "dark" });
  await see(page, ".banner", "runner link");
  await see(page, ".empty", "runner init --template roblox");

  studio.run("link");
  studio.write(".interlinked/actions/a.yml", "on:\r\n  push:\r\n    path: [a]\r\nsteps:\r\n  - run: echo\r\n");
  await see(page, ".empty", "runner push");
  await see(page, ".line.bad:has-text('path: [a]') + .mistake", /Line 3.*Did you mean paths/);
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));

  const hub = hubOf(studio);
  fs.renameSync(hub, `${hub}.away`);
  await see(page, ".banner", "Cannot reach the hub");
  fs.renameSync(`${hub}.away`, hub);
  await page.locator(".banner").waitFor({ state: "detached" });

  assert.equal(await page.getAttribute("html", "data-theme"), "dark");
  await press(page, "Light theme");
  assert.equal(await page.getAttribute("html", "data-theme"), "light");
  for (const colorScheme of ["light", "dark"]) {
    await page.emulateMedia({ colorScheme });
    await page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve))));
  }
  assert.equal(await page.getAttribute("html", "data-theme"), "light");

  studio.ui.kill("SIGINT");
  await see(page, ".banner", "Start it again");
});

test("a shared name is warned of, and a machine counts as on before the first push", async (t) => {
  const studio = new Studio(t);
  studio.run("link");
  for (const file of ["a", "b"]) {
    studio.write(`.interlinked/actions/${file}.yml`, "on: push\nname: Twin\nsteps:\n  - run: echo\n");
  }
  assert.match(studio.run("check"), /b\.yml:2:1: warning: a\.yml has the same name/);
  const page = await studio.open();
  await see(page, ".line.warn:has-text('name: Twin') + .mistake", "a.yml has the same name");

  studio.spawn("start");
  await see(page, ".machines", "This one is on");
  assert.match(studio.run("machines"), /This machine is switched on/);
});

test("the switch takes a waiting run, whose save reaches the folder, and names stay text", async (t) => {
  const studio = linkedStudio(t, "cat in/*; cp -r in out");
  const page = await studio.open();
  await see(page, ".stage.trigger", "in/*");
  await see(page, ".run", "waits for this machine");
  await page.getByRole("switch").press("Space");
  await see(page, ".machines li", "ready");
  await press(page, "Sync my folder");
  await see(page, "#toast", "Synced 1 file");
  assert.ok(fs.existsSync(path.join(studio.root, "out", markup)));
  for (const place of [".log", ".run-files", "[role=option]", "summary"]) await see(page, place, markup);
  assert.equal(await page.locator("#flow img").count(), 0);

  await press(page, "Run now");
  await see(page, ".run", /#2 .*nothing was saved/);
  await page.getByRole("switch").click();
  await see(page, ".machines", "None is on");
  await see(page, "#switch-meaning", /^Off/);

  studio.spawn("start");
  await see(page, "#switch-meaning", "On already");
  assert.ok(await page.getByRole("switch").isDisabled());
});

test("a log streams, a run is cancelled and retried, and Ctrl-C switches the machine off", async (t) => {
  const studio = linkedStudio(t, "for i in $(seq 1000); do echo tile $i; sleep 0.1; done");
  const page = await studio.open();
  await press(page, "Switch it on");
  await see(page, ".log div + div", "tile");
  const tiles = (await page.textContent(".log")).match(/tile \d+/g);
  assert.deepEqual(tiles, tiles.map((_, index) => `tile ${index + 1}`));

  await press(page, "Cancel");
  await see(page, ".log", /tile 1[^]*cancelled: /);
  await press(page, "Retry");
  await see(page, ".run header", /#2 .*running/);
  studio.ui.kill("SIGINT");
  assert.deepEqual(await studio.ui.ended, [0, null]);
  const ended = JSON.parse(studio.run("runs", "--json")).filter(({ number }) => number);
  assert.deepEqual(ended.map(({ status }) => status), ["superseded", "cancelled"]);
  assert.deepEqual(JSON.parse(studio.run("machines", "--json")), []);
});

// Changes the hub's ledger. `edit` gets a reader of its files, and returns new ones by name.
function editLedger(studio, edit) {
  const hub = hubOf(studio);
  const read = (file) => JSON.parse(git(studio, hub, ["show", `refs/runner/ledger:${file}`]));
  let script = "commit refs/runner/ledger\ncommitter A <a@example.com> 0 +0000\ndata 0\nfrom refs/runner/ledger^0\n";
  for (const [file, record] of Object.entries(edit(read))) {
    script += `M 644 inline ${file}\ndata <<END\n${JSON.stringify(record)}\nEND\n`;
  }
  git(studio, hub, ["fast-import", "--quiet"], script);
}

function repeatFirstRun(studio, count) {
  editLedger(studio, (read) => {
    const run = read("runs/0/1.json");
    const files = { "ledger.json": { ...read("ledger.json"), last_run: count } };
    for (let number = 2; number <= count; ++number) {
      files[`runs/${Math.floor(number / 100)}/${number}.json`] = { ...run, number };
    }
    return files;
  });
}

test("10,000 runs come a page at a time, by keyboard too", async (t) => {
  const studio = linkedStudio(t, "echo the first log");
  studio.run("start", "--once");
  repeatFirstRun(studio, 10000);
  const page = await studio.open();
  await see(page, ".heading", "10,000 runs");
  assert.equal(await page.getByRole("option").count(), 50);

  await page.getByRole("listbox").press("End");
  await see(page, ".run h3", "#9951 ");
  await press(page, "Older");
  await see(page, ".run h3", "#9950 ");
  await page.getByLabel("Go to run").fill("2");
  await page.keyboard.press("Enter");
  await see(page, ".run h3", "#2 ");
  await page.getByRole("listbox").press("ArrowDown");
  await see(page, ".log", "the first log");

  editLedger(studio, (read) => ({ "ledger.json": { ...read("ledger.json"), pruned: 9000 } }));
  await see(page, "#toast", "Run 2 and those before it were pruned");
  await see(page, ".run h3", "#10000 ");

  await page.getByRole("tab", { name: "Flow" }).press("ArrowRight");
  await page.getByRole("tabpanel", { name: "Chains" }).waitFor({ state: "attached" });
  assert.ok(await page.locator("#flow").isHidden());
});
