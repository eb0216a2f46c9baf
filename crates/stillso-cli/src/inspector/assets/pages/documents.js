// Which documents can the agent cite?

import { itemMenu } from "../actions.js";
import { call } from "../api.js";
import { h } from "../dom.js";
import { allOf, within } from "../filter.js";
import { count, day, size } from "../format.js";
import { href } from "../place.js";
import { toolbar } from "../toolbar.js";
import { badge, check, code, empty, heading, labels, paged } from "../widgets.js";

/** @param {Place} place */
export function documents(place) {
  const { scope, params } = place;
  /** @param {StoredDocument} stored @returns {Child} */
  const row = (stored) => {
    const { id, name, project, access, status } = stored;
    const readers = access && [...(access.users ?? []), ...(access.groups ?? [])].join(", ");
    const to = href(scope, "document", { name, version: id, project: project ?? undefined });
    const marks = [status && badge(status), labels(stored), access && badge(`only ${readers || "admins"}`, "warn")];
    const about = `${count(stored.chunks, "passage")} · ${size(stored.bytes)} · ${day(stored.created_at)}`;
    const title = h("span", "inline", h("a", { class: "name", href: to }, name), marks);
    const menu = itemMenu(place, stored, name, () => list.refresh());
    return h("li", "item inset", h("div", "said", title, h("small", {}, about)), menu);
  };
  const all = h("input", { type: "checkbox" });
  const tools = toolbar(place, { all }, () => list.restart(), check(all, "Also versions that are not in force"));
  const list = paged(
    (page) => call("documents", { ...scope, ...page, all: Boolean(params.all), filter: allOf(within(scope)) }),
    (results) => h("ul", "card rows", results.map(row)),
    () => empty("documents", "No documents yet", "Add files with ", code("stillso ingest FILE"), "."),
  );
  return [heading("Documents", "Longer texts, recalled and cited a passage at a time."), tools.element, list.element];
}
