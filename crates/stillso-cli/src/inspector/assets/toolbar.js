// How does a page narrow its list? Each control stands for a field of the address, so the result can be bookmarked.

import { h } from "./dom.js";
import { keep } from "./place.js";

/** How long typing must pause before a search. */
const PAUSE_MS = 250;

/** @typedef {HTMLInputElement | HTMLSelectElement} Control */

/** @param {Control} control @returns {control is HTMLInputElement & {type: "checkbox"}} */
const isBox = (control) => control.type === "checkbox";

/** @param {Control} control @param {string} [value] */
function show(control, value = "") {
  if (isBox(control)) control.checked = Boolean(value);
  else control.value = value;
}

/** @param {Control} control */
const valueOf = (control) => (isBox(control) ? (control.checked ? "yes" : "") : control.value.trim());

/**
 * Searches and dates apply as they are typed. Other text waits until it is whole.
 * @param {Place} place @param {Record<string, Control>} controls @param {() => unknown} changed @param {Child[]} children
 */
export function toolbar(place, controls, changed, ...children) {
  const [element, named] = [h("search", "toolbar", children), Object.entries(controls)];
  let pause = 0;
  const apply = () => {
    clearTimeout(pause);
    const fresh = named.filter(([name, control]) => valueOf(control) !== (place.params[name] ?? ""));
    if (!element.isConnected || !fresh.length) return;
    keep(place, Object.fromEntries(fresh.map(([name, control]) => [name, valueOf(control)])));
    changed();
  };
  const soon = () => {
    clearTimeout(pause);
    pause = window.setTimeout(apply, PAUSE_MS);
  };
  for (const [name, control] of named) {
    show(control, place.params[name]);
    if (["search", "date"].includes(control.type)) control.addEventListener("input", soon);
    else control.addEventListener("change", apply);
  }
  element.addEventListener("keydown", ({ key }) => key === "Enter" && apply());
  /** Empties some controls, or else all. @param {string[]} names */
  const reset = (...names) => {
    const emptied = names.length ? names : Object.keys(controls);
    for (const name of emptied) show(controls[name]);
    if (!element.isConnected) return;
    keep(place, Object.fromEntries(emptied.map((name) => [name, ""])));
    changed();
  };
  return { element, reset };
}
