import assert from "node:assert/strict";
import { once } from "node:events";
import http from "node:http";
import { test } from "node:test";

import { Studio } from "./harness.mjs";

async function ask(address, options = {}) {
  const [response] = await once(http.request(address, options).end(), "response");
  return response.resume();
}

test("a request needs the token, our Host and our Origin", async (t) => {
  const address = new URL(await new Studio(t).serve());
  const status = async (path, options) => (await ask(new URL(path, address), options)).statusCode;
  assert.equal(address.hostname, "127.0.0.1");
  assert.match((await ask(address)).headers["content-security-policy"], /default-src 'none'/);

  for (const path of ["", "shell.js", "api/actions", "api/runs?from=0"]) {
    assert.equal(await status(path), 200);
    assert.equal(await status(path, { headers: { host: `localhost:${address.port}` } }), 200);
    assert.equal(await status(`/${path}`), 403);
    assert.equal(await status(`/${"0".repeat(32)}/${path}`), 403);
    assert.equal(await status(path, { headers: { host: `example.com:${address.port}` } }), 403);
    assert.equal(await status(path, { headers: { origin: "http://example.com" } }), 403);
  }
  assert.equal(await status("missing.js"), 404);
  assert.equal(await status("api/runs?from=many"), 400);

  const post = (headers) => status("api/look", { method: "POST", headers });
  assert.equal(await post({ origin: address.origin }), 200);
  for (const headers of [{}, { origin: "null" }, { origin: "http://127.0.0.1" }]) {
    assert.equal(await post(headers), 403);
  }
  assert.equal(await status("api/switch?on=1"), 404);
});

test("a busy port is named, and Ctrl-C ends cleanly", async (t) => {
  const studio = new Studio(t);
  const { port } = new URL(await studio.serve());
  assert.throws(() => studio.run("ui", "--port", port), new RegExp(`port ${port}: Address already in use\n.*--port`));
  studio.ui.kill("SIGINT");
  assert.deepEqual(await studio.ui.ended, [0, null]);
});
