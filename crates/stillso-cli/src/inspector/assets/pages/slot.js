// Which values has one slot held, and on whose word?

import { factMenu } from "../actions.js";
import { Refusal, call } from "../api.js";
import { chart, spanOf } from "../chart.js";
import { fill, h } from "../dom.js";
import { badges, period, slotName, source, sourceLink, valueOf } from "../fact.js";
import { moment } from "../format.js";
import { href, keep } from "../place.js";
import { backTo, badge, empty, heading, paged } from "../widgets.js";

/** @param {Place} place */
export function slot(place) {
  const top = heading("History", "Every value that this has had, with its source.");
  /** @param {Fact[]} results */
  const draw = (results) => {
    fill(top.querySelector("h1") ?? top, slotName(results[0]));
    /** The address names the slot by one of its facts, which must not be the one that is erased. @param {Fact} fact */
    const after = (fact) => () => {
      keep(place, { id: (results.find(({ id }) => id !== fact.id) ?? fact).id });
      list.refresh();
    };
    const newest = results.toReversed().sort((a, b) => Date.parse(b.valid_from) - Date.parse(a.valid_from));
    return [
      chart(results, spanOf(results)),
      h(
        "ol",
        "history",
        newest.map((fact) => entry(place, fact, after(fact))),
      ),
    ];
  };
  const list = paged(
    (page) => call("history", { ...place.scope, ...page, id: place.params.id, quotes: true }).catch(erased),
    draw,
    () => empty("timeline", "There is no such fact", "It may have been erased."),
  );
  return [backTo(href(place.scope, "timeline"), "Timeline"), top, list.element];
}

/** @param {unknown} error @returns {Page<Fact>} */
function erased(error) {
  if (error instanceof Refusal && error.code === "not_found") return { results: [] };
  throw error;
}

/** @param {Place} place @param {Fact} fact @param {() => unknown} done */
function entry(place, fact, done) {
  const current = fact.status === "active" && !fact.disabled && badge("current", "good");
  const words = h(
    "div",
    "said",
    h("div", "inline", h("bdi", "value", valueOf(fact)), current, badges(fact)),
    sourceLink(place.scope, fact),
    h("small", {}, `${source(fact)} · ${moment(fact.recorded_at)}`),
  );
  return h("li", `card fact ${fact.status}`, words, h("span", "when", period(fact)), factMenu(place, fact, done));
}
