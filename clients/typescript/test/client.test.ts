// The client against the real `stillso serve`.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { test } from "node:test";

import { every, Memory, StillsoError } from "../src/index.js";
import { key, serve } from "./running.js";

const url = await serve();
const memory = new Memory(url, { key: key("writer") });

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

test("the environment gives the address and the key that are left out", async () => {
  Object.assign(process.env, { STILLSO_STORE: url, STILLSO_KEY: key("reader") });
  for (const client of [new Memory(), new Memory(url), new Memory({ user: "ana" })]) {
    assert.deepEqual((await client.facts({ user: "nobody" })).results, []);
  }
  await assert.rejects(new Memory({ key: "wrong", user: "ana" }).facts(), { code: "unauthorized" });
  assert.throws(() => new Memory({ key: undefined }), { code: "invalid_config" });
  process.env.STILLSO_STORE = "memory.db";
  assert.throws(() => new Memory(), { code: "invalid_config", hint: /STILLSO_STORE/ });
});
