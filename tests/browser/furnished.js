// One store with a long history in it: a person, 3,000 facts about crates, sessions, documents, staff's items and a team.

import assert from "node:assert/strict";
import { scratch } from "./running.js";

export const USER = "noor";
export const CRATES = 3000;
/** A name that breaks a filter unless it is quoted. */
export const ODD_SESSION = "o'brien' OR 'a' = 'a";

/** @param {number} days */
export const ago = (days) => new Date(Date.now() - days * 86_400_000).toISOString();

/** @param {Parameters<typeof scratch>[0]} suite */
export async function furnish(suite) {
  const { url, origin } = await scratch(suite).start("ui");
  const signedIn = await fetch(`${origin}/ui/sign-in`, { method: "POST", body: url.split("link=")[1] });
  /** @type {string} */
  const owner = (await signedIn.json()).key;

  /** The reply to an operation that must succeed, as the owner. @param {string} op @param {object} request */
  async function call(op, request = {}) {
    const [headers, body] = [{ Authorization: `Bearer ${owner}` }, JSON.stringify({ user: USER, ...request })];
    const reply = await (await fetch(`${origin}/v1/${op}`, { method: "POST", headers, body })).json();
    assert.equal(reply.error, undefined);
    return reply;
  }

  await introduce(call);
  await reply(call);
  await talkAtLength(call);
  await others(call);
  const crates = Array.from({ length: CRATES }, (_, n) => ({ subject: `crate ${n}`, attribute: "dock", value: n }));
  await call("remember", { facts: crates, at: ago(200) });

  /** @param {object} rights @returns {Promise<string>} */
  const keyFor = async (rights) => (await call("create_access_key", { groups: ["web"], ...rights })).key;
  const keys = { owner, reader: await keyFor({ role: "reader" }), member: await keyFor({ role: "writer" }) };
  return { origin, call, keys: { ...keys, staffReader: await keyFor({ role: "reader", user: undefined }) } };
}

/** @typedef {(op: string, request?: object) => Promise<any>} Call */

/** @param {Call} call */
async function introduce(call) {
  const turns = [
    "My name is Noor Haddad.",
    "I live in Berlin.",
    "Always answer in British English.",
    "I'm allergic to peanuts.",
    "I love jazz. I hate cilantro.",
    "I'm building a birdwatching app.",
    "I need to renew my passport.",
  ];
  const messages = turns.map((content) => ({ role: "user", content, at: ago(400) }));
  await call("append", { session: "hello", messages });
  const editors = { Vim: 300, "Sublime Text": 3, "Visual Studio Code Insiders": 2, "Helix with the Nord theme": 1 };
  for (const [value, days] of Object.entries(editors)) {
    await call("remember", { facts: [{ attribute: "editor", value }], at: ago(days) });
  }
}

/** A reply, of whose sources one is then replaced, one superseded and one erased. @param {Call} call */
async function reply(call) {
  const policy = { name: "refunds.md", user: undefined, shared: true };
  await call("ingest", { ...policy, text: "# Refunds\n\nRefunds take 30 days." });
  const { note } = await call("note", { text: "Her last refund went to a closed account." });
  const content = "How long does a refund take where I live?";
  const { used } = await call("context", { query: content, budget: 2000 });
  const messages = [
    { role: "user", content },
    { role: "assistant", content: "In Berlin, a refund takes 30 days.", used },
    { role: "assistant", content: "Offer her a voucher if she presses.", internal: true },
  ];
  await call("append", { session: "refund", messages });
  await call("ingest", { ...policy, text: "# Refunds\n\nRefunds take 14 days." });
  await call("append", { session: "moving", messages: [{ role: "user", content: "I moved to Lisbon." }] });
  await call("erase", { id: note.id });
}

/** @param {Call} call */
async function talkAtLength(call) {
  const messages = Array.from({ length: 130 }, (_, n) => ({
    role: n % 2 ? "assistant" : "user",
    content: n === 90 ? "The boiler makes a funny noise. I drive a Saab." : `Stocktaking, step ${n}.`,
    at: ago(30),
  }));
  await call("append", { session: "stocktaking", messages, extract: false });
  const odd = [{ role: "user", content: "Who services the boiler?" }];
  await call("append", { session: ODD_SESSION, messages: odd, extract: false });
}

/** @param {Call} call */
async function others(call) {
  await call("remember", { internal: true, facts: [{ attribute: "churn risk", value: "high" }] });
  const fact = { subject: "storefront", attribute: "package manager", value: "pnpm" };
  const { changes } = await call("remember", { user: "oskar.lind", facts: [fact] });
  await call("share", { user: "oskar.lind", team: "web", id: changes[0].fact.id });
}
