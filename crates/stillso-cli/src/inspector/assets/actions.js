// What can a person do to one item? Whatever can be undone happens at once; erasing asks first.

import { write } from "./api.js";
import { h } from "./dom.js";
import { edit } from "./edit.js";
import { change, neverTrue, reportErasure } from "./outcome.js";
import { dialog, menu } from "./overlays.js";
import { homeOf } from "./place.js";
import { may } from "./rights.js";

/** @typedef {import("./overlays.js").Choice & {op: import("./rights.js").Write}} Choice */

export const FOR_GOOD = "This cannot be undone. What was derived goes too, and no earlier value comes back.";

/** @param {Place} place @param {Fact} fact @param {Done} done */
export function factMenu(place, fact, done) {
  const [scope, { id }] = [homeOf(place, fact), fact];
  /** @param {"forget" | "disable" | "enable" | "undo"} op @param {string} words @param {string} help @returns {Choice} */
  const simple = (op, words, help) => ({ op, words, help, run: () => change(op, scope, { id }, done) });
  /** @type {Choice[]} */
  const whileCurrent = [
    { op: "edit", words: "Edit", help: "Correct what it says, or of whom", run: () => edit(scope, fact, done) },
    fact.disabled
      ? simple("enable", "Enable", "Serve it again")
      : simple("disable", "Disable", "Stop serving it for now"),
    simple("forget", "Forget", "Retract it, and keep its history"),
    {
      op: "forget",
      words: "This was never true",
      help: "Bring back what it replaced",
      run: () => neverTrue(scope, fact, done),
    },
  ];
  const choices = [
    ...(["active", "scheduled"].includes(fact.status) ? whileCurrent : []),
    simple("undo", "Undo", "Take back its latest change"),
    eraseChoice(scope, { id }, fact.text, done),
  ];
  return allowed(place, scope, fact.text, choices);
}

/** For a note or a document. @param {Place} place @param {Labelled} item @param {string} name @param {Done} done */
export function itemMenu(place, item, name, done) {
  const scope = homeOf(place, item);
  return allowed(place, scope, name, [eraseChoice(scope, { id: item.id }, name, done)]);
}

/** @param {Place} place @param {Scope} scope @param {string} name @param {Choice[]} choices */
function allowed({ caller }, scope, name, choices) {
  const offered = choices.filter(({ op }) => may(caller, scope, op));
  return offered.length > 0 && menu(`Actions for ${name}`, offered);
}

/** @param {Scope} scope @param {object} target @param {string} name @param {Done} done @returns {Choice} */
function eraseChoice(scope, target, name, done) {
  const run = () => erase(scope, target, name, done);
  return { op: "erase", words: "Erase", help: "Destroy it for good", tone: "danger", run };
}

/** @param {Scope} scope @param {object} target @param {string} name @param {Done} done */
export function erase(scope, target, name, done) {
  const run = async () => reportErasure([await write("erase", { ...scope, ...target })], done);
  const body = [h("p", "well", name), h("p", "muted", FOR_GOOD)];
  dialog("Erase for good?", body, { words: "Erase", tone: "danger", run });
}
