// What was said in one session, and what is kept beside it?

import { erase } from "../actions.js";
import { call } from "../api.js";
import { h } from "../dom.js";
import { asText, size } from "../format.js";
import { href, keep } from "../place.js";
import { may } from "../rights.js";
import { toolbar } from "../toolbar.js";
import { turn } from "../turn.js";
import { searchTurns } from "../turn-search.js";
import { PAGE, backTo, button, disclosure, empty, field, heading, paged, region, section } from "../widgets.js";

/** How many turns are shown before the one that a link leads to. */
const LEAD_IN = 3;

/** @typedef {Scope & {session: string}} Named */

/** @param {Place} place */
export function session(place) {
  const { scope, params, caller } = place;
  const [named, all] = [{ ...scope, session: params.id ?? "" }, href(scope, "sessions")];
  const q = h("input", { type: "search", placeholder: "Something that was said" });
  const tools = toolbar(place, { q }, () => shown.refresh(), field("Search this session", q, "wide"));
  const shown = region(async () =>
    params.q ? searchTurns(scope, params.q, named.session) : turns(place, named, () => shown.refresh()),
  );
  const what = `The session ${named.session}, with its messages, state and artifacts, and the facts that only it stated.`;
  const erasing = button("Erase session", () => erase(scope, named, what, () => location.assign(all)), "quiet-danger");
  const beside = [
    section("Summary", summaries(named)),
    section("Handover", handover(named)),
    section("State", state(named)),
    section("Artifacts", artifacts(named)),
  ];
  return [
    backTo(all, "Sessions"),
    heading(named.session, "Its turns as they were said, oldest first.", may(caller, scope, "erase") && erasing),
    tools.element,
    h("div", "columns", section("Turns", shown.element), h("div", "stack", beside)),
  ];
}

/** From a little before the position in the address. @param {Place} place @param {Named} named @param {Done} redraw */
function turns(place, named, redraw) {
  const at = Math.max(0, Number.parseInt(place.params.at ?? "") || 0);
  const from = Math.max(0, at - LEAD_IN);
  const earlier = () => {
    keep(place, { at: String(Math.max(0, at - PAGE)), turn: undefined });
    redraw();
  };
  let sought = true;
  /** @param {Message[]} results */
  const draw = (results) => {
    const rows = results.map((message) => turn(place, message, () => list.refresh()));
    const target = sought && rows.find((row) => row.ariaCurrent);
    if (target) requestAnimationFrame(() => target.scrollIntoView({ block: "center" }));
    sought = false;
    return [from > 0 && results[0].position <= from && button("Earlier turns", earlier), h("ol", "card rows", rows)];
  };
  /** @type {List} */
  const list = paged(
    (page) => call("messages", { ...named, ...page, from: page.cursor ? undefined : from, details: true }),
    draw,
    () => empty("sessions", "No messages", "This session has none, or has been erased."),
  );
  return list.element;
}

/** It may call an LLM, so it waits until it is asked for. @param {Named} named */
function handover(named) {
  const load = async () => {
    const { summary, unanswered = [], open = [], promises = [], internal = [] } = await call("handover", named);
    const lists = Object.entries({ Unanswered: unanswered, Open: open, Promised: promises, Internal: internal });
    /** @param {{text: string}} item */
    const line = ({ text }) => h("p", { class: "text", dir: "auto" }, text);
    const parts = lists.map(([title, items]) => items.length > 0 && section(title, items.map(line)));
    return [line({ text: summary || "There is nothing to sum up." }), parts];
  };
  return h("div", "card", disclosure("Sum it up for whoever takes over", load));
}

/** @param {string} words */
const none = (words) => h("p", "card inset muted", words);

/** @param {Named} named */
function summaries(named) {
  /** @param {Summary} summary */
  const row = ({ text, position, messages, by_llm }) => {
    const covers = `Turns ${position + 1} to ${position + messages} · ${by_llm ? "written by an LLM" : "in their own words"}`;
    return h("li", "inset", h("p", "text", text), h("small", {}, covers));
  };
  return paged(
    (page) => call("summaries", { ...named, ...page }),
    (results) => h("ul", "card rows", results.map(row)),
    () => none("None yet. Turns are summarised once they no longer fit a prompt."),
  ).element;
}

/** @param {Named} named */
function state(named) {
  return region(async () => {
    const { state, version } = await call("state", named);
    if (!version) return none("No state has been set.");
    return h("div", "card inset", h("pre", {}, asText(state, 2)), h("small", {}, `Version ${version}`));
  }).element;
}

/** @param {Named} named */
function artifacts(named) {
  /** @param {string} name @param {number} [offset] @returns {Promise<Child>} */
  const read = async (name, offset) => {
    const { text, next_offset } = await call("read_artifact", { ...named, name, offset });
    const more = button("Show more", () => more.replaceWith(region(() => read(name, next_offset)).element));
    return [h("pre", "well", text), Boolean(next_offset) && more];
  };
  /** @param {Artifact} artifact */
  const row = ({ name, bytes }) =>
    h(
      "li",
      {},
      disclosure([h("b", {}, name), h("small", {}, size(bytes))], () => read(name)),
    );
  return paged(
    (page) => call("artifacts", { ...named, ...page }),
    (results) => h("ul", "card rows", results.map(row)),
    () => none("No files are kept with this session."),
  ).element;
}
