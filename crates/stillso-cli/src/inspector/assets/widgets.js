// Which parts do the pages share? A part that loads shows its result, its emptiness or its failure, and never
// one of them as another.

import { Refusal } from "./api.js";
import { fill, h } from "./dom.js";
import { capital } from "./format.js";
import { icon } from "./icons.js";

/** @typedef {import("./icons.js").IconName} IconName */

/** How many results a page of a list has. */
export const PAGE = 50;

/** @param {string} title @param {Child} lead @param {Child} [actions] */
export function heading(title, lead, actions) {
  const words = h("div", {}, h("h1", { tabindex: -1 }, title), h("p", "lead", lead));
  return h("header", "heading", words, actions);
}

/** @param {string} href @param {string} words */
export const backTo = (href, words) => h("a", { class: "back", href }, icon("back"), words);

/** @param {string} title @param {Child[]} children */
export const section = (title, ...children) => h("section", "section", h("h2", {}, title), children);

/** @param {string} words @param {string} [tone] */
export const badge = (words, tone = "") => h("span", `badge ${tone}`, words);

/** @param {Labelled} item */
export function labels({ shared, team, internal, project, tags }) {
  const whose = [shared && badge("shared", "info"), team && badge(`team ${team}`, "info")];
  const own = [project && badge(`project ${project}`), tags.map((tag) => badge(tag))];
  return [whose, internal && badge("internal", "warn"), own];
}

/** @param {Child} words @param {() => unknown} click @param {string} [tone] */
export const button = (words, click, tone = "") =>
  h("button", { type: "button", class: `button ${tone}`, click }, words);

/** @param {IconName} name @param {string} label @param {(event: Event) => unknown} click */
export function iconButton(name, label, click) {
  return h("button", { type: "button", class: "icon-button", "aria-label": label, title: label, click }, icon(name));
}

/** @param {string} label @param {HTMLElement} control @param {string} [kind] */
export const field = (label, control, kind = "") => h("label", `field ${kind}`, h("span", {}, label), control);

/** @param {HTMLInputElement} box @param {string} words */
export const check = (box, words) => h("label", "check", box, words);

/** @param {Record<string, string>} options The words for each value. @param {string} [chosen] */
export function select(options, chosen) {
  const all = Object.entries(options).map(([value, words]) =>
    h("option", { value, selected: value === chosen }, words),
  );
  return h("select", {}, all);
}

/** The first of many, and how many more there are. @template T @param {T[]} items @param {(item: T) => Child} draw */
export function sample(items, draw) {
  const more = items.length > PAGE && h("p", "muted", `and ${(items.length - PAGE).toLocaleString()} more`);
  return items.length > 0 && h("div", { class: "well sample", tabindex: 0 }, items.slice(0, PAGE).map(draw), more);
}

/** @param {string} words @param {string} [tone] */
export const submit = (words, tone = "primary") => h("button", `button ${tone}`, words);

/** A form that is not sent again while `send` runs. @param {string} kind @param {() => unknown} send @param {Child[]} children */
export function form(kind, send, ...children) {
  const element = h("form", kind, children);
  element.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (element.ariaBusy) return;
    element.ariaBusy = "true";
    try {
      await send();
    } finally {
      element.ariaBusy = null;
    }
  });
  return element;
}

/** @param {IconName} name @param {string} title @param {Child[]} help */
export function empty(name, title, ...help) {
  return h("div", "card empty", icon(name), h("h2", {}, title), h("p", {}, help));
}

/** @param {string} text */
export const code = (text) => h("code", {}, text);

/** @param {string} tone @param {Child} words @param {Child} [action] */
export function banner(tone, words, action) {
  const attributes = { class: `banner ${tone}`, role: tone === "bad" ? "alert" : "status" };
  return h("div", attributes, icon(tone === "good" ? "check" : "alert"), h("div", {}, words), action);
}

/** @param {{notices?: string[]}} reply */
export const notices = (reply) => reply.notices?.map((notice) => banner("info", notice));

/** @param {unknown} error @param {() => unknown} [retry] */
export function failure(error, retry) {
  const message = capital(error instanceof Error ? error.message : String(error));
  const words = [h("strong", {}, message), error instanceof Refusal && h("p", {}, error.hint)];
  return banner("bad", words, retry && button("Try again", retry));
}

/**
 * Shows what `load` gives. Of loads that overlap, the last one started wins.
 * @param {() => Promise<Child>} load @returns {{element: HTMLElement, refresh: () => Promise<void>}}
 */
export function region(load) {
  const element = h("div", { class: "region", tabindex: -1 });
  let latest = 0;
  async function refresh() {
    const mine = ++latest;
    element.ariaBusy = "true";
    const content = await load().catch((error) => failure(error, refresh));
    if (mine !== latest) return;
    const focused = element.contains(document.activeElement);
    fill(element, content).ariaBusy = null;
    if (focused) element.focus({ preventScroll: true });
  }
  refresh();
  return { element, refresh };
}

/**
 * One page of a list at a time, so that its length costs nothing.
 * @template T
 * @param {(page: {limit: number, cursor?: string}) => Promise<Page<T>>} ask
 * @param {(results: T[], reply: Page<T>) => Child} draw
 * @param {() => Child} none
 */
export function paged(ask, draw, none) {
  /** The cursors that led here. @type {string[]} */
  let trail = [];
  /** @param {string[]} to */
  const turn = async (to) => {
    trail = to;
    await list.refresh();
    list.element.scrollIntoView({ block: "start" });
  };
  const list = region(async () => {
    const reply = await ask({ limit: PAGE, cursor: trail.at(-1) });
    const { results, cursor } = reply;
    const previous = button("Previous", () => turn(trail.slice(0, -1)));
    const next = button("Next", () => cursor && turn([...trail, cursor]));
    [previous.disabled, next.disabled] = [!trail.length, !cursor];
    const pager = h("nav", { class: "pager", "aria-label": "Pages" }, previous, `Page ${trail.length + 1}`, next);
    const gone = trail.length > 0 && h("p", "muted", "Nothing is left on this page.");
    return [notices(reply), results.length ? draw(results, reply) : gone || none(), (cursor || gone) && pager];
  });
  const restart = () => {
    trail = [];
    return list.refresh();
  };
  return { ...list, restart };
}

/** A column whose title starts with `#` holds numbers. @param {string[]} titles @param {Child[][]} rows */
export function table(titles, rows) {
  /** @param {number} column */
  const kind = (column) => (titles[column]?.startsWith("#") ? "number" : undefined);
  const head = titles.map((title, column) => h("th", { scope: "col", class: kind(column) }, title.replace("#", "")));
  const body = rows.map((cells) =>
    h(
      "tr",
      {},
      cells.map((cell, column) => h("td", { class: kind(column) }, cell)),
    ),
  );
  return h("div", "card scroll", h("table", {}, h("thead", {}, h("tr", {}, head)), h("tbody", {}, body)));
}

/** Loads its content when it is first opened. @param {Child} summary @param {() => Promise<Child>} load */
export function disclosure(summary, load) {
  const details = h("details", "disclosure", h("summary", {}, summary));
  details.addEventListener("toggle", () => details.append(region(load).element), { once: true });
  return details;
}
