// How a person reads, traces and corrects a memory of 3,000 facts. The store is filled once, so each test changes
// only facts of its own, or puts back what it changed.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { CRATES, ODD_SESSION, USER, ago, furnish } from "./furnished.js";
import { launch, visit } from "./running.js";
import { choose, enter, open, press, sees, settled, texts } from "./using.js";

/** @typedef {import("playwright-core").Page} Tab */

const browser = await launch();
after(() => browser.close());
const { origin, call, keys } = await furnish({ after });

/** Signs in on a page. @param {import("node:test").TestContext} t @param {keyof typeof keys} who @param {string} address */
async function as(t, who, address) {
  const page = await visit(t, browser, `${origin}/ui/#/${address}`);
  await enter(page, "Access key", keys[who]);
  await page.locator(".sidebar").waitFor();
  await settled(page);
  return page;
}

/** @param {string} page @param {Record<string, string>} [params] */
const at = (page, params) => `${page}?${new URLSearchParams({ user: USER, ...params })}`;

/** The current facts that meet a condition. @param {string} filter @param {object} [more] @returns {Promise<string[]>} */
async function stored(filter, more) {
  const { results } = await call("facts", { filter, limit: CRATES * 2, ...more });
  return results.map((/** @type {Fact} */ fact) => fact.text);
}

/** Takes back the write that the toast tells of. @param {Tab} page */
async function undo(page) {
  await press(page, "Undo");
  await page.locator(".toast:not(:has(.button))").waitFor();
  await settled(page);
}

/** @param {Tab} page @param {string} choice */
async function tidy(page, choice) {
  await press(page, "Tidy up");
  await page.getByRole("menuitem", { name: choice }).click();
}

/** @param {Tab} page @param {string} title */
const part = (page, title) => texts(page, `[aria-label="${title}"] .value`);

for (const who of /** @type {const} */ (["owner", "reader"])) {
  test(`${who}: the overview reads by category, and a fact's turn is one click away`, async (t) => {
    const page = await as(t, who, at(""));
    assert.ok((await part(page, "Who they are")).includes("Noor Haddad"));
    assert.deepEqual(await part(page, "Rules"), ["Always answer in British English"]);
    assert.deepEqual(await part(page, "Constraints"), ["peanuts"]);
    assert.ok((await part(page, "Tastes")).includes("jazz"));
    assert.deepEqual(await part(page, "Open tasks"), ["I need to renew my passport"]);
    assert.ok((await part(page, "Projects")).includes("birdwatching app"));
    await page.getByRole("region", { name: "People and things" }).getByRole("link", { name: "See all" }).click();
    await page.getByRole("heading", { name: "Facts" }).waitFor();
    await enter(page, "Search", "crate 1234");
    assert.deepEqual(await texts(page, ".fact .value"), ["1234"]);

    await open(page, "Overview");
    await open(page, "Source of likes: jazz", "hello");
    assert.deepEqual(await texts(page, ".turn[aria-current] :is(.text, .drawn)"), [
      "I love jazz. I hate cilantro.",
      "likes: jazz",
      "dislikes: cilantro",
    ]);
    await page.goBack();
    await sees(page, "What the agent knows of noor");
  });

  test(`${who}: a search across sessions, or within one, opens the turn`, async (t) => {
    const page = await as(t, who, at("sessions"));
    await enter(page, "Search all sessions", "boiler");
    assert.deepEqual((await texts(page, ".match b")).sort(), [`${ODD_SESSION} · User`, "stocktaking · User"]);
    await open(page, "The boiler makes", "stocktaking");
    const turn = page.locator(".turn[aria-current]");
    assert.match(await turn.innerText(), /The boiler makes/);
    await page.waitForFunction(() => {
      const { top = -1, bottom = 0 } = document.querySelector(".turn[aria-current]")?.getBoundingClientRect() ?? {};
      return top >= 0 && bottom <= innerHeight;
    });
    await press(page, "Earlier turns");
    await sees(page, "step 40.");
    await press(page, "Next");
    await sees(page, "step 129.");

    await open(page, "Sessions");
    await open(page, ODD_SESSION);
    await enter(page, "Search this session", "boiler");
    assert.deepEqual(await texts(page, ".match .text"), ["Who services the boiler?"]);
  });

  test(`${who}: a reply shows what it was told, as it stood then`, async (t) => {
    const page = await as(t, who, at("session", { id: "refund" }));
    assert.deepEqual(await texts(page, ".turn .badge.warn"), who === "owner" ? ["internal"] : []);
    await press(page, "Why did it say that?");
    await sees(page, "2 are now outdated. 1 is now erased.");
    const outdated = (await texts(page, "dialog .outdated .text")).sort();
    assert.deepEqual(outdated, ["# Refunds\n\nRefunds take 30 days.", "lives in: Berlin"]);
    assert.match((await texts(page, "dialog .erased"))[0], /its words are gone/);
    assert.doesNotMatch(await page.locator("dialog").innerText(), /closed account/);

    await open(page, "Open this version", "refunds.md");
    await sees(page, "A later version has replaced this one");
    assert.match((await texts(page, "main pre"))[0], /30 days/);
    assert.deepEqual(await texts(page, ".versions .badge"), ["in force", "superseded"]);
    await page.getByRole("link", { name: "in force" }).click();
    await sees(page, "Refunds take 14 days");
    await open(page, "Documents");
    assert.deepEqual(await texts(page, ".item .name"), ["refunds.md"]);
    await page.getByLabel("Also versions").check();
    assert.deepEqual(await texts(page, ".item .name"), ["refunds.md", "refunds.md"]);
  });

  test(`${who}: the timeline is searched and zoomed, and cuts no value short`, async (t) => {
    const page = await as(t, who, at("timeline"));
    await enter(page, "Search", "editor");
    const editors = ["Helix with the Nord theme", "Sublime Text", "Vim", "Visual Studio Code Insiders"];
    assert.deepEqual((await texts(page, ".bar")).sort(), editors);
    const cut = await page.locator(".bar bdi").evaluateAll((labels) => {
      const edge = document.querySelector(".chart")?.getBoundingClientRect().right ?? 0;
      const isCut = (/** @type {Element} */ it) =>
        it.scrollWidth > it.clientWidth || it.scrollHeight > it.clientHeight || it.getBoundingClientRect().right > edge;
      return labels.filter(isCut).map((label) => label.textContent);
    });
    assert.deepEqual(cut, []);
    assert.deepEqual((await texts(page, ".bar.brief")).sort(), ["Sublime Text", "Visual Studio Code Insiders"]);
    for (let step = 0; step < 4; step++) await press(page, "Zoom in");
    assert.ok((await texts(page, ".bar:not(.brief)")).includes("Sublime Text"), "its bar now has room for its words");
    for (let step = 0; step < 3; step++) await press(page, "Earlier");
    assert.deepEqual(await texts(page, ".bar"), ["Vim"]);
    await page.getByLabel("Only what changed").check();
    await sees(page, "Nothing matches");
    await press(page, "All time");
    assert.equal((await texts(page, ".bar")).length, editors.length);
  });

  test(`${who}: the prompt lists what it left out, and an event leads to its items`, async (t) => {
    const page = await as(t, who, at("prompt", { q: "Where do I live?", budget: "250" }));
    const [first] = await texts(page, ".left-out a");
    assert.ok(!(await texts(page, ".turn pre")).join().includes(first));
    await page.locator(".left-out a").first().click();
    assert.ok(first.includes(await page.locator(".history .active .value").first().innerText()));

    await open(page, "Audit");
    await page.getByRole("button", { name: "3,000 × fact" }).last().click();
    assert.equal((await texts(page, "dialog .text"))[0], "crate 0 · dock: 0");
    await page.locator("dialog").getByRole("button", { name: "Next" }).click();
    assert.equal((await texts(page, "dialog .text"))[0], "crate 10 · dock: 10");
    await open(page, "History", "crate 10 · dock");
    await open(page, "Audit");
    await page.getByRole("link", { name: "note", exact: true }).last().click();
    await sees(page, "It has been erased");
  });
}

test("no page offers a reader an action, or fails for them", async (t) => {
  const { results } = await call("facts", { filter: "value = 'jazz'" });
  await call("remember", { facts: [{ attribute: "lives in", value: "Ghent" }], propose: true });
  const lists = ["overview", "facts", "timeline", "review", "graph", "sessions", "notes", "documents", "audit"];
  const addresses = [
    ...lists.map((name) => at(name)),
    at("slot", { id: results[0].id }),
    at("session", { id: "refund" }),
    at("document", { name: "refunds.md" }),
    at("prompt", { q: "jazz" }),
    ...[...lists, "prompt"].flatMap((name) => [`${name}?team=web&q=pnpm`, `${name}?shared=yes&q=refund`]),
    "spaces",
  ];
  const reads = /^(Previous|Next|Trace|Build|Verify the log|Why did it.*|Earlier|Later|Zoom.*|All time|[\d,]+ × .*)$/;
  for (const who of /** @type {const} */ (["reader", "staffReader"])) {
    const page = await as(t, who, "spaces");
    for (const address of addresses) {
      await page.locator("main").evaluate((main) => main.remove());
      await page.goto(`${origin}/ui/#/${address}`);
      assert.deepEqual(await texts(page, "[role=alert], .pick, .teller"), [], address);
      const buttons = await page
        .locator("main button")
        .evaluateAll((all) => all.map((it) => it.ariaLabel ?? it.textContent));
      assert.deepEqual(
        buttons.filter((name) => !reads.test(name ?? "")),
        [],
        address,
      );
    }
  }
  const [flag] = (await call("pending")).results;
  await call("resolve", { id: flag.id, accept: false });
});

test("every part of a fact is edited, and the edit is undone", async (t) => {
  await call("remember", { facts: [{ attribute: "kayak", value: "Seabird" }] });
  const page = await as(t, "owner", at("facts", { q: "Seabird" }));
  await choose(page, "kayak: Seabird", "Edit");
  const form = page.locator("dialog");
  const fields = { Subject: "Ines", Attribute: "canoe", Scope: "summer", Value: "Seabird II" };
  for (const [name, value] of Object.entries(fields)) await form.getByLabel(name, { exact: true }).fill(value);
  await form.getByLabel("Category").selectOption("Tastes");
  await form.getByLabel("Negated").check();
  await press(page, "Save");
  await sees(page, "Added");
  assert.deepEqual(await stored("value LIKE 'Seabird%' AND category = 'preference'"), [
    "Ines · canoe (summer): not Seabird II",
  ]);
  await undo(page);
  assert.deepEqual(await stored("value LIKE 'Seabird%'"), ["kayak: Seabird"]);
});

test("what was never true gives way to what it replaced, and the log can undo that", async (t) => {
  await call("remember", { facts: [{ attribute: "bicycle", value: "Brompton" }], at: ago(9) });
  await call("remember", { facts: [{ attribute: "bicycle", value: "Penny-farthing" }] });
  const page = await as(t, "owner", at("facts", { q: "bicycle" }));
  await choose(page, "bicycle: Penny-farthing", "Edit");
  await press(page, "This was never true");
  await sees(page, "Came back bicycle: Brompton");
  assert.deepEqual(await texts(page, ".fact .value"), ["Brompton"]);
  await open(page, "Audit");
  await page.getByRole("button", { name: "Undo event" }).first().click();
  await sees(page, "Came back bicycle: Penny-farthing");
  assert.deepEqual(await stored("attribute = 'bicycle'"), ["bicycle: Penny-farthing"]);
});

test("two names are joined and parted, and a merge warns before it is made", async (t) => {
  await call("remember", { facts: [{ subject: "Bob O'Neil", attribute: "boat", value: "Tern" }] });
  await call("remember", { user: "visitor-7", facts: [{ attribute: "locker", value: "B12" }] });
  const page = await as(t, "owner", at("facts", { q: "Tern" }));
  await tidy(page, "Join two names");
  await page.getByLabel("This name").fill("bob o'neil");
  await enter(page, "Means the same as", "Robert");
  assert.deepEqual(await texts(page, ".sample p"), ["Bob O'Neil · boat: Tern"]);
  await press(page, "Join");
  await sees(page, "Added Robert · boat: Tern");
  await undo(page);
  assert.deepEqual(await stored("value = 'Tern'"), ["Bob O'Neil · boat: Tern"]);

  await tidy(page, "Merge another user");
  await enter(page, "User", "nobody");
  await sees(page, "there is nothing to merge");
  await press(page, "Close");
  await tidy(page, "Merge another user");
  await enter(page, "User", "visitor-7");
  for (const words of ["A merge cannot be undone", "Added locker: B12"]) await sees(page, words);
  assert.deepEqual(await stored("value = 'B12'"), []);
  await press(page, "Merge for good");
  await sees(page, "Merged “visitor-7”");
  assert.deepEqual(await texts(page, ".toast .button"), []);
  assert.deepEqual(await stored("value = 'B12'"), ["locker: B12"]);
  assert.deepEqual(await stored("true", { user: "visitor-7" }), []);
});

test("all that match are forgotten together, beyond the page, and come back together", async (t) => {
  const page = await as(t, "owner", at("facts"));
  await enter(page, "Filter", "attribute = 'dock' AND value >= 1900 OR attribute = 'churn risk'");
  await page.getByLabel("Select this page").check();
  await sees(page, "50 selected");
  await press(page, "Select all that match");
  await sees(page, "1,101 selected");
  await press(page, "Next");
  await settled(page);
  await page.getByLabel("Select crate 2920 ").uncheck();
  await press(page, "Forget");
  const left = async () => (await stored("attribute IN ('dock', 'churn risk')")).length;
  await sees(page, "and 1,050 more");
  assert.equal(await left(), CRATES + 1);
  await press(page, "Forget 1,100 facts");
  await sees(page, "Forgot 1,100 facts");
  assert.equal(await left(), 1901);
  assert.deepEqual(await stored("attribute = 'dock' AND value >= 1900"), ["crate 2920 · dock: 2920"]);
  await undo(page);
  assert.equal(await left(), CRATES + 1);
});

test("an erasure takes the selected facts, and nothing else that has their words", async (t) => {
  const odd = "100%_o'k\\";
  const pallets = Array.from({ length: 60 }, (_, n) => ({ attribute: `pallet ${n}`, value: `${odd}${n}` }));
  await call("remember", { facts: [...pallets, { attribute: "decoy", value: "100 percent o'k\\" }] });
  await call("remember", { agent: "packer", facts: [{ attribute: "label", value: odd }] });
  await call("remember", {
    user: undefined,
    shared: true,
    facts: [{ subject: "depot", attribute: "sign", value: odd }],
  });
  const page = await as(t, "owner", at("facts"));
  await enter(page, "Search", odd);
  await press(page, "Select all that match");
  await sees(page, "60 selected");
  await press(page, "Erase");
  await sees(page, "This cannot be undone");
  await press(page, "Erase 60 facts");
  await sees(page, "Erased 60 items");
  assert.deepEqual(await texts(page, ".fact .slot"), ["depot · sign"]);
  assert.deepEqual((await call("history", { filter: "attribute LIKE 'pallet%'" })).results, []);
  assert.equal((await stored("attribute = 'decoy'")).length, 1);
  assert.equal((await stored("attribute = 'label'", { agent: "packer" })).length, 1);
});

test("a missed sentence is remembered from its turn, as of when it was said", async (t) => {
  const page = await as(t, "owner", at("session", { id: "stocktaking", at: "90" }));
  const remember = () => page.locator(".turn", { hasText: "boiler" }).getByRole("button", { name: "Remember" }).click();
  await remember();
  await page.getByLabel("Sentence").selectOption("I drive a Saab.");
  await press(page, "Remember");
  await sees(page, "Added drives: Saab");
  assert.deepEqual(await stored(`value = 'Saab' AND valid_from < '${ago(29)}'`), ["drives: Saab"]);

  await remember();
  await press(page, "Remember");
  await sees(page, "No fact could be read");
  await enter(page, "Attribute", "to mend");
  await sees(page, "Added to mend: The boiler makes a funny noise.");
});

test("a rereading is previewed, made and undone", async (t) => {
  const misread = new URL("../../crates/stillso/tests/fixtures/format-1/misread.json", import.meta.url);
  await call("restore", { user: undefined, page: JSON.parse(readFileSync(misread, "utf8")) });
  const home = () => stored("attribute = 'lives in'", { user: "default" });
  const page = await as(t, "owner", "overview?user=default");
  await tidy(page, "Read old turns again");
  for (const words of ["Never true lives in: Madrid", "Came back lives in: Tartu"]) await sees(page, words);
  assert.deepEqual(await home(), ["lives in: Madrid"]);
  await page.getByRole("button", { name: /^Make \d+ changes/ }).click();
  await page.locator(".toast").waitFor();
  assert.deepEqual(await home(), ["lives in: Tartu"]);
  await undo(page);
  assert.deepEqual(await home(), ["lives in: Madrid"]);

  await page.goto(`${origin}/ui/#/${at("sessions")}`);
  await open(page, "Facts");
  await tidy(page, "Read old turns again");
  await sees(page, "would change nothing");
});

test("a space is found by part of its name, and internal and team spaces are marked and open", async (t) => {
  const page = await as(t, "owner", "");
  await enter(page, "Find", "KAR.L");
  assert.deepEqual(await texts(page, "td .name"), ["oskar.lind"]);
  await enter(page, "Find", USER);
  await page.getByRole("row", { name: "internal" }).getByRole("link").click();
  await sees(page, "What staff keep");
  assert.deepEqual(await texts(page, ".known .value, .known .badge, .switcher small"), [
    "Internal",
    "high",
    "internal",
  ]);
  await open(page, "Facts");
  await choose(page, "churn risk: high", "Forget");
  await sees(page, "No facts yet");
  await undo(page);
  assert.deepEqual(await texts(page, ".fact .value"), ["high"]);

  await page.locator(".switcher").click();
  await page.getByRole("row", { name: "web team" }).getByRole("link").click();
  await sees(page, "What the members of the team web");
  assert.deepEqual(await texts(page, ".known .value, .known .badge, .teller"), ["pnpm", "team web"]);
});

test("a member is offered only what a member may do, and nothing internal", async (t) => {
  const page = await as(t, "member", at("facts", { filter: "team = 'web' OR attribute = 'churn risk'" }));
  assert.deepEqual(await texts(page, ".fact .value"), ["pnpm"]);
  await press(page, "Tidy up");
  assert.deepEqual(await texts(page, "[role=menuitem] span"), ["Join two names", "Read old turns again"]);
  await page.keyboard.press("Escape");
  await page.getByRole("button", { name: "Actions for" }).click();
  assert.deepEqual(await texts(page, "[role=menuitem] span"), ["Edit", "Forget", "This was never true", "Undo"]);
  await page.keyboard.press("Escape");
  await page.locator(".switcher").click();
  await open(page, "web", "Overview");
  assert.deepEqual(await texts(page, ".known .value"), ["pnpm"]);
});
