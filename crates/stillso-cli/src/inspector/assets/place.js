// Where is the person? The fragment holds the page, the space and the page's own fields, so no name reaches a log.

/** @type {Role[]} */
const ROLES = ["reader", "writer", "approver", "admin"];

/** @param {Caller} caller @returns {Place} */
export function here(caller) {
  const [, page = "", query] = location.hash.match(/^#\/([^?]*)\??(.*)$/) ?? [];
  const { tenant, user, agent, run, shared, ...params } = Object.fromEntries(new URLSearchParams(query));
  const scope = shared ? { tenant, shared: true } : { tenant, user: user ?? caller.user ?? undefined, agent, run };
  return { page, params, scope, caller };
}

/** @param {Scope} scope @param {string} page @param {Params} [params] */
export function href({ tenant, user, agent, run, shared }, page, params = {}) {
  const fields = Object.entries({ tenant, user, agent, run, shared: shared ? "yes" : "", ...params });
  const query = new URLSearchParams(fields.flatMap(([name, value]) => (value ? [[name, value]] : [])));
  return `#/${page}${query.size ? `?${query}` : ""}`;
}

/** Puts a page's fields in its address, without drawing it again. @param {Place} place @param {Params} params */
export function keep(place, params) {
  history.replaceState(null, "", href(place.scope, place.page, Object.assign(place.params, params)));
}

/** @param {SpaceName} name @returns {Scope} */
export function scopeOf({ tenant, kind, user, agent, run }) {
  if (kind === "shared") return { tenant, shared: true };
  return { tenant, user: user ?? undefined, agent: agent ?? undefined, run: run ?? undefined };
}

/** The space that an item is changed in. @param {Place} place @param {{shared: boolean}} item @returns {Scope} */
export const homeOf = ({ scope }, item) => (item.shared ? { tenant: scope.tenant, shared: true } : scope);

/** Whether to offer changes. The server decides whether to make them. @param {Caller} caller @param {Scope} scope */
export function mayWrite(caller, scope) {
  return scope.shared ? caller.role === "admin" && !caller.user : ROLES.indexOf(caller.role) > 0;
}

/** @param {Scope} scope */
export function spaceName({ user, agent, run, shared }) {
  return shared ? "Shared" : [user, agent, run].filter(Boolean).join(" / ");
}
