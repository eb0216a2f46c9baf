// How is a whole memory tidied? Two names are joined, two users are merged, or old turns are read again. Each
// shows what it would do before it does it.

import { call, write } from "./api.js";
import { h } from "./dom.js";
import { allOf, isLike } from "./filter.js";
import { count } from "./format.js";
import { changeLine, report } from "./outcome.js";
import { dialog, menuButton, previewed, toast } from "./overlays.js";
import { may } from "./rights.js";
import { banner, field, sample } from "./widgets.js";

/** The most facts that the preview of an alias asks for. */
const PREVIEWED = 1000;

/** @param {Place} place @param {Done} done */
export function tidyMenu({ caller, scope }, done) {
  const choices = /** @type {const} */ ([
    ["alias", "Join two names", "They mean one person or thing", alias],
    ["merge", "Merge another user", "Move their whole memory here", merge],
    ["reread", "Read old turns again", "Drop what an older release misread", reread],
  ])
    .filter(([op]) => may(caller, scope, op))
    .map(([, words, help, start]) => ({ words, help, run: () => start(scope, done) }));
  return choices.length > 0 && menuButton("Tidy up", choices);
}

/** @param {Scope} scope @param {Done} done */
function alias(scope, done) {
  const [from, to] = ["Bob", "Robert Hale"].map((placeholder) => h("input", { required: true, placeholder }));
  const plan = async () => {
    const [entity, same_as] = [from.value.trim(), to.value.trim()];
    const filter = allOf(isLike("subject", entity), "status != 'flagged'");
    const { results, cursor } = await call("facts", { ...scope, filter, all: true, limit: PREVIEWED });
    const moved = results.filter(
      (fact) => !fact.team && fact.shared === !!scope.shared && !!fact.internal === !!scope.internal,
    );
    const amount = `${cursor ? "More than " : ""}${count(moved.length, "fact")}`;
    const body = [
      h("p", {}, `${amount} about “${entity}” will be filed under “${same_as}”, and either name will find them.`),
      sample(moved, ({ text }) => h("p", { dir: "auto" }, text)),
      h("p", "muted", "Where two values disagree, the later holds. This can be undone."),
    ];
    const run = async () => report(scope, await write("alias", { ...scope, entity, same_as }), done);
    return { body, confirm: { words: "Join", run } };
  };
  const body = [field("This name", from), field("Means the same as", to), h("small", {}, "“user” is the user.")];
  dialog("Join two names", body, { words: "Preview", run: async () => previewed("Join these names?", plan) });
}

/** @param {Scope} scope @param {Done} done */
function merge(scope, done) {
  const other = h("input", { required: true, placeholder: "Their exact name" });
  const plan = async () => {
    const from = other.value;
    const [{ changes }, theirs] = await Promise.all([
      call("merge", { ...scope, from, dry_run: true }),
      call("stats", { tenant: scope.tenant ?? "default", user: from }),
    ]);
    if (!theirs.spaces) return { body: h("p", "muted", `“${from}” has no memory, so there is nothing to merge.`) };
    const kinds = /** @type {const} */ (["fact", "message", "note", "document"]);
    const amounts = kinds.filter((kind) => theirs[`${kind}s`]).map((kind) => count(theirs[`${kind}s`], kind));
    const held = new Intl.ListFormat("en").format(amounts) || "only history";
    const run = async () => {
      const reply = await write("merge", { ...scope, from });
      toast([h("b", {}, "Merged"), ` “${from}” into “${scope.user}”. `, reply.notices?.join(" ")]);
      done();
    };
    const body = [
      h("p", {}, `“${from}” has ${held}. All of it moves to “${scope.user}”, and “${from}” is left with nothing.`),
      sample(changes, changeLine),
      banner("warn", "A merge cannot be undone."),
    ];
    return { body, confirm: { words: "Merge for good", tone: "danger", run } };
  };
  const body = [h("p", "muted", `Their whole memory will move into that of “${scope.user}”.`), field("User", other)];
  dialog("Merge another user", body, { words: "Preview", run: async () => previewed("Merge these users?", plan) });
}

/** @param {Scope} scope @param {Done} done */
function reread(scope, done) {
  previewed("Read old turns again?", async () => {
    const reply = await call("reread", { ...scope, dry_run: true });
    if (!reply.changes.length) return { body: h("p", "muted", "Reading them again would change nothing.") };
    const run = async () => report(scope, await write("reread", scope), done);
    const body = [
      h("p", {}, "An older release misread some turns. What it replaced comes back, and this can be undone."),
      sample(reply.changes, changeLine),
    ];
    return { body, confirm: { words: `Make ${count(reply.changes.length, "change")}`, run } };
  });
}
