// How does a turn read? Its words, the facts that were drawn from them, and for a reply what it had been told.

import { call } from "./api.js";
import { h } from "./dom.js";
import { foundRow } from "./found.js";
import { asText, count, moment, said } from "./format.js";
import { dialog } from "./overlays.js";
import { homeOf, href } from "./place.js";
import { rememberFrom } from "./remember.js";
import { may } from "./rights.js";
import { badge, button, notices, region } from "./widgets.js";

/** What has changed since a reply comes first: it is the likeliest cause of a wrong one. */
const FATES = ["outdated", "erased", "hidden", "current"];

/** @param {Place} place @param {Message} message @param {Done} done */
export function turn(place, message, done) {
  const { scope, caller, params } = place;
  const { role, internal, facts = [], used = [] } = message;
  const speaker = h("b", {}, role, Boolean(message.name) && ` · ${asText(message.name)}`);
  const calls = Boolean(message.tool_calls) && h("pre", "well", asText(message.tool_calls, 2));
  const text = h(role === "tool" ? "pre" : "p", { class: "text", dir: "auto" }, said(message));
  const who = h("span", "inline", speaker, internal && badge("internal", "warn"));
  const home = homeOf(place, { shared: scope.shared, team: scope.team, internal });
  const missed = role === "user" && said(message).trim() && may(caller, home, "remember");
  const below = [
    facts.map((fact) => drawn(scope, fact)),
    used.length > 0 && button("Why did it say that?", () => why(scope, message), "plain"),
    missed && button("Remember from this", () => rememberFrom(home, message, done), "plain faint"),
  ];
  return h(
    "li",
    { class: `turn ${role === "user" ? "own" : ""}`, "aria-current": message.item === params.turn && "true" },
    h("div", "spread", who, h("small", {}, moment(message.at))),
    text,
    calls,
    h("div", "inline below", below),
  );
}

/** @param {Scope} scope @param {Fact} fact */
function drawn(scope, { id, text, status, ending }) {
  const tone = { active: "good", flagged: "warn", scheduled: "info" }[String(status)] ?? "";
  const since = status !== "active" && ` · ${ending === "void" ? "never true" : status}`;
  return h("a", { class: `badge drawn ${tone}`, href: href(scope, "slot", { id }) }, text, since);
}

/** @param {Scope} scope @param {Message} message */
function why(scope, message) {
  const told = region(async () => {
    const reply = await call("why", { ...scope, id: message.item });
    const results = reply.results.toSorted((a, b) => FATES.indexOf(a.fate) - FATES.indexOf(b.fate));
    const since = ["outdated", "erased"].map((fate) => {
      const total = results.filter((found) => found.fate === fate).length;
      return total > 0 && ` ${total.toLocaleString()} ${total === 1 ? "is" : "are"} now ${fate}.`;
    });
    const rows = results.map((found) => foundRow(scope, found));
    return [
      h("p", {}, `On ${moment(reply.at)} it was told ${count(results.length, "remembered item")}.`, since),
      notices(reply),
      h("ul", "card rows", rows),
    ];
  });
  const quoted = h("p", { class: "well text clamp", dir: "auto" }, said(message));
  dialog("Why did it say that?", [quoted, told.element]).classList.add("wide");
}
