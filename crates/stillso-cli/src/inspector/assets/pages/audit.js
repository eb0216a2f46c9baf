// Who changed what, and is the record intact?

import { call } from "../api.js";
import { fill, h } from "../dom.js";
import { count, moment } from "../format.js";
import { href } from "../place.js";
import { badge, banner, button, code, empty, heading, notices, paged, region, table } from "../widgets.js";

/** @type {Record<string, string>} */
const TONES = { flagged: "warn", erased: "bad" };

/** @param {Place} place */
export function audit({ scope }) {
  /** @param {AuditEvent} event */
  const row = ({ seq, at, op, actor, items }) => [
    h("span", "muted", String(seq)),
    code(op),
    h("span", "inline", changes(scope, items)),
    actor ?? h("span", "muted", "erased"),
    h("span", "muted", moment(at)),
  ];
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

/** One badge for each kind and state. A lone fact leads to its history. @param {Scope} scope @param {AuditItem[]} items */
function changes(scope, items) {
  /** @type {Map<string, AuditItem & {total: number}>} */
  const groups = new Map();
  for (const item of items.filter(({ kind }) => kind !== "actor")) {
    const key = `${item.kind} ${item.state}`;
    groups.set(key, { ...item, total: (groups.get(key)?.total ?? 0) + 1 });
  }
  return [...groups.values()].map(({ id, kind, state, total }) => {
    const words = `${total > 1 ? `${total.toLocaleString()} × ` : ""}${["active", "source"].includes(state) ? "" : `${state} `}${kind}`;
    const tone = TONES[state] ?? (kind === "fact" && state === "active" ? "good" : "");
    if (kind !== "fact" || total > 1 || state === "erased") return badge(words, tone);
    return h("a", { class: `badge ${tone}`, href: href(scope, "slot", { id }) }, words);
  });
}

/** @param {Scope} scope */
async function verify(scope) {
  const reply = await call("verify", scope);
  const checked = `${count(reply.events, "event")} and ${count(reply.items, "item")} were checked, in ${count(reply.spaces, "space")}.`;
  const problems = reply.problems.map(({ item, message }) => h("p", {}, item && [code(item), " "], message));
  const title = h("strong", {}, reply.ok ? "The log verifies" : "The log does not verify");
  return [banner(reply.ok ? "good" : "bad", [title, h("p", {}, checked), problems]), notices(reply)];
}
