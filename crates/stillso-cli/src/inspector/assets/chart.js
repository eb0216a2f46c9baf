// When was each value true? One row for each slot, and one bar for each fact, on a shared axis of time.

import { h, styled } from "./dom.js";
import { endOf, held, period, slotName, valueOf } from "./fact.js";

const DAY_MS = 86_400_000;
/** Shares of the axis: the least that a bar takes, and what is left after the latest date. */
const [LEAST, MARGIN] = [0.012, 0.14];

/** @typedef {{fact: Fact, from: number, to: number}} Bar */

/** @param {Fact[]} facts @param {(fact: Fact) => string} [link] */
export function chart(facts, link) {
  const now = Date.now();
  const times = facts.flatMap((fact) => [fact.valid_from, endOf(fact) ?? fact.valid_from]).map(Date.parse);
  const last = Math.max(now, ...times);
  const first = Math.min(last - 60_000, ...times);
  /** @param {number} time */
  const at = (time) => ((time - first) / (last - first)) * (1 - MARGIN);

  /** @type {Map<string, Fact[]>} */
  const slots = new Map();
  for (const fact of facts) {
    const slot = JSON.stringify([slotName(fact).toLowerCase(), fact.project, fact.shared, fact.key]);
    slots.set(slot, [...(slots.get(slot) ?? []), fact]);
  }
  const rows = [...slots.values()].map((facts) => {
    const name = link && h("a", { class: "chart-name", href: link(facts[0]) }, slotName(facts[0]));
    return h(
      "div",
      "chart-row",
      name,
      h(
        "div",
        "lanes",
        lanes(facts, at).map((lane) => h("div", "lane", lane.map(bar))),
      ),
    );
  });
  const marks = ticks(first, last).filter(({ time }) => Math.abs(at(time) - at(now)) > 0.07);
  const lines = marks.map(({ time, words }) => mark("tick", at(time), words));
  const axis = h("div", { class: "axis", "aria-hidden": "true" }, lines, mark("tick now", at(now), "Now"));
  return h("div", `card chart ${link ? "named" : ""}`, axis, rows);
}

/** Bars that do not overlap share a lane. @param {Fact[]} facts @param {(time: number) => number} at */
function lanes(facts, at) {
  /** @type {Bar[][]} */
  const all = [];
  for (const fact of facts.toSorted((a, b) => Date.parse(a.valid_from) - Date.parse(b.valid_from))) {
    const [from, end] = [at(Date.parse(fact.valid_from)), endOf(fact)];
    const open = fact.status === "flagged" || (held(fact) && !end);
    const to = open ? 1 : Math.max(from + LEAST, held(fact) && end ? at(Date.parse(end)) : 0);
    const free = all.find((lane) => lane.every((other) => other.to <= from + 1e-6));
    if (free) free.push({ fact, from, to });
    else all.push([{ fact, from, to }]);
  }
  return all;
}

/** @param {Bar} bar */
function bar({ fact, from, to }) {
  const title = `${valueOf(fact)}: ${fact.status}, ${period(fact)}`;
  const kind = `bar ${fact.disabled ? "disabled" : fact.status} ${to === 1 ? "open" : ""}`;
  const element = h("span", { class: kind, role: "img", title }, h("bdi", {}, valueOf(fact)));
  return styled(element, { left: `${from * 100}%`, width: `${(to - from) * 100}%` });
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
  const short = days < 5 ? { hour: "numeric", minute: "2-digit" } : { month: "short", day: "numeric" };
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
