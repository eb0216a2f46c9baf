// How has the whole memory changed over time?

import { call } from "../api.js";
import { chart, legend, spanOf } from "../chart.js";
import { h } from "../dom.js";
import { allOf, factsWith, literal, within } from "../filter.js";
import { href, keep } from "../place.js";
import { toolbar } from "../toolbar.js";
import { button, check, empty, field, heading, iconButton, paged } from "../widgets.js";

/** More than a list's page, so that a slot's values are seldom parted. */
const FACTS = 200;
/** How much one step of the zoom shrinks or widens the period. */
const STEP = 3;
/** The shortest and the longest period: a minute, and two centuries. */
const [LEAST_MS, MOST_MS] = [60_000, 200 * 365 * 86_400_000];

/** @param {Place} place */
export function timeline(place) {
  const { scope, params } = place;
  /** All the time that the facts cover, as last drawn. */
  let whole = spanOf([]);
  /** @param {Span} [span] */
  const show = (span) => {
    const [from, to] = span ? [span.first, span.last].map((time) => new Date(time).toISOString()) : [];
    keep(place, { from, to });
    list.restart();
  };
  /**
   * Zooms about the period's end, where the recent values are, and moves it by so many of its lengths.
   * @param {number} scale @param {number} shift
   */
  const move = (scale, shift) => () => {
    const { first, last } = chosen(params) ?? whole;
    const end = Math.min(last + shift * (last - first), Math.max(whole.last, last, Date.now()));
    show({ first: end - Math.min(MOST_MS, Math.max(LEAST_MS, (last - first) * scale)), last: end });
  };
  const zoom = h(
    "div",
    { class: "zoom", role: "group", "aria-label": "Period" },
    iconButton("back", "Earlier", move(1, -0.5)),
    iconButton("minus", "Zoom out", move(STEP, 0)),
    iconButton("plus", "Zoom in", move(1 / STEP, 0)),
    iconButton("forward", "Later", move(1, 0.5)),
    button("All time", () => show(), "plain"),
  );
  const q = h("input", { type: "search", placeholder: "A subject, an attribute or a value" });
  const changed = h("input", { type: "checkbox" });
  const fields = [field("Search", q, "wide"), check(changed, "Only what changed"), zoom];
  const tools = toolbar(place, { q, changed }, () => list.restart(), fields);
  /** @param {Fact[]} results */
  const draw = (results) => {
    const span = chosen(params) ?? (whole = spanOf(results));
    return chart(results, span, ({ id }) => href(scope, "slot", { id }));
  };
  const filter = () => allOf(factsWith(params.q), during(params), within(scope));
  /** @type {List} */
  const list = paged(
    (page) => call("history", { ...scope, ...page, filter: filter(), limit: FACTS }),
    draw,
    () =>
      params.q || chosen(params)
        ? empty("search", "Nothing matches", "Try other words, or a longer period.")
        : empty("timeline", "No history yet", "When a fact changes, its earlier values stay on record here."),
  );
  const top = heading("Timeline", "What was true, and when. Only the current values are served.", legend());
  return [top, tools.element, list.element];
}

/** The period in the address. @param {Params} params @returns {Span | undefined} */
function chosen({ from = "", to = "" }) {
  const [first, last] = [Date.parse(from), Date.parse(to)];
  return first < last ? { first, last } : undefined;
}

/** @param {Params} params */
function during(params) {
  const span = chosen(params);
  if (!span) return params.changed && "valid_to IS NOT NULL OR supersedes IS NOT NULL";
  const [from, to] = [span.first, span.last].map((time) => literal(new Date(time).toISOString()));
  if (params.changed) return `valid_from BETWEEN ${from} AND ${to} OR valid_to BETWEEN ${from} AND ${to}`;
  return `valid_from <= ${to} AND (valid_to IS NULL OR valid_to >= ${from})`;
}
