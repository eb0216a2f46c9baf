// What does one version of a document say, and which others are there?

import { call } from "../api.js";
import { h } from "../dom.js";
import { is } from "../filter.js";
import { day, moment, size } from "../format.js";
import { href } from "../place.js";
import { backTo, badge, banner, heading, labels, paged, region, section } from "../widgets.js";

/** @type {Record<string, string>} */
const NOT_IN_FORCE = {
  superseded: "A later version has replaced this one.",
  scheduled: "This version is not in force yet.",
  retracted: "This version has been forgotten.",
  expired: "This version has expired.",
};

/** @param {Place} place */
export function documentPage({ scope, params: { name = "", version, project } }) {
  const body = region(async () => {
    const shown = await call("document", { ...scope, name, version, project });
    /** A name may be in use in several of the spaces that are read together. @param {StoredDocument} other */
    const isSame = (other) =>
      /** @type {const} */ (["shared", "team", "internal", "project"]).every((key) => other[key] === shown[key]);
    /** @param {StoredDocument} stored */
    const row = ({ id, status, created_at, valid_from, bytes }) => {
      const to = href(scope, "document", { name, version: id, project });
      const top = h("span", "inline", moment(created_at), status ? badge(status) : badge("in force", "good"));
      const about = h("small", {}, size(bytes), valid_from && ` · from ${day(valid_from)}`);
      return h(
        "li",
        {},
        h("a", { class: "turn match", href: to, "aria-current": id === shown.id && "true" }, top, about),
      );
    };
    const versions = paged(
      (page) => call("documents", { ...scope, ...page, project, all: true, filter: is("name", name) }),
      (results) => h("ol", "card rows versions", results.filter(isSame).toReversed().map(row)),
      () => h("p", "card inset muted", "None can be listed."),
    );
    const text = h("pre", { class: "card inset", dir: "auto" }, shown.text);
    return [
      shown.status && banner("warn", NOT_IN_FORCE[shown.status] ?? shown.status),
      h(
        "div",
        "columns",
        section("Text", text, h("p", "inline", labels(shown))),
        section("Versions", versions.element),
      ),
    ];
  });
  return [backTo(href(scope, "documents"), "Documents"), heading(name, "One version, as it was filed."), body.element];
}
