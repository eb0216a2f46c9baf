// What has the agent noted?

import { itemMenu } from "../actions.js";
import { call } from "../api.js";
import { h } from "../dom.js";
import { allOf, within } from "../filter.js";
import { day } from "../format.js";
import { code, empty, heading, labels, paged } from "../widgets.js";

/** @param {Place} place */
export function notes(place) {
  /** @param {Note} note @returns {Child} */
  const row = (note) => {
    const about = [note.actor, day(note.created_at), note.expires_at && `expires ${day(note.expires_at)}`];
    const byline = h("div", "inline", h("small", {}, about.filter(Boolean).join(" · ")), labels(note));
    const words = h("div", "said", h("p", { class: "text", dir: "auto" }, note.text), byline);
    return h(
      "li",
      "item inset",
      words,
      itemMenu(place, note, note.text, () => list.refresh()),
    );
  };
  const list = paged(
    (page) => call("notes", { ...place.scope, ...page, filter: allOf(within(place.scope)) }),
    (results) => h("ul", "card rows", results.map(row)),
    () => empty("notes", "No notes yet", "Write one with ", code('stillso note "…"'), "."),
  );
  return [heading("Notes", "Short texts that are recalled when they bear on a question."), list.element];
}
