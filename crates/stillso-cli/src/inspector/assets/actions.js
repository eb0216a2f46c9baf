// What can a person do to what is remembered? Whatever can be undone happens at once; erasing asks first.

import { Refusal, write } from "./api.js";
import { h } from "./dom.js";
import { changeText, slotName } from "./fact.js";
import { asText, capital, count } from "./format.js";
import { attempt, dialog, menu, toast } from "./overlays.js";
import { homeOf, mayWrite } from "./place.js";
import { button, field } from "./widgets.js";

/** @typedef {import("./overlays.js").Choice} Choice */
/** @typedef {() => unknown} Done */

/** The most changes that a toast lists. */
const LISTED = 4;

/**
 * Says what a write did, and offers to take it back.
 * @param {Scope} scope @param {Changed} reply @param {Done} done @param {string} [otherwise]
 */
export function report(scope, { changes, notices = [] }, done, otherwise = "Nothing changed.") {
  const lines = changes.map((change) => h("p", {}, h("b", {}, capital(change.action)), " ", changeText(change)));
  const more = lines.length > LISTED && h("p", {}, `and ${lines.length - LISTED} more`);
  const id = changes.find(({ action }) => !["duplicate", "erased", "restored"].includes(action))?.fact.id;
  const undo = id && button("Undo", () => change("undo", scope, { id }, done));
  toast([lines.length ? lines.slice(0, LISTED) : otherwise, more, notices.map((notice) => h("p", {}, notice))], undo);
  done();
}

/**
 * @param {"forget" | "disable" | "enable" | "undo" | "resolve"} op
 * @param {Scope} scope @param {object} request @param {Done} done
 */
export function change(op, scope, request, done) {
  return attempt(async () => report(scope, await write(op, { ...scope, ...request }), done));
}

/** @param {Place} place @param {Fact} fact @param {Done} done */
export function factMenu(place, fact, done) {
  const [scope, { id }] = [homeOf(place, fact), fact];
  /** @param {"forget" | "disable" | "enable" | "undo"} op @param {string} help @returns {Choice} */
  const choice = (op, help) => ({ words: capital(op), help, run: () => change(op, scope, { id }, done) });
  const whileCurrent = [
    { words: "Edit", help: "Correct its value", run: () => edit(scope, fact, done) },
    fact.disabled ? choice("enable", "Serve it again") : choice("disable", "Stop serving it for now"),
    choice("forget", "Retract it, and keep its history"),
  ];
  const choices = [
    ...(["active", "scheduled"].includes(fact.status) ? whileCurrent : []),
    choice("undo", "Take back its latest change"),
    eraseChoice(scope, { id }, fact.text, done),
  ];
  return mayWrite(place.caller, scope) && menu(`Actions for ${fact.text}`, choices);
}

/** For a note or a document. @param {Place} place @param {Labelled} item @param {string} name @param {Done} done */
export function itemMenu(place, item, name, done) {
  const scope = homeOf(place, item);
  const erasing = eraseChoice(scope, { id: item.id }, name, done);
  return mayWrite(place.caller, scope) && menu(`Actions for ${name}`, [erasing]);
}

/** @param {Scope} scope @param {object} target @param {string} name @param {Done} done @returns {Choice} */
function eraseChoice(scope, target, name, done) {
  return { words: "Erase", help: "Destroy it for good", tone: "danger", run: () => erase(scope, target, name, done) };
}

/** @param {Scope} scope @param {object} target @param {string} name @param {Done} done */
export function erase(scope, target, name, done) {
  const warning = "This destroys it and what was derived from it, and cannot be undone. No earlier value comes back.";
  const run = async () => {
    const { receipt, changes = [] } = await write("erase", { ...scope, ...target });
    const gated = changes.length > 0 && ` ${count(changes.length, "fact")} must be approved first: see Review.`;
    const review = receipt.review.length > 0 && ` ${count(receipt.review.length, "other item")} may say the same.`;
    const show = () => dialog("Signed receipt", h("pre", "well", asText(receipt, 2)));
    toast([h("b", {}, "Erased"), ` ${count(receipt.erased, "item")}.`, gated, review], button("Receipt", show));
    done();
  };
  const body = [h("p", "well", name), h("p", "muted", warning)];
  dialog("Erase for good?", body, { words: "Erase", tone: "danger", run });
}

/** @param {Scope} scope @param {Fact} fact @param {Done} done */
function edit(scope, fact, done) {
  const [plain, before] = [typeof fact.value === "string", asText(fact.value, 2)];
  const input = before.includes("\n") ? h("textarea", { rows: 6, required: true }) : h("input", { required: true });
  const critical = h("input", { type: "checkbox", checked: fact.critical });
  input.value = before;
  const shown = input.value;
  const run = async () => {
    const value = input.value === shown ? {} : { value: plain ? input.value : parse(input.value) };
    const label = critical.checked === fact.critical ? {} : { critical: critical.checked };
    if (!Object.keys({ ...value, ...label }).length) return;
    report(scope, await write("edit", { ...scope, id: fact.id, ...value, ...label }), done);
  };
  const body = [
    field(plain ? "Value" : "Value, as JSON", input),
    h("label", "check", critical, "Critical: put it in every prompt"),
  ];
  dialog(`Edit ${slotName(fact)}`, body, { words: "Save", run });
  input.select();
}

/** @param {string} text @returns {unknown} */
function parse(text) {
  try {
    return JSON.parse(text);
  } catch {
    throw new Refusal({
      code: "invalid_request",
      message: "the value is not JSON",
      hint: "Put text in double quotes.",
    });
  }
}
