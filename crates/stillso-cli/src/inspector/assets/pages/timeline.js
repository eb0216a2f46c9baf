// How has the whole memory changed over time?

import { call } from "../api.js";
import { chart, legend } from "../chart.js";
import { href } from "../place.js";
import { empty, heading, paged } from "../widgets.js";

/** More than a list's page, so that a slot's values are seldom parted. */
const FACTS = 200;

/** @param {Place} place */
export function timeline({ scope }) {
  const list = paged(
    (page) => call("history", { ...scope, ...page, limit: FACTS }),
    (results) => chart(results, ({ id }) => href(scope, "slot", { id })),
    () => empty("timeline", "No history yet", "When a fact changes, its earlier values stay on record here."),
  );
  return [heading("Timeline", "What was true, and when. Only the current values are served.", legend()), list.element];
}
