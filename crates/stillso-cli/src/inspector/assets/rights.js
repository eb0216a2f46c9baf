// Which changes are offered? Those that the key could make. The server decides whether to make them.

/** @typedef {"remember" | "edit" | "alias" | "merge" | "reread" | "erase" | "forget" | "disable" | "enable" | "undo" | "resolve"} Write */

/** What any member may do in a team's space. @type {Write[]} */
const OF_MEMBERS = ["edit", "forget", "undo", "resolve"];

/** @param {Caller} caller @param {Scope} scope @param {Write} op */
export function may(caller, scope, op) {
  const runsTheTenant = caller.role === "admin" && !caller.user;
  if (caller.role === "reader") return false;
  if (op === "merge") return !caller.user && Boolean(scope.user) && !(scope.agent || scope.run || scope.internal);
  if (scope.team) return OF_MEMBERS.includes(op) || (runsTheTenant && op === "erase");
  return !scope.shared || runsTheTenant;
}
