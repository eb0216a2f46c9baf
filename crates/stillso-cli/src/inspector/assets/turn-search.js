// Where was something said? In the turns that have the words, or else in those nearest in meaning. A hit opens its turn.

import { call } from "./api.js";
import { h } from "./dom.js";
import { allOf, is, textsWith } from "./filter.js";
import { capital, moment } from "./format.js";
import { outdated, turnLink } from "./found.js";
import { PAGE, badge, banner, empty, notices } from "./widgets.js";

/** Beyond a few, turns that lack the words are noise. */
const NEAREST = 10;

/** @param {Scope} scope @param {string} query @param {string} [session] With none, every session is searched. */
export async function searchTurns(scope, query, session) {
  const among = session === undefined ? "session IS NOT NULL" : is("session", session);
  const request = { ...scope, query, kinds: ["message"] };
  const exact = await call("recall", { ...request, filter: allOf(among, textsWith(query)), limit: PAGE });
  const reply = exact.results.length ? exact : await call("recall", { ...request, filter: among, limit: NEAREST });
  /** @param {Hit} hit */
  const row = (hit) => {
    const where = h("b", {}, session === undefined && `${hit.session} · `, capital(hit.role ?? ""));
    const who = h("span", "inline", where, hit.internal && badge("internal", "warn"));
    const top = h("div", "spread", who, h("small", {}, hit.at && moment(hit.at)));
    const text = h("p", { class: "text clamp", dir: "auto" }, hit.text);
    return h("li", {}, h("a", { class: "turn match", href: turnLink(scope, hit) }, top, text, outdated(hit)));
  };
  const cut = reply.results.length === PAGE && h("p", "muted", `These are the ${PAGE} best matches.`);
  if (!reply.results.length) return [notices(reply), empty("search", "No turn matches", "Try other words.")];
  const near = reply !== exact && banner("info", "No turn has all of these words. These are the nearest in meaning.");
  return [near, notices(reply), h("ol", "card rows", reply.results.map(row)), cut];
}
