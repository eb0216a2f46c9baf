// Where is the person? The fragment holds the page, the space and the page's own fields, so no name reaches a log.

/** @param {Caller} caller @returns {Place} */
export function here(caller) {
  const [, page = "", query] = location.hash.match(/^#\/([^?]*)\??(.*)$/) ?? [];
  const fields = Object.fromEntries(new URLSearchParams(query));
  const { tenant, user = caller.user, agent, run, team, shared, internal, ...params } = fields;
  const kind = shared ? "shared" : team ? "team" : "user";
  return { page, params, scope: scopeOf({ tenant, kind, user, agent, run, team, internal: !!internal }), caller };
}

/** @param {Scope} scope @param {string} page @param {Params} [params] */
export function href({ tenant, user, agent, run, team, shared, internal }, page, params = {}) {
  const marks = { shared: shared && "yes", internal: internal && "yes" };
  const fields = Object.entries({ tenant, user, agent, run, team, ...marks, ...params });
  const query = new URLSearchParams(fields.flatMap(([name, value]) => (value ? [[name, value]] : [])));
  return `#/${page}${query.size ? `?${query}` : ""}`;
}

/** Puts a page's fields in its address, without drawing it again. @param {Place} place @param {Params} params */
export function keep(place, params) {
  history.replaceState(null, "", href(place.scope, place.page, Object.assign(place.params, params)));
}

/** `internal` is true or left out: false would hide what is internal from staff. @param {SpaceName} name @returns {Scope} */
export function scopeOf({ tenant, kind, user, agent, run, team, internal }) {
  if (kind === "team") return { tenant, team };
  const common = { tenant, internal: internal || undefined };
  if (kind === "shared") return { ...common, shared: true };
  return { ...common, user: user ?? undefined, agent: agent ?? undefined, run: run ?? undefined };
}

/**
 * The space that an item is changed in.
 * @param {Place} place @param {{shared?: boolean, team?: string, internal?: boolean}} item
 */
export function homeOf({ scope }, { shared, team, internal }) {
  return scopeOf({ ...scope, kind: team ? "team" : shared ? "shared" : "user", team, internal });
}

/** @param {Scope} scope */
export function spaceName({ user, agent, run, team, shared }) {
  return shared ? "Shared" : (team ?? [user, agent, run].filter(Boolean).join(" / "));
}
