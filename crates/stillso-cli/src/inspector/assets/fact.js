// How does a fact read?

import { h } from "./dom.js";
import { asText, day } from "./format.js";
import { href } from "./place.js";
import { badge, labels } from "./widgets.js";

/** What each category is called in the pages. */
export const CATEGORIES = {
  profile: "Profile",
  instruction: "Rules",
  constraint: "Constraints",
  preference: "Tastes",
  project: "Projects",
  todo: "Open tasks",
  event: "Events",
};

/** @type {Record<string, string>} */
const ORIGINS = {
  stated: "Stated by",
  extracted: "Read from text sent by",
  agent: "Written by the agent",
  imported: "Imported by",
};

/** It has no slot of its own, and its value is the speaker's words. @param {Fact} fact */
export const isStatement = ({ attribute, category }) => attribute === category;

/** @param {Fact} fact */
export function slotName({ subject, attribute, scope }) {
  return `${subject === "user" ? "" : `${subject} · `}${attribute}${scope ? ` (${scope})` : ""}`;
}

/** @param {Fact} fact */
export function valueOf({ value, negated, key }) {
  return `${negated ? "not " : ""}${value === null && !key ? "?" : asText(value)}`;
}

/** When it stopped, or will stop, being true. @param {Fact} fact */
export function endOf({ valid_to, expires_at }) {
  return valid_to && expires_at && Date.parse(expires_at) < Date.parse(valid_to)
    ? expires_at
    : (valid_to ?? expires_at);
}

/** Whether it was ever held to be true. @param {Fact} fact */
export const held = (fact) => fact.status !== "flagged" && fact.ending !== "void";

/** @param {Fact} fact */
export function period(fact) {
  const [from, to] = [day(fact.valid_from), endOf(fact)];
  if (fact.status === "flagged") return `proposed ${from}`;
  if (!held(fact)) return `recorded ${day(fact.recorded_at)}`;
  if (!to) return `${fact.status === "scheduled" ? "from" : "since"} ${from}`;
  return day(to) === from ? from : `${from} – ${day(to)}`;
}

/** @param {Fact} fact */
export function badges(fact) {
  const tone = { flagged: "warn", scheduled: "info" }[String(fact.status)];
  return [
    fact.status !== "active" && badge(fact.ending === "void" ? "never true" : fact.status, tone),
    fact.disabled && badge("disabled"),
    fact.critical && badge("critical", "bad"),
    labels(fact),
  ];
}

/** @param {Fact} fact */
export const quote = (fact) => fact.quote && h("q", { dir: "auto" }, fact.quote);

/** @param {Fact} fact */
export const source = (fact) => `${ORIGINS[fact.origin] ?? fact.origin} ${fact.actor}`;

/** Its quote, which leads to the turn. @param {Scope} scope @param {Fact} fact */
export function sourceLink(scope, fact) {
  if (!fact.source) return quote(fact);
  const to = href(scope, "item", { id: fact.source });
  return h("a", { class: "source", href: to, title: "Where it was said" }, quote(fact) || "Source");
}
