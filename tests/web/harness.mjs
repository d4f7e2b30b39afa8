// A project in a scratch folder, the real `runner ui` on it, and one Chromium for each test file.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { createRequire } from "node:module";
import os from "node:os";
import path from "node:path";
import { createInterface } from "node:readline";
import { after } from "node:test";
import { fileURLToPath } from "node:url";

const source = path.resolve(fileURLToPath(import.meta.url), "../../..");
const program = process.env.RUNNER_PROGRAM ?? path.join(source, "build/bin/runner");

let browser;
after(async () => (await browser)?.close());

function launch() {
  const { chromium } = createRequire(path.join(source, ".deps/"))("playwright-core");
  return chromium.launch({
    executablePath: process.env.CHROMIUM ?? execFileSync("sh", ["-c", "command -v chromium"]).toString().trim(),
    args: ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"],
  });
}

export class Studio {
  #children = [];
  #pages = [];
  #pageErrors = [];

  // Everything goes when `test` ends, which fails if a page threw or broke its policy.
  constructor(test, ...initOptions) {
    this.home = fs.mkdtempSync(path.join(os.tmpdir(), "runner-web-"));
    this.root = path.join(this.home, "my-game");
    this.env = { PATH: process.env.PATH, HOME: this.home, GIT_CONFIG_NOSYSTEM: "1", LANG: "C.UTF-8" };
    fs.writeFileSync(path.join(this.home, ".gitconfig"), "[user]\nname = Maker\nemail = maker@example.com\n");
    fs.mkdirSync(this.root);
    test.after(() => this.#close());
    this.run("init", ...initOptions);
  }

  // Runs a command in the project to its end, and returns its output. Throws if it fails.
  run(...words) {
    return execFileSync(program, words, { cwd: this.root, env: this.env, encoding: "utf8", stdio: "pipe" });
  }

  spawn(...words) {
    const child = spawn(program, words, { cwd: this.root, env: this.env, stdio: ["ignore", "pipe", "inherit"] });
    child.ended = once(child, "exit");
    this.#children.push(child);
    return child;
  }

  write(file, content) {
    fs.mkdirSync(path.dirname(path.join(this.root, file)), { recursive: true });
    fs.writeFileSync(path.join(this.root, file), content);
  }

  push() {
    this.run("save", "-m", "a change");
    this.run("push");
  }

  // Starts `runner ui` as `this.ui`, and returns its address.
  async serve() {
    this.ui = this.spawn("ui");
    for await (const line of createInterface(this.ui.stdout)) {
      if (line.startsWith("http://")) return line;
    }
    throw new Error("runner ui printed no address");
  }

  // A Playwright page on that tab of a new `runner ui`.
  async open(tab = "flow", pageOptions = {}) {
    browser ??= launch();
    const address = await this.serve();
    const page = await (await browser).newPage(pageOptions);
    this.#pages.push(page);
    page.on("pageerror", (error) => this.#pageErrors.push(error.message));
    page.on("console", (line) => line.text().includes("Content Security") && this.#pageErrors.push(line.text()));
    await page.goto(`${address}#/${tab}`);
    return page;
  }

  async #close() {
    await Promise.all(this.#pages.map((page) => page.close()));
    for (const child of this.#children) child.kill("SIGINT");
    await Promise.all(this.#children.map((child) => child.ended));
    fs.rmSync(this.home, { recursive: true, force: true });
    assert.deepEqual(this.#pageErrors, []);
  }
}
