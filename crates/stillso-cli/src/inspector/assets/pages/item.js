// What does an id lead to? A fact or a turn has a page of its own, and this gives way to it. All else is shown here.

import { Refusal, call } from "../api.js";
import { h } from "../dom.js";
import { foundRow, pageOf } from "../found.js";
import { empty, heading, region } from "../widgets.js";

/** @param {Place} place */
export function item({ scope, params }) {
  const top = heading("Source", "The words as they are kept.");
  const shown = region(async () => {
    const found = await call("item", { ...scope, id: params.id }).catch(missing);
    if (!found) return empty("search", "There is no such item", "It may have been erased, or be in another space.");
    const page = found.item?.kind !== "document" && pageOf(scope, found);
    if (page && top.isConnected) location.replace(page.to);
    const told = !page && found.item?.kind === "message";
    return [
      h("ul", "card rows", foundRow(scope, found)),
      told && h("p", "muted", "This was given to be remembered, outside any session."),
    ];
  });
  return [top, shown.element];
}

/** @param {unknown} error */
function missing(error) {
  if (!(error instanceof Refusal && error.code === "not_found")) throw error;
}
