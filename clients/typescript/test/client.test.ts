// The client against the real `stillso serve`. STILLSO_BIN names the binary.

import assert from "node:assert/strict";
import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after, before, test } from "node:test";

import { every, Memory, StillsoError } from "../src/index.js";

const binary = resolve(process.env.STILLSO_BIN ?? "../../target/debug/stillso");
const home = mkdtempSync(join(tmpdir(), "stillso-"));
const env = { ...process.env, STILLSO_HOME: home, STILLSO_STORE: "", STILLSO_KEYRING: "", STILLSO_CONFIG: "" };
let server: ChildProcess, url: string, memory: Memory;

function key(role: string): string {
  return execFileSync(binary, ["key", "create", "--tenant", "acme", "--role", role], { env, stdio: "pipe" }).toString();
}

before(async () => {
  const writer = key("writer");
  server = spawn(binary, ["serve", "--listen", "127.0.0.1:0"], { env, stdio: ["ignore", "ignore", "pipe"] });
  url = await new Promise((listening, failed) => {
    let log = "";
    server.on("exit", () => failed(new Error(log)));
    server.stderr?.on("data", (chunk) => {
      const address = /listening on (\S+)\n/.exec((log += chunk))?.[1];
      if (address) listening(address);
    });
  });
  memory = new Memory(url, { key: writer });
});

after(async () => {
  if (server?.kill("SIGKILL")) await once(server, "exit");
  rmSync(home, { recursive: true });
});

test("a new value retires the old, for one user only", async () => {
  const ana = memory.scoped({ user: "ana" });
  await ana.remember({ text: "I live in Berlin." });
  const { changes } = await ana.remember({ text: "I moved to Lisbon." });
  assert.equal(changes[0]?.action, "superseded");
  const query = "Where do I live?";
  assert.equal((await ana.recall({ query })).results[0]?.value, "Lisbon");
  assert.deepEqual((await ana.recall({ query, user: "bo" })).results, []);
  assert.match(JSON.stringify((await ana.context({ query, budget: 500 })).messages), /Lisbon/);
  await assert.rejects(memory.facts(), { code: "invalid_request" });
  await assert.rejects(ana.facts({ user: undefined }), { code: "invalid_request" });
});

test("values come back as they went in, page after page", async () => {
  const kit = memory.scoped({ user: "kit" });
  const values = [null, "naïve 東京 🙂", { steps: [1, 2.5, false] }];
  for (const [n, value] of values.entries()) await kit.put({ key: `k${n}`, value });
  const listed = [];
  for await (const fact of every((cursor) => kit.keys({ cursor, limit: 2 }))) listed.push(fact.value);
  assert.deepEqual(listed, values);
  await assert.rejects(kit.put({ key: "k", value: NaN }), { code: "invalid_request" });
});

test("a failure has its code and hint", async () => {
  const failure = await memory.facts({ user: "ana", filter: "size >" }).catch((error: unknown) => error);
  assert.ok(failure instanceof StillsoError && failure.code === "invalid_filter" && failure.hint);
  // @ts-expect-error A misspelt field fails to compile, and the server refuses it too.
  await assert.rejects(memory.recall({ user: "ana", query: "x", limt: 1 }), { code: "invalid_request" });
  await assert.rejects(new Memory(url, { key: "wrong", user: "ana" }).facts(), { code: "unauthorized" });
  await assert.rejects(new Memory(url, { key: key("reader"), user: "ana" }).note({ text: "x" }), { code: "forbidden" });
  await assert.rejects(memory.facts({ user: "ana" }, { signal: AbortSignal.abort() }), { name: "AbortError" });
  assert.throws(() => new Memory("memory.db", { key: "k" }), { code: "invalid_config" });
});

test("a gateway's page is a failure, and so is no reply", async (t) => {
  const gateway = createServer((request, response) =>
    request.url === "/v1/facts" ? response.writeHead(502).end("<h1>Bad gateway</h1>") : request.destroy(),
  );
  await once(gateway.listen(0, "127.0.0.1"), "listening");
  t.after(() => gateway.close().closeAllConnections());
  const behind = new Memory(`http://127.0.0.1:${(gateway.address() as AddressInfo).port}`, { key: "k" });
  await assert.rejects(behind.facts(), { code: "unavailable", details: { status: 502 } });
  await assert.rejects(behind.notes(), { code: "unavailable", message: "the server gave no reply" });
});
