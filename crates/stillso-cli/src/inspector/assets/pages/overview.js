// What does the agent know of this person? The current facts by category, each a click away from its turn.

import { factMenu } from "../actions.js";
import { call } from "../api.js";
import { h } from "../dom.js";
import { CATEGORIES, badges, isStatement, slotName, valueOf } from "../fact.js";
import { allOf, is, within } from "../filter.js";
import { icon } from "../icons.js";
import { href, spaceName } from "../place.js";
import { teller } from "../remember.js";
import { may } from "../rights.js";
import { tidyMenu } from "../tidy.js";
import { empty, heading, notices, region } from "../widgets.js";

/** The most facts in a part. The rest are a click away. */
const SHOWN = 10;

/** @typedef {{title: string, category?: string, filter?: string, oldest?: boolean}} Part */

/** @param {keyof typeof CATEGORIES} category @returns {Part} */
const whole = (category) => ({ title: CATEGORIES[category], category });

/** Who somebody is tends to be said first, so that part starts from the oldest. @type {Part[]} */
const PARTS = [
  { title: "Who they are", category: "profile", filter: "subject = 'user'", oldest: true },
  whole("instruction"),
  whole("constraint"),
  { ...whole("preference"), filter: "subject = 'user'" },
  { ...whole("project"), filter: "subject = 'user'" },
  whole("todo"),
  whole("event"),
  { title: "People and things", filter: "subject != 'user' AND category IN ('profile', 'preference', 'project')" },
];

/** @param {Place} place */
export function overview(place) {
  const { scope, caller } = place;
  const done = () => parts.refresh();
  /** @type {{element: HTMLElement, refresh: Done}} */
  const parts = region(async () => {
    const replies = await Promise.all(PARTS.map((part) => ask(scope, part)));
    const cards = replies.map((reply, n) => reply.results.length > 0 && card(place, PARTS[n], reply, done));
    const none = empty("overview", "Nothing is known yet", "Facts appear here as the agent learns them.");
    return [notices(replies[0]), cards.some(Boolean) ? h("div", "parts", cards) : none];
  });
  const lead = scope.internal
    ? `What staff keep beside the memory of ${spaceName(scope)}. No key for one user reads it.`
    : scope.team
      ? `What the members of the team ${scope.team} have shared.`
      : scope.shared
        ? "What every user's agent is told."
        : `What the agent knows of ${scope.user}.`;
  const telling = may(caller, scope, "remember") && teller(scope, done);
  return [heading("Overview", lead, tidyMenu(place, done)), telling, parts.element];
}

/** @param {Scope} scope @param {Part} part */
function ask(scope, { category, filter, oldest }) {
  const conditions = allOf(category && is("category", category), filter, "status = 'active'", within(scope));
  return call("facts", { ...scope, filter: conditions, limit: SHOWN, newest_first: !oldest, quotes: true });
}

/** @param {Place} place @param {Part} part @param {Page<Fact>} reply @param {Done} done */
function card(place, { title, category, filter }, { results, cursor }, done) {
  const all = cursor && h("a", { class: "link", href: href(place.scope, "facts", { category, filter }) }, "See all");
  const rows = results.map((fact) => row(place, fact, done));
  const top = h("header", "spread", h("h2", {}, title), all);
  return h("section", { class: "card part", "aria-label": title }, top, h("ul", {}, rows));
}

/** @param {Place} place @param {Fact} fact @param {Done} done */
function row(place, fact, done) {
  const { scope } = place;
  const name = isStatement(fact) ? fact.subject !== "user" && fact.subject : slotName(fact);
  const value = h("a", { class: "value", href: href(scope, "slot", { id: fact.id }), dir: "auto" }, valueOf(fact));
  const source =
    fact.source &&
    h(
      "a",
      {
        class: "icon-button",
        href: href(scope, "item", { id: fact.source }),
        title: fact.quote ? `“${fact.quote}”` : "Where it was said",
        "aria-label": `Source of ${fact.text}`,
      },
      icon("sessions"),
    );
  const words = h("p", {}, name && [h("span", "slot", name), " "], value, " ", h("span", "inline", badges(fact)));
  return h("li", "known", words, source, factMenu(place, fact, done));
}
