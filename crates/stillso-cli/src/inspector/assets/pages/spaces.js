// Whose memories are there?

import { call } from "../api.js";
import { h } from "../dom.js";
import { day } from "../format.js";
import { href, scopeOf, spaceName } from "../place.js";
import { toolbar } from "../toolbar.js";
import { badge, code, empty, field, heading, paged, table } from "../widgets.js";

const TITLES = ["Space", "#Facts", "#To review", "#Sessions", "#Notes", "#Documents", "#Changed"];

/** The space that there is no need to choose. Its internal one is read with it. @returns {Promise<Scope | undefined>} */
export async function onlySpace() {
  const { results, cursor } = await call("spaces", { limit: 3 });
  const names = new Set(results.map((space) => href(scopeOf({ ...space, internal: false }), "")));
  return names.size === 1 && !cursor ? scopeOf({ ...results[0], internal: false }) : undefined;
}

/** @param {Place} place */
export function spaces(place) {
  const { caller, params } = place;
  const q = h("input", { type: "search", placeholder: "Part of the name of a user, an agent or a team" });
  const tools = toolbar(place, { q }, () => list.restart(), field("Find", q, "wide"));
  const list = paged(
    (page) => call("spaces", { ...page, named: params.q || undefined }),
    (results) => table(TITLES, results.map(row)),
    () => nothing(params),
  );
  // Only an admin is listed the spaces of teams.
  const teams = caller.groups.map((team) => h("a", { class: "name", href: href({ team }, "overview") }, team));
  const lead = "Each space is one memory, kept apart from the others.";
  const own = teams.length > 0 && h("p", "inline", h("span", "muted", "Your teams"), teams);
  return [heading("Spaces", lead), tools.element, list.element, own];
}

/** @param {Params} params */
function nothing({ q }) {
  if (q) return empty("search", "No space has that in its name", "Try fewer letters.");
  const example = code('stillso remember "I live in Lisbon."');
  return empty("spaces", "No spaces yet", "A space appears with its first memory. Try ", example);
}

/** @param {Space} space */
function row(space) {
  const scope = scopeOf(space);
  const name = h("a", { class: "name", href: href(scope, "overview") }, spaceName(scope));
  const marks = [
    space.tenant !== "default" && badge(space.tenant),
    scope.team && badge("team", "info"),
    scope.internal ? badge("internal", "warn") : scope.shared && h("span", "muted", "read by every user"),
  ];
  /** @param {number} number */
  const amount = (number) => h("span", number ? "" : "muted", number.toLocaleString());
  const flags =
    space.flags > 0 && h("a", { class: "badge warn", href: href(scope, "review") }, space.flags.toLocaleString());
  return [
    h("span", "inline", name, marks),
    amount(space.facts),
    flags || amount(0),
    ...[space.sessions, space.notes, space.documents].map(amount),
    h("span", "muted", day(space.updated_at)),
  ];
}
