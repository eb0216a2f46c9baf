// What a person sees and does in the inspector, and what it refuses.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer, request } from "node:http";
import { after, test } from "node:test";
import { launch, scratch, visit } from "./running.js";
import { choose, enter, open, press, sees, settled, texts } from "./using.js";

const browser = await launch();
after(() => browser.close());

/** @param {string} url @param {Record<string, string>} headers @param {string} [body] */
async function statusOf(url, headers, body) {
  const [response] = await once(request(url, { method: body ? "POST" : "GET", headers }).end(body), "response");
  return response.resume().statusCode;
}

test("a fact is remembered, superseded, disputed and erased", async (t) => {
  const store = scratch(t);
  store.call("remember", { text: "I live in Berlin.", at: "2024-03-01T12:00:00Z" });
  const page = await visit(t, browser, (await store.start("ui")).url);
  await sees(page, "What the agent knows of default");
  await open(page, "Facts");
  await enter(page, "Something to remember", "I moved to Lisbon.");
  await sees(page, "Berlin → Lisbon");
  assert.deepEqual(await texts(page, ".fact .value, .fact q"), ["Lisbon", "I moved to Lisbon."]);

  await page.getByLabel("As of").fill("2024-06-01");
  await sees(page, "The memory as of Jun 1, 2024");
  assert.deepEqual(await texts(page, ".fact .value"), ["Berlin"]);

  await open(page, "Timeline");
  assert.deepEqual(await texts(page, ".bar.superseded"), ["Berlin"]);
  await open(page, "lives in");
  assert.deepEqual(await texts(page, ".history .inline"), ["Lisboncurrent", "Berlinsuperseded"]);

  store.call("remember", { text: "I live in Porto.", propose: true });
  store.call("remember", { text: "I live in Ghent.", propose: true });
  await open(page, "Review");
  const flag = (/** @type {string} */ town) => page.getByRole("article").filter({ hasText: town });
  const sides = await flag("Porto").locator(".value, q").allTextContents();
  assert.deepEqual(sides, ["Lisbon", "I moved to Lisbon.", "Porto", "I live in Porto."]);
  await flag("Ghent").getByRole("button", { name: "Reject" }).click();
  await flag("Ghent").waitFor({ state: "detached" });
  await press(page, "Accept");
  await sees(page, "Nothing to review");

  await open(page, "Facts");
  await choose(page, "lives in: Porto", "Erase");
  await press(page, "Erase");
  await sees(page, "No facts yet");
  assert.doesNotMatch(JSON.stringify(store.call("history", { quotes: true })), /Porto/);
  await open(page, "Audit");
  await press(page, "Verify the log");
  await sees(page, "The log verifies");
});

test("a fact is edited, disabled, forgotten and brought back, by keyboard", async (t) => {
  const store = scratch(t);
  store.call("remember", { facts: [{ attribute: "editor", value: "Vim" }] });
  const page = await visit(t, browser, (await store.start("ui", "--user", "default")).url);
  await open(page, "Facts");
  const current = () => store.call("facts").results.map((/** @type {Fact} */ fact) => fact.value);
  /** @param {number} down @param {string} outcome */
  const pick = async (down, outcome) => {
    await settled(page);
    await page.getByRole("button", { name: "Actions for" }).focus();
    for (const key of ["Enter", ...Array(down).fill("ArrowDown"), "Enter"]) await page.keyboard.press(key);
    await sees(page, outcome);
  };
  await pick(0, "Edit editor");
  await page.keyboard.type("Helix\n");
  await sees(page, "Vim → Helix");
  await pick(1, "Disabled editor");
  assert.deepEqual(current(), []);
  await pick(1, "Enabled editor");
  await pick(2, "No facts yet");
  await page.getByRole("button", { name: "Undo" }).press("Enter");
  await page.getByRole("link", { name: "Helix" }).waitFor();
  assert.deepEqual(current(), ["Helix"]);
});

test("markup in anything remembered stays text on every page", async (t) => {
  const [store, markup] = [scratch(t), "<script>alert(1)</script><img src=x onerror=alert(2)>"];
  const [user, session] = [`${markup}&user=#`, markup];
  store.call("remember", { user, facts: [{ subject: markup, attribute: markup, value: markup, tags: [markup] }] });
  store.call("remember", { user, propose: true, facts: [{ subject: markup, attribute: markup, value: "<b>" }] });
  store.call("append", { user, session, extract: false, messages: [{ role: "user", content: markup }] });
  store.call("note", { user, text: markup });
  store.call("ingest", { user, name: markup, text: markup });
  const page = await visit(t, browser, (await store.start("ui")).url);
  const staysText = async () => {
    assert.ok((await texts(page, "main"))[0].includes(markup), page.url());
    assert.equal(await page.locator("body script, main img").count(), 0);
  };
  await sees(page, "What the agent knows of");
  for (const name of ["Overview", "Facts", "Timeline", "Review", "Graph", "Notes", "Documents", "Sessions"]) {
    await open(page, name);
    await staysText();
  }
  await page.locator("main").getByRole("link").click();
  await sees(page, "Turns");
  await staysText();
  await enter(page, "Search this session", markup);
  assert.deepEqual(await texts(page, ".match .text"), [markup]);
  await open(page, "Documents");
  await page.locator("main").getByRole("link").click();
  await sees(page, "in force");
  await staysText();
  await open(page, "Prompt");
  await enter(page, "Question", markup);
  await staysText();
  await assert.rejects(
    page.evaluate(() => (document.body.innerHTML = "<b>")),
    /TrustedHTML/,
  );
});

test("a long list comes a page at a time, and a stopped server is not an empty list", async (t) => {
  const store = scratch(t);
  store.call("remember", { facts: Array.from({ length: 60 }, (_, n) => ({ attribute: `dock ${n}`, value: n })) });
  const server = await store.start("ui", "--user", "default");
  const page = await visit(t, browser, server.url);
  await open(page, "Facts");
  const first = await texts(page, ".fact .value");
  await press(page, "Next");
  const second = await texts(page, ".fact .value");
  assert.deepEqual([first.length, second.length, new Set([...first, ...second]).size], [50, 10, 60]);
  await server.stop();
  await press(page, "Previous");
  await sees(page, "The server does not answer");
});

test("the demo fills every page, and each fits a narrow screen", async (t) => {
  const page = await visit(t, browser, (await scratch(t).start("demo", "--ui")).url, 380);
  const fits = async () => {
    assert.deepEqual(await texts(page, ".empty, [role=alert]"), []);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 380, page.url());
  };
  for (const name of ["Overview", "Facts", "Timeline", "Review", "Notes", "Documents", "Audit", "Sessions"]) {
    await open(page, name);
    await fits();
  }
  await open(page, "offsite-planning");
  await page.locator("summary", { hasText: "agenda.md" }).click();
  for (const text of [/Turns 1 to \d/, '"people": 9', "The year in review"]) await sees(page, text);
  await fits();

  await open(page, "Graph");
  await enter(page, "Question", "Where does the maintainer of the ledger service live?");
  assert.deepEqual(await texts(page, ".entity.lit text"), ["ledger service", "Oskar Lind", "Malmö"]);
  await fits();

  await open(page, "Prompt");
  await page.getByLabel("Budget").fill("200");
  await enter(page, "Question", "Where do I live?");
  const [total, ...parts] = (await texts(page, ".total, .usage td:nth-child(2)")).map(Number);
  assert.ok(total > 0 && total <= 200);
  assert.equal(
    parts.reduce((sum, part) => sum + part),
    total,
  );
  assert.notDeepEqual(await texts(page, ".usage .badge"), [], "something is left out");
  assert.match((await texts(page, ".hit:has(.score)"))[0], /lives in: Lisbon.*meaning/);
  await fits();
});

test("a link works once, and only for this host and origin", async (t) => {
  const { url, origin } = await scratch(t).start("ui");
  const [secret, facts] = [url.split("link=")[1], `${origin}/v1/facts`];
  assert.equal(await statusOf(`${origin}/ui/sign-in`, {}, "a guess"), 401);
  assert.equal(await statusOf(`${origin}/ui/sign-in`, { Origin: "http://other.test" }, secret), 403);
  assert.equal(await statusOf(facts, { Authorization: `Bearer ${secret}` }, "{}"), 401);

  const page = await visit(t, browser, url);
  await sees(page, "No spaces yet");
  assert.ok(!page.url().includes(secret));
  await sees(await visit(t, browser, url), "This link is wrong, or has been used");

  const key = { Authorization: `Bearer ${await page.evaluate(() => localStorage.getItem("stillso.key"))}` };
  assert.equal(await statusOf(facts, { ...key, Origin: origin }, "{}"), 200);
  assert.equal(await statusOf(facts, {}, "{}"), 401);
  for (const Origin of ["http://other.test", "null", "http://127.0.0.1"]) {
    assert.equal(await statusOf(facts, { ...key, Origin }, "{}"), 403);
  }
  for (const Host of ["other.test", "localhost.other.test"]) {
    assert.equal(await statusOf(facts, { ...key, Host }, "{}"), 403);
    assert.equal(await statusOf(`${origin}/ui/`, { Host }), 403);
  }
  const policy = (await fetch(origin)).headers.get("Content-Security-Policy") ?? "";
  assert.match(policy, /default-src 'none'; script-src 'self';.*frame-ancestors 'none'/);
});

test("a page of another origin is refused, though its link to the inspector works", async (t) => {
  const { origin } = await scratch(t).start("serve", "--listen", "127.0.0.1:0");
  const other = createServer((_, response) =>
    response.setHeader("Content-Type", "text/html").end(`<a href="${origin}">go</a>`),
  );
  await once(other.listen(0, "127.0.0.1"), "listening");
  const page = await browser.newPage();
  t.after(() => page.close().then(() => other.close()));
  await page.goto(`http://127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (other.address()).port}`);
  const refused = page.waitForResponse(`${origin}/v1/facts`);
  await page.evaluate(
    (url) =>
      fetch(url, { method: "POST", mode: "no-cors" }).then(
        () => {},
        () => {},
      ),
    `${origin}/v1/facts`,
  );
  assert.equal((await refused).status(), 403);
  await open(page, "go", "Sign in");
});

test("under serve, a key sees and does only what it may", async (t) => {
  const [store, tenant] = [scratch(t), "acme"];
  for (const user of ["kit", "ada"])
    store.call("remember", { tenant, user, facts: [{ attribute: "name", value: user }] });
  const reader = store.call("create_access_key", { tenant, role: "reader", user: "kit" });
  const { origin } = await store.start("serve", "--listen", "127.0.0.1:0");
  assert.equal(await statusOf(`${origin}/ui/sign-in`, {}, "a guess"), 404);
  const page = await visit(t, browser, origin);
  await enter(page, "Access key", "wrong");
  await page.getByRole("alert").waitFor();
  await enter(page, "Access key", reader.key);
  await open(page, "Facts");
  assert.deepEqual(await texts(page, ".fact .value, main button"), ["kit"]);

  await page.goto(`${origin}/ui/#/facts?user=ada`);
  await sees(page, "This caller is bound to another user");
  store.call("revoke_access_key", { tenant, id: reader.id });
  await open(page, "Notes", "Sign in");
  assert.equal(await page.evaluate(() => sessionStorage.length), 0);
});
