// Who changed what, and is the record intact?

import { call } from "../api.js";
import { fill, h } from "../dom.js";
import { count, moment } from "../format.js";
import { foundRow } from "../found.js";
import { change } from "../outcome.js";
import { dialog } from "../overlays.js";
import { href } from "../place.js";
import { may } from "../rights.js";
import { badge, banner, button, code, empty, heading, notices, paged, region, table } from "../widgets.js";

/** @type {Record<string, string>} */
const TONES = { flagged: "warn", erased: "bad" };

/** The kinds of item that have words to show. */
const WORDED = ["fact", "message", "note", "document", "chunk"];
/** The operations that nothing takes back. */
const FINAL = ["erase", "merge", "restore", "maintain", "undo_import", "reembed"];
/** Each item is a request of its own, so few are looked up at a time. */
const LOOKED_UP = 10;

/** @param {Place} place */
export function audit({ scope, caller }) {
  /** @param {AuditEvent} event @returns {Child} */
  const undo = ({ seq, op, items }) => {
    const facts = items.filter(({ kind }) => kind === "fact");
    const possible = facts.length > 0 && facts.every(({ state }) => state !== "erased") && !FINAL.includes(op);
    const element = button("Undo", () => change("undo", scope, { event: seq }, () => list.restart()), "plain faint");
    element.ariaLabel = `Undo event ${seq}`;
    return possible && may(caller, scope, "undo") && element;
  };
  /** @param {AuditEvent} event */
  const row = (event) => [
    h("span", "muted", String(event.seq)),
    h("span", "inline", code(event.op), undo(event)),
    h("span", "inline", changes(scope, event)),
    event.actor ?? h("span", "muted", "erased"),
    h("span", "muted", moment(event.at)),
  ];
  /** @type {List} */
  const list = paged(
    (page) => call("audit", { ...scope, ...page }),
    (results) => table(["Event", "Operation", "Items", "Actor", "#When"], results.map(row)),
    () => empty("audit", "No events yet", "Every change to this space will be listed here."),
  );
  const verdict = h("div", "problem");
  const verifying = button("Verify the log", () => fill(verdict, region(() => verify(scope)).element), "primary");
  return [
    heading("Audit", "Every change is a signed event. The log holds no remembered text.", verifying),
    verdict,
    list.element,
  ];
}

/** One badge for each kind and state. It leads to its item, or lists its items. @param {Scope} scope @param {AuditEvent} event */
function changes(scope, { seq, items }) {
  /** @type {Map<string, AuditItem[]>} */
  const groups = new Map();
  for (const item of items.filter(({ kind }) => kind !== "actor")) {
    const words = ["active", "source"].includes(item.state) ? item.kind : `${item.state} ${item.kind}`;
    if (!groups.get(words)?.push(item)) groups.set(words, [item]);
  }
  return [...groups].map(([name, group]) => {
    const [{ id, kind, state }] = group;
    const words = group.length > 1 ? `${group.length.toLocaleString()} × ${name}` : name;
    const tone = TONES[state] ?? (kind === "fact" && state === "active" ? "good" : "");
    if (!WORDED.includes(kind) || state === "erased") return badge(words, tone);
    const look = `badge linked ${tone}`;
    if (group.length === 1) return h("a", { class: look, href: href(scope, "item", { id }) }, words);
    const click = () => dialog(`Event ${seq}: ${words}`, lookUp(scope, group)).classList.add("wide");
    return h("button", { class: look, click }, words);
  });
}

/** @param {Scope} scope @param {AuditItem[]} items */
function lookUp(scope, items) {
  /** @param {{cursor?: string}} page */
  const ask = async ({ cursor = "0" }) => {
    const end = Number(cursor) + LOOKED_UP;
    const results = await Promise.all(items.slice(Number(cursor), end).map(({ id }) => call("item", { ...scope, id })));
    return { results, cursor: end < items.length ? String(end) : undefined };
  };
  /** @param {Found} found */
  const row = (found) => foundRow(scope, found);
  return paged(
    ask,
    (results) => h("ul", "card rows", results.map(row)),
    () => null,
  ).element;
}

/** @param {Scope} scope */
async function verify(scope) {
  const reply = await call("verify", scope);
  const checked = `${count(reply.events, "event")} and ${count(reply.items, "item")} were checked, in ${count(reply.spaces, "space")}.`;
  const problems = reply.problems.map(({ item, message }) => h("p", {}, item && [code(item), " "], message));
  const title = h("strong", {}, reply.ok ? "The log verifies" : "The log does not verify");
  return [banner(reply.ok ? "good" : "bad", [title, h("p", {}, checked), problems]), notices(reply)];
}
