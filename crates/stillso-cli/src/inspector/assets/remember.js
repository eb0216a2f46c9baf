// How does a person add what the agent does not know? By telling it, or by pointing at words that it missed.

import { Refusal, call, write } from "./api.js";
import { h } from "./dom.js";
import { said } from "./format.js";
import { report } from "./outcome.js";
import { attempt, dialog } from "./overlays.js";
import { field, form, select, submit } from "./widgets.js";

/** @param {Scope} scope @param {Done} done */
export function teller(scope, done) {
  const placeholder = "Tell it something, such as “I moved to Lisbon.”";
  const text = h("input", { required: true, placeholder, "aria-label": "Something to remember", autocomplete: "off" });
  const send = async () => {
    const reply = await write("remember", { ...scope, text: text.value });
    text.value = "";
    reportTold(scope, reply, done);
  };
  return form("card teller", () => attempt(send), text, submit("Remember"));
}

/** @param {Scope} scope @param {Replies["remember"]} reply @param {Done} done */
function reportTold(scope, { changes, unread, notices = [] }, done) {
  const kept = unread.map((sentence) => `Kept as text, with no fact read from it: “${sentence}”`);
  report(scope, { changes, notices: [...kept, ...notices] }, done, "No fact changed.");
}

/**
 * The words are dated as the turn is, so that an old sentence does not replace a newer value.
 * @param {Scope} scope @param {Message} message @param {Done} done
 */
export function rememberFrom(scope, message, done) {
  const segments = new Intl.Segmenter(undefined, { granularity: "sentence" }).segment(said(message));
  const sentences = [...segments].map(({ segment }) => segment.trim()).filter(Boolean);
  const words = h("textarea", { rows: 3, required: true }, sentences[0]);
  const sentence = select(Object.fromEntries(sentences.entries()));
  sentence.addEventListener("change", () => (words.value = sentences[sentence.selectedIndex]));
  const attribute = h("input", { placeholder: "None: read the facts from the words" });
  const run = async () => {
    const { item } = await call("item", { ...scope, id: message.item });
    const name = attribute.value.trim();
    const told = name ? { facts: [{ attribute: name, value: words.value }] } : { text: words.value };
    const reply = await write("remember", { ...scope, ...told, at: message.at, project: item?.project });
    if (!reply.changes.length && reply.unread.length) {
      const hint = "Say it more plainly, or name an attribute, whose value the words will be.";
      throw new Refusal({ code: "invalid_request", message: "no fact could be read from that", hint });
    }
    reportTold(scope, reply, done);
  };
  const body = [
    sentences.length > 1 && field("Sentence", sentence),
    field("Words", words),
    field("Attribute", attribute),
  ];
  dialog("Remember from this turn", body, { words: "Remember", run });
}
