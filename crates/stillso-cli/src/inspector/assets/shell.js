// What surrounds every page? The space, the way to its other pages, and who is signed in.

import { call } from "./api.js";
import { fill, h } from "./dom.js";
import { capital } from "./format.js";
import { icon } from "./icons.js";
import { href, spaceName } from "./place.js";
import { iconButton } from "./widgets.js";

const THEME = "stillso.theme";
const MOST_FLAGS = 99;

/** @type {Record<string, import("./icons.js").IconName[]>} */
const GROUPS = {
  Beliefs: ["overview", "facts", "timeline", "review", "graph"],
  Sources: ["sessions", "notes", "documents"],
  Checks: ["prompt", "audit"],
};

/** The entry that a page with none of its own belongs under. @type {Record<string, string>} */
const PARENTS = { slot: "timeline", session: "sessions", document: "documents" };

const flags = h("span", "count");
let counted = 0;

export const brand = () => h("span", "brand", h("img", { src: "icon.svg", alt: "", width: 26, height: 26 }), "Stillso");

export function applyTheme() {
  document.documentElement.style.colorScheme = localStorage.getItem(THEME) ?? "";
}

/** Switching back to the system's theme follows the system again. */
function switchTheme() {
  const opposite = matchMedia("(prefers-color-scheme: dark)").matches ? "light" : "dark";
  if (localStorage.getItem(THEME) === opposite) localStorage.removeItem(THEME);
  else localStorage.setItem(THEME, opposite);
  applyTheme();
}

/** @param {Scope} scope */
export async function countFlags(scope) {
  const mine = ++counted;
  const reply = await call("pending", { ...scope, limit: MOST_FLAGS }).catch(() => null);
  if (mine === counted) fill(flags, reply ? `${reply.results.length || ""}${reply.cursor ? "+" : ""}` : "?");
}

/** @param {Place} place */
function links({ page, scope }) {
  return Object.entries(GROUPS).map(([title, names]) => {
    const entries = names.map((name) => {
      const attributes = { href: href(scope, name), "aria-current": name === (PARENTS[page] ?? page) && "page" };
      return h("a", attributes, icon(name), capital(name), name === "review" && flags);
    });
    return h("div", "group", h("p", {}, title), entries);
  });
}

/** @param {Place} place @param {() => void} signOut */
export function sidebar(place, signOut) {
  const { scope, caller } = place;
  const name = place.page !== "spaces" && spaceName(scope);
  const tenant = scope.tenant ?? caller.tenant ?? "default";
  const kind = scope.internal ? "Internal" : scope.team && "Team";
  const about = [tenant !== "default" && tenant, kind].filter(Boolean).join(" · ") || "Space";
  const words = h("span", {}, h("small", kind ? "kind" : "", about), h("b", {}, name || ""));
  const switcher = h(
    "a",
    { class: "switcher", href: "#/spaces", title: "Choose another space" },
    words,
    icon("switch"),
  );
  const spaces = h("div", "group", h("a", { href: "#/spaces", "aria-current": "page" }, icon("spaces"), "Spaces"));
  const who = h("span", "who", h("b", {}, caller.actor), h("small", {}, caller.tenant ? caller.role : "full access"));
  const buttons = [
    iconButton("theme", "Switch between light and dark", switchTheme),
    iconButton("leave", "Sign out", signOut),
  ];
  const nav = h("nav", { "aria-label": "Inspector" }, name ? links(place) : spaces);
  return h("aside", "sidebar", brand(), name && switcher, nav, h("div", "account", who, buttons));
}
