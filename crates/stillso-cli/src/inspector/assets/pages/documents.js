// Which documents can the agent cite?

import { itemMenu } from "../actions.js";
import { call } from "../api.js";
import { h } from "../dom.js";
import { count, day, size } from "../format.js";
import { homeOf } from "../place.js";
import { badge, code, disclosure, empty, heading, labels, paged } from "../widgets.js";

/** @param {Place} place */
export function documents(place) {
  /** @param {StoredDocument} stored @returns {Child} */
  const row = (stored) => {
    const { name, project, access } = stored;
    const readers = access && [...(access.users ?? []), ...(access.groups ?? [])].join(", ");
    const title = h(
      "span",
      "inline",
      h("b", {}, name),
      labels(stored),
      access && badge(`only ${readers || "admins"}`, "warn"),
    );
    const about = h(
      "small",
      {},
      `${count(stored.chunks, "passage")} · ${size(stored.bytes)} · ${day(stored.created_at)}`,
    );
    const read = async () =>
      h("pre", "well", (await call("document", { ...homeOf(place, stored), project, name })).text);
    return h(
      "li",
      "item",
      disclosure([title, about], read),
      itemMenu(place, stored, name, () => list.refresh()),
    );
  };
  const list = paged(
    (page) => call("documents", { ...place.scope, ...page }),
    (results) => h("ul", "card rows", results.map(row)),
    () => empty("documents", "No documents yet", "Add files with ", code("stillso ingest FILE"), "."),
  );
  return [heading("Documents", "Longer texts, recalled and cited a passage at a time."), list.element];
}
