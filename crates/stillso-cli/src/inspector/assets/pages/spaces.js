// Whose memories are there?

import { call } from "../api.js";
import { h } from "../dom.js";
import { day } from "../format.js";
import { href, scopeOf, spaceName } from "../place.js";
import { badge, code, empty, field, form, heading, paged, submit, table } from "../widgets.js";

const TITLES = ["Space", "#Facts", "#To review", "#Sessions", "#Notes", "#Documents", "#Changed"];

/** @param {Place} place */
export function spaces({ caller }) {
  const list = paged(
    (page) => call("spaces", page),
    (results) => table(TITLES, results.map(row)),
    () =>
      empty(
        "spaces",
        "No spaces yet",
        "A space appears with its first memory. Try ",
        code('stillso remember "I live in Lisbon."'),
      ),
  );
  const lead = "Each space is one memory, kept apart from the others.";
  return [heading("Spaces", lead), !caller.user && opener(caller), list.element];
}

/** Names are stored as keyed hashes, so a space is found by its exact name. @param {Caller} caller */
function opener(caller) {
  const [tenant, user] = [
    h("input", { placeholder: "default" }),
    h("input", { required: true, placeholder: "Exact name" }),
  ];
  const open = () => location.assign(href({ tenant: tenant.value, user: user.value }, "facts"));
  return form(
    "toolbar",
    open,
    !caller.tenant && field("Tenant", tenant),
    field("User", user, "wide"),
    submit("Open", ""),
  );
}

/** @param {Space} space */
function row(space) {
  const scope = scopeOf(space);
  const tenant = space.tenant !== "default" && badge(space.tenant);
  const name = h("a", { class: "name", href: href(scope, "facts") }, spaceName(scope));
  /** @param {number} number */
  const amount = (number) => h("span", number ? "" : "muted", number.toLocaleString());
  const flags =
    space.flags > 0 && h("a", { class: "badge warn", href: href(scope, "review") }, space.flags.toLocaleString());
  return [
    h("span", "inline", name, tenant, scope.shared && h("span", "muted", "read by every user")),
    amount(space.facts),
    flags || amount(0),
    ...[space.sessions, space.notes, space.documents].map(amount),
    h("span", "muted", day(space.updated_at)),
  ];
}
