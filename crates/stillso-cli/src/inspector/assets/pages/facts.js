// What is believed now, or was true on a given day?

import { factMenu } from "../actions.js";
import { call } from "../api.js";
import { h } from "../dom.js";
import { CATEGORIES, badges, period, slotName, sourceLink, valueOf } from "../fact.js";
import { allOf, factsWith, is, within } from "../filter.js";
import { day, endOfDay } from "../format.js";
import { href } from "../place.js";
import { teller } from "../remember.js";
import { may } from "../rights.js";
import { selection } from "../selection.js";
import { tidyMenu } from "../tidy.js";
import { toolbar } from "../toolbar.js";
import { PAGE, banner, button, empty, field, heading, paged, select } from "../widgets.js";

/** How many facts are fetched at a time when all that match are selected. */
const GULP = 1000;

/** @param {Place} place */
export function facts(place) {
  const { params, scope, caller } = place;
  /** A write may have changed what is selected. @type {Done} */
  const refresh = () => {
    picking.clear();
    list.refresh();
  };
  const picking = selection(place, refresh);
  const controls = {
    q: h("input", { type: "search", placeholder: "Some words, or a question" }),
    category: select({ "": "All", ...CATEGORIES }),
    filter: h("input", { placeholder: "'work' IN tags", spellcheck: "false", autocomplete: "off" }),
    on: h("input", { type: "date", max: "9999-12-31" }),
  };
  const narrowed = () => {
    picking.clear();
    list.restart();
  };
  const fields = [
    field("Search", controls.q, "wide"),
    field("Category", controls.category),
    field("Filter", controls.filter, "roomy"),
    field("As of", controls.on),
  ];
  const tools = toolbar(place, controls, narrowed, fields);
  const dated = () => {
    const [time, back] = [endOfDay(params.on), button("Back to today", () => tools.reset("on"))];
    return time && banner("info", ["The memory as of ", h("strong", {}, day(time)), "."], back);
  };
  /** @param {Fact[]} results @param {Page<Fact> & {near?: boolean}} reply */
  const draw = (results, { near }) => {
    const matches = near ? undefined : () => everyMatch(place);
    const offer = !params.on && may(caller, scope, "forget") ? picking.offer(results, matches) : undefined;
    const rows = results.map((fact) => row(place, fact, refresh, offer?.boxOf(fact)));
    return [dated(), h("div", `card ${offer ? "pickable" : ""}`, offer?.bar, h("ul", "rows", rows))];
  };
  /** @type {List} */
  const list = paged(
    (page) => ask(place, page),
    draw,
    () => [dated(), nothing(params)],
  );
  const telling = may(caller, scope, "remember") && teller(scope, () => tools.reset());
  const top = heading("Facts", "What the agent believes, and where it learned it.", tidyMenu(place, refresh));
  return [top, telling, tools.element, list.element];
}

/** All but the search. @param {Place} place */
const conditions = ({ scope, params: { category, filter } }) =>
  allOf(filter, category && is("category", category), within(scope));

/** @param {Place} place */
function listing(place) {
  const filter = allOf(conditions(place), factsWith(place.params.q));
  return { ...place.scope, filter, as_of: endOfDay(place.params.on), all: true, newest_first: true };
}

/**
 * The facts that have the words. If none has, those that the agent would recall for them.
 * @param {Place} place @param {{cursor?: string}} page @returns {Promise<Page<Fact> & {near?: boolean}>}
 */
async function ask(place, page) {
  const { scope, params } = place;
  const exact = await call("facts", { ...listing(place), ...page, quotes: true });
  if (exact.results.length || page.cursor || !params.q) return exact;
  const request = { ...scope, query: params.q, filter: conditions(place), as_of: endOfDay(params.on) };
  const { results, notices = [] } = await call("recall", { ...request, kinds: ["fact"], limit: PAGE, quotes: true });
  const near = results.length ? ["No fact has all of these words. These are the nearest in meaning."] : [];
  // A hit of this kind has all the fields of its fact.
  return { results: /** @type {(Hit & Fact)[]} */ (results), notices: [...near, ...notices], near: true };
}

/** @param {Place} place */
async function everyMatch(place) {
  const request = { ...listing(place), limit: GULP };
  let page = await call("facts", request);
  const all = page.results;
  while (page.cursor) {
    page = await call("facts", { ...request, cursor: page.cursor });
    all.push(...page.results);
  }
  return all;
}

/** @param {Params} params */
function nothing({ q, category, filter, on }) {
  if (q || category || filter) return empty("search", "No fact matches", "Try other words, or fewer conditions.");
  if (on) return empty("timeline", "Nothing was true yet", "Pick a later day.");
  return empty("facts", "No facts yet", "Facts appear here as the agent learns them.");
}

/** @param {Place} place @param {Fact} fact @param {Done} done @param {Child} box */
function row(place, fact, done, box) {
  const to = fact.status === "flagged" ? href(place.scope, "review") : href(place.scope, "slot", { id: fact.id });
  const value = h("div", "inline", h("a", { class: "value", href: to, dir: "auto" }, valueOf(fact)), badges(fact));
  return h(
    "li",
    `fact ${fact.disabled ? "off" : ""}`,
    box && h("label", "pick", box),
    h("span", "slot", slotName(fact)),
    h("div", "said", value, sourceLink(place.scope, fact)),
    h("span", "when", period(fact)),
    !place.params.on && factMenu(place, fact, done),
  );
}
