// What do the icons look like? Each is one stroked path on a grid of 20.

import { svg } from "./dom.js";

const PATHS = {
  overview: "M13 6.5a3 3 0 1 1-6 0 3 3 0 0 1 6 0M4 17c.5-3 2.8-4.5 6-4.5s5.5 1.5 6 4.5",
  facts: "M3.5 5h.01M3.5 10h.01M3.5 15h.01M7.5 5h9M7.5 10h9M7.5 15h6",
  timeline: "M3 5h6M7 10h7M11 15h6",
  review: "M5 17V3.5h10l-2 3.5 2 3.5H5",
  graph:
    "M7 10a2 2 0 1 1-4 0 2 2 0 0 1 4 0M17 5a2 2 0 1 1-4 0 2 2 0 0 1 4 0M17 15a2 2 0 1 1-4 0 2 2 0 0 1 4 0M7 9l6-3M7 11l6 3",
  sessions: "M5 4h10a2 2 0 0 1 2 2v6a2 2 0 0 1-2 2H9l-4 3v-3a2 2 0 0 1-2-2V6a2 2 0 0 1 2-2",
  notes: "M12 16.5H3.5v-13h13V12zv-4.5h4.5",
  documents: "M11.5 2.5h-7v15h11v-11zv4h4M7.5 11h5M7.5 14h5",
  prompt: "M4 6l4 4-4 4M10.5 14.5H16",
  audit: "M10 2.5l6 2V10c0 3.5-2.5 6-6 7.5C6.5 16 4 13.5 4 10V4.5zM7.5 10l2 2 3-4",
  spaces: "M3.5 3.5h5v5h-5zM11.5 3.5h5v5h-5zM3.5 11.5h5v5h-5zM11.5 11.5h5v5h-5z",
  search: "M14 9A5 5 0 1 1 4 9a5 5 0 0 1 10 0M12.7 12.7 16.5 16.5",
  more: "M4.5 10h.01M10 10h.01M15.5 10h.01",
  switch: "M7 7.5l3-3 3 3M7 12.5l3 3 3-3",
  back: "M12 5l-5 5 5 5",
  forward: "M8 5l5 5-5 5",
  down: "M6 8l4 4 4-4",
  plus: "M5 10h10M10 5v10",
  minus: "M5 10h10",
  arrow: "M4 10h12M12 6l4 4-4 4",
  close: "M5.5 5.5l9 9M14.5 5.5l-9 9",
  check: "M4.5 10.5l4 4 7-9",
  alert: "M17 10a7 7 0 1 1-14 0 7 7 0 0 1 14 0M10 6.5v4M10 13.5v.01",
  theme: "M16.5 11.5a6.7 6.7 0 1 1-8-8 5.8 5.8 0 0 0 8 8",
  leave: "M8 3.5H4v13h4M8.5 10H17M14 7l3 3-3 3",
};

/** @typedef {keyof typeof PATHS} IconName */

/** @param {IconName} name */
export function icon(name) {
  const attributes = { class: `icon icon-${name}`, viewBox: "0 0 20 20", "aria-hidden": "true" };
  return svg("svg", attributes, svg("path", { d: PATHS[name] }));
}
