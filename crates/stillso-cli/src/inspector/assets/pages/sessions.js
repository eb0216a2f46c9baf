// Which conversations are kept, and in which was something said?

import { call } from "../api.js";
import { h } from "../dom.js";
import { moment } from "../format.js";
import { href } from "../place.js";
import { toolbar } from "../toolbar.js";
import { searchTurns } from "../turn-search.js";
import { badge, code, empty, field, heading, paged, region, table } from "../widgets.js";

/** @param {Place} place */
export function sessions(place) {
  const { scope, params } = place;
  const q = h("input", { type: "search", placeholder: "Something that was said" });
  const tools = toolbar(place, { q }, () => shown.refresh(), field("Search all sessions", q, "wide"));
  const shown = region(async () => (params.q ? searchTurns(scope, params.q) : list(scope)));
  return [heading("Sessions", "Conversations, with what the agent kept beside them."), tools.element, shown.element];
}

/** @param {Scope} scope */
function list(scope) {
  /** @param {Session} session */
  const row = ({ id, project, messages, created_at, updated_at }) => {
    const name = h("a", { class: "name", href: href(scope, "session", { id }) }, id);
    const times = [created_at, updated_at].map((time) => h("span", "muted", moment(time)));
    return [h("span", "inline", name, project && badge(`project ${project}`)), messages.toLocaleString(), ...times];
  };
  return paged(
    (page) => call("sessions", { ...scope, ...page }),
    (results) => table(["Session", "#Messages", "#Started", "#Changed"], results.map(row)),
    () => empty("sessions", "No sessions yet", "Turns that are sent to ", code("append"), " are kept here, whole."),
  ).element;
}
