// When was each value true? One row for each slot, and one bar for each fact, on a shared axis of time.
//
// No value is cut to fit its bar. One that still holds runs on into a margin after the axis, where its words wrap.
// One that held too briefly for its words has them beside it, and what follows it takes another lane.

import { fill, h, styled } from "./dom.js";
import { endOf, held, period, slotName, valueOf } from "./fact.js";
import { labels } from "./widgets.js";

const DAY_MS = 86_400_000;
/** In pixels: a generous letter, what surrounds a bar's words, and the most room that they are given. */
const [LETTER, PADDING, WIDEST] = [7.5, 20, 260];
/** The width of the axis until it has been measured. */
const USUAL_AXIS = 520;
/** The least room between two labels of the axis, and before the first. */
const [TICK_ROOM, EDGE_ROOM] = [78, 20];

/** Shares of the axis. `end` is where its words stop. @typedef {{fact: Fact, from: number, to: number, end: number}} Bar */

/** From the first of these facts until now, or until the last that is planned. @param {Fact[]} facts @returns {Span} */
export function spanOf(facts) {
  const times = facts.flatMap((fact) => [fact.valid_from, endOf(fact) ?? fact.valid_from]).map(Date.parse);
  const last = Math.max(Date.now(), ...times);
  return { first: Math.min(last - 60_000, ...times), last };
}

/** @param {Fact[]} facts @param {Span} span @param {(fact: Fact) => string} [link] */
export function chart(facts, span, link) {
  /** @param {number} time */
  const at = (time) => (time - span.first) / (span.last - span.first);
  /** @type {Map<string, Fact[]>} */
  const slots = new Map();
  for (const fact of facts) {
    const { project, shared, team, internal, key } = fact;
    const slot = JSON.stringify([slotName(fact).toLowerCase(), project, shared, team, internal, key]);
    slots.set(slot, [...(slots.get(slot) ?? []), fact]);
  }
  const [axis, rows, ruler] = [h("div", { class: "axis", "aria-hidden": "true" }), h("div"), h("div", "ruler")];
  /** @param {Fact[]} facts @param {number} width */
  const row = (facts, width) => {
    const [first] = facts;
    const name = link && [h("a", { href: link(first) }, slotName(first)), labels({ ...first, tags: [] })];
    const drawn = lanes(facts, at, width).map((lane) =>
      h(
        "div",
        "lane",
        lane.map((placed) => bar(placed, width)),
      ),
    );
    return h("div", "chart-row", name && h("span", "chart-name inline", name), h("div", "lanes", drawn));
  };
  /** @param {number} width */
  const lay = (width) => {
    fill(axis, marks(span, at, width));
    fill(
      rows,
      [...slots.values()].map((facts) => row(facts, width)),
    );
  };
  lay(USUAL_AXIS);
  new ResizeObserver(() => ruler.offsetWidth && lay(ruler.offsetWidth)).observe(ruler);
  return h("div", `card chart ${link ? "named" : ""}`, ruler, axis, rows);
}

/** Bars that do not overlap share a lane. @param {Fact[]} facts @param {(time: number) => number} at @param {number} width */
function lanes(facts, at, width) {
  /** @type {Bar[][]} */
  const all = [];
  for (const fact of facts.toSorted((a, b) => Date.parse(a.valid_from) - Date.parse(b.valid_from))) {
    const [from, until] = [Math.min(1, Math.max(0, at(Date.parse(fact.valid_from)))), endOf(fact)];
    const stop = !held(fact) ? from : until ? Math.max(from, at(Date.parse(until))) : Infinity;
    const to = fact.status === "flagged" || stop > 1 ? Infinity : stop;
    const words = Math.min(WIDEST, valueOf(fact).length * LETTER + PADDING) / width;
    const placed = { fact, from, to, end: to - from < words ? to + words : to };
    const free = all.find((lane) => lane.every((other) => other.end <= from + 1e-6));
    if (free) free.push(placed);
    else all.push([placed]);
  }
  return all;
}

/** @param {Bar} bar @param {number} width */
function bar({ fact, from, to, end }, width) {
  const title = `${valueOf(fact)}: ${held(fact) || fact.status === "flagged" ? fact.status : "never true"}, ${period(fact)}`;
  const shape = to === Infinity ? "open" : end > to ? "brief" : "";
  const kind = `bar ${fact.disabled ? "disabled" : fact.status} ${fact.ending === "void" ? "void" : ""} ${shape}`;
  const element = h("span", { class: kind, role: "img", title }, h("bdi", {}, valueOf(fact)));
  return styled(element, { "--start": `${from * width}px`, "--length": `${(Math.min(1, to) - from) * width}px` });
}

/** The labels of the axis, as many as have room. @param {Span} span @param {(time: number) => number} at @param {number} width */
function marks({ first, last }, at, width) {
  // A period that was chosen a moment ago still ends now.
  const now = at(Date.now()) < 1.01 ? Math.min(1, at(Date.now())) : -1;
  const taken = [now];
  const lines = ticks(first, last).map(({ time, words }) => {
    const fits =
      at(time) * width >= EDGE_ROOM && taken.every((other) => Math.abs(at(time) - other) * width >= TICK_ROOM);
    if (fits) taken.push(at(time));
    return fits && mark("tick", at(time), words);
  });
  return [lines, now >= 0 && mark("tick now", now, "Now")];
}

/** @param {string} kind @param {number} share @param {string} words */
const mark = (kind, share, words) => styled(h("span", kind, h("span", {}, words)), { left: `${share * 100}%` });

/** A few round dates, or for a short time a few even steps. @param {number} first @param {number} last */
function ticks(first, last) {
  const [days, start] = [(last - first) / DAY_MS, new Date(first)];
  const years = days > 1000;
  const months = years ? 12 * Math.ceil(days / 365 / 6) : Math.ceil(days / 30 / 6);
  /** @param {number} step */
  const time = (step) => {
    if (days < 90) return first + ((last - first) * (step + 0.5)) / 5;
    return new Date(start).setFullYear(start.getFullYear(), (years ? 12 : start.getMonth() + 1) + step * months, 1);
  };
  /** @type {Intl.DateTimeFormatOptions} */
  const short =
    days < 5
      ? { weekday: days < 1 ? undefined : "short", hour: "numeric", minute: "2-digit" }
      : { month: "short", day: "numeric" };
  const style = days < 90 ? short : /** @type {const} */ ({ year: "numeric", month: years ? undefined : "short" });
  const times = [0, 1, 2, 3, 4, 5].map(time).filter((time) => time < last);
  return times.map((time) => ({ time, words: new Date(time).toLocaleString(undefined, style) }));
}

export function legend() {
  const kinds = { active: "Current", superseded: "Past", flagged: "Flagged", scheduled: "Scheduled" };
  return h(
    "p",
    "legend",
    Object.entries(kinds).map(([kind, words]) => h("span", {}, h("i", `swatch ${kind}`), words)),
  );
}
