// Which conversations are kept?

import { call } from "../api.js";
import { h } from "../dom.js";
import { moment } from "../format.js";
import { href } from "../place.js";
import { badge, code, empty, heading, paged, table } from "../widgets.js";

/** @param {Place} place */
export function sessions({ scope }) {
  /** @param {Session} session */
  const row = ({ id, project, messages, created_at, updated_at }) => {
    const name = h("a", { class: "name", href: href(scope, "session", { id }) }, id);
    const times = [created_at, updated_at].map((time) => h("span", "muted", moment(time)));
    return [h("span", "inline", name, project && badge(`project ${project}`)), messages.toLocaleString(), ...times];
  };
  const list = paged(
    (page) => call("sessions", { ...scope, ...page }),
    (results) => table(["Session", "#Messages", "#Started", "#Changed"], results.map(row)),
    () => empty("sessions", "No sessions yet", "Turns that are sent to ", code("append"), " are kept here, whole."),
  );
  return [heading("Sessions", "Conversations, with what the agent kept beside them."), list.element];
}
