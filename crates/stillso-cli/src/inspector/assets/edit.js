// How is a fact corrected? Only the fields that the person changed are sent.

import { Refusal, write } from "./api.js";
import { h } from "./dom.js";
import { CATEGORIES, slotName } from "./fact.js";
import { asText } from "./format.js";
import { neverTrue, report } from "./outcome.js";
import { dialog } from "./overlays.js";
import { button, check, field, select } from "./widgets.js";

/** A longer value gets more than a line. */
const LINE = 56;

/** @param {Scope} scope @param {Fact} fact @param {Done} done */
export function edit(scope, fact, done) {
  const [plain, before] = [typeof fact.value === "string", asText(fact.value, 2)];
  const value = before.includes("\n") || before.length > LINE ? h("textarea", { rows: 4 }) : h("input");
  Object.assign(value, { value: before, required: true, autofocus: true });
  const texts = {
    value,
    subject: h("input", { required: true, value: fact.subject }),
    attribute: h("input", { required: true, value: fact.attribute }),
    scope: h("input", { value: fact.scope ?? "", placeholder: "None" }),
    category: select(fact.category ? CATEGORIES : { "": "None", ...CATEGORIES }, fact.category),
  };
  const boxes = {
    negated: h("input", { type: "checkbox", checked: fact.negated }),
    critical: h("input", { type: "checkbox", checked: fact.critical }),
  };
  /** @returns {[string, unknown][]} */
  const read = () => [
    ...Object.entries(texts).map(([name, input]) => /** @type {[string, unknown]} */ ([name, input.value])),
    ...Object.entries(boxes).map(([name, box]) => /** @type {[string, unknown]} */ ([name, box.checked])),
  ];
  const shown = new Map(read());
  const run = async () => {
    const changed = Object.fromEntries(read().filter(([name, now]) => now !== shown.get(name)));
    if (!Object.keys(changed).length) return;
    if ("value" in changed && !plain) changed.value = parse(value.value);
    report(scope, await write("edit", { ...scope, id: fact.id, ...changed }), done);
  };
  // A key names its value exactly, and has no slot to move to.
  const slot = !fact.key && [
    h("div", "pair", field("Subject", texts.subject), field("Attribute", texts.attribute)),
    h("div", "pair", field("Scope", texts.scope), field("Category", texts.category)),
  ];
  const body = [
    slot,
    field(plain ? "Value" : "Value, as JSON", value),
    h(
      "div",
      "checks",
      !fact.key && check(boxes.negated, "Negated: the value does not hold"),
      check(boxes.critical, "Critical: put it in every prompt"),
    ),
  ];
  const never = () => {
    element.close();
    neverTrue(scope, fact, done);
  };
  const other = button("This was never true", never, "quiet-danger aside");
  const element = dialog(`Edit ${slotName(fact)}`, body, { words: "Save", run, other });
  value.select();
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
