// What is believed now, or was true on a given day?

import { factMenu, report } from "../actions.js";
import { call, write } from "../api.js";
import { h } from "../dom.js";
import { badges, period, quote, slotName, valueOf } from "../fact.js";
import { day, endOfDay } from "../format.js";
import { attempt } from "../overlays.js";
import { href, keep, mayWrite } from "../place.js";
import { PAGE, banner, button, empty, field, form, heading, paged, submit } from "../widgets.js";

/** How long typing must pause before a search. */
const PAUSE_MS = 250;

/** @param {Place} place */
export function facts(place) {
  const { params, scope } = place;
  const search = h("input", { type: "search", value: params.q, placeholder: "A question, or some words" });
  const date = h("input", { type: "date", value: params.on, max: "9999-12-31" });
  const apply = () => {
    if (!search.isConnected) return;
    keep(place, { q: search.value.trim(), on: date.value });
    list.restart();
  };
  /** @param {HTMLInputElement[]} inputs */
  const clear = (...inputs) => {
    for (const input of inputs) input.value = "";
    apply();
  };
  const dated = () => {
    const [time, back] = [endOfDay(params.on), button("Back to today", () => clear(date))];
    return time && banner("info", ["The memory as of ", h("strong", {}, day(time)), "."], back);
  };
  /** @type {List} */
  const list = paged(
    (page) => ask(place, page),
    (results) => [
      dated(),
      h(
        "ul",
        "card rows",
        results.map((fact) => row(place, fact, () => list.refresh())),
      ),
    ],
    () => [dated(), nothing(params)],
  );
  let pause = 0;
  const toolbar = h("search", "toolbar", field("Search", search, "wide"), field("As of", date));
  toolbar.addEventListener("input", () => {
    clearTimeout(pause);
    pause = window.setTimeout(apply, PAUSE_MS);
  });
  const telling = mayWrite(place.caller, scope) && teller(scope, () => clear(search, date));
  return [heading("Facts", "What the agent believes, and where it learned it."), telling, toolbar, list.element];
}

/** @param {Place} place @param {object} page @returns {Promise<Page<Fact>>} */
async function ask({ scope, params }, page) {
  const request = { ...scope, as_of: endOfDay(params.on), quotes: true };
  if (!params.q) return call("facts", { ...request, ...page, all: true, newest_first: true });
  const { results, notices = [] } = await call("recall", { ...request, query: params.q, kinds: ["fact"], limit: PAGE });
  const cut = results.length < PAGE ? [] : [`These are the ${PAGE} best matches. More words will narrow them.`];
  // A hit of this kind has all the fields of its fact.
  return { results: /** @type {(Hit & Fact)[]} */ (results), notices: [...notices, ...cut] };
}

/** @param {Params} params */
function nothing({ q, on }) {
  if (q) return empty("search", "No fact matches", "Search finds what the agent would recall. Try other words.");
  if (on) return empty("timeline", "Nothing was true yet", "Pick a later day.");
  return empty("facts", "No facts yet", "Facts appear here as the agent learns them.");
}

/** @param {Scope} scope @param {() => void} done */
function teller(scope, done) {
  const placeholder = "Tell it something, such as “I moved to Lisbon.”";
  const text = h("input", { required: true, placeholder, "aria-label": "Something to remember", autocomplete: "off" });
  const send = async () => {
    const reply = await write("remember", { ...scope, text: text.value });
    const unread = reply.unread.map((sentence) => `Kept as text, with no fact read from it: “${sentence}”`);
    text.value = "";
    report(scope, { ...reply, notices: [...unread, ...(reply.notices ?? [])] }, done, "No fact changed.");
  };
  return form("card teller", () => attempt(send), text, submit("Remember"));
}

/** @param {Place} place @param {Fact} fact @param {() => unknown} done */
function row(place, fact, done) {
  const to = fact.status === "flagged" ? href(place.scope, "review") : href(place.scope, "slot", { id: fact.id });
  const value = h("div", "inline", h("a", { class: "value", href: to, dir: "auto" }, valueOf(fact)), badges(fact));
  return h(
    "li",
    `fact ${fact.disabled ? "off" : ""}`,
    h("span", "slot", slotName(fact)),
    h("div", "said", value, quote(fact)),
    h("span", "when", period(fact)),
    !place.params.on && factMenu(place, fact, done),
  );
}
