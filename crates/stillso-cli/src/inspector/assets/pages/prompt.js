// What would a model be told for a question, and why?

import { call } from "../api.js";
import { h, styled } from "../dom.js";
import { asText, capital, count, said } from "../format.js";
import { href, keep } from "../place.js";
import { badge, empty, field, form, heading, labels, notices, region, section, submit, table } from "../widgets.js";

const BUDGET = "600";

/** The colour of each section that holds memory. The rest are grey. @type {Record<string, number>} */
const COLOURS = {
  matching_facts: 1,
  other_facts: 2,
  critical_facts: 3,
  standing_facts: 11,
  recalled: 4,
  knowledge: 5,
  history: 6,
  last_turns: 7,
  summary: 8,
  state: 9,
  artifacts: 10,
};

/** @param {Place} place */
export function prompt(place) {
  const { params, scope } = place;
  const question = h("input", { required: true, value: params.q, placeholder: "Where should we go for dinner?" });
  const budget = h("input", { type: "number", required: true, min: 1, value: params.budget ?? BUDGET });
  const session = h("input", { value: params.session, placeholder: "None", list: "sessions", autocomplete: "off" });
  const known = h("datalist", { id: "sessions" });
  // These are only suggestions: any name can be typed.
  call("sessions", scope).then(
    ({ results }) => known.append(...results.map(({ id }) => new Option(id))),
    () => {},
  );
  const result = region(() => build(place));
  const send = () => {
    keep(place, { q: question.value.trim(), budget: budget.value, session: session.value });
    return result.refresh();
  };
  const fields = [field("Question", question, "wide"), field("Session", session), field("Budget", budget, "narrow")];
  const lead = "What a model would be told, where the tokens go, and what does not fit.";
  return [heading("Prompt", lead), form("toolbar", send, fields, known, submit("Build")), result.element];
}

/** @param {Place} place */
async function build({ scope, params: { q: query, budget, session } }) {
  if (!query)
    return empty("prompt", "Ask a question", "You will see the prompt that is built for it. No reply is generated.");
  const [built, found] = await Promise.all([
    call("context", {
      ...scope,
      query,
      budget: Number(budget ?? BUDGET),
      session: session || undefined,
      explain: true,
    }),
    // A prompt holds nothing internal unless that is asked for, so neither do its hits.
    call("recall", { ...scope, query, explain: true, internal: Boolean(scope.internal) }),
  ]);
  const hits = found.results.length
    ? h("ol", "card rows", found.results.map(hit))
    : h("p", "card inset muted", "Nothing is close to this question. The user's facts are offered all the same.");
  const messages = built.messages.map((message) => {
    const calls = Boolean(message.tool_calls) && asText(message.tool_calls, 2);
    return h("li", "turn", h("b", {}, message.role), h("pre", {}, said(message), calls));
  });
  const text = messages.length ? h("ol", "card rows", messages) : h("p", "card inset muted", "It is empty.");
  return [
    notices(built),
    usage(built),
    leftOut(scope, built),
    h("div", "columns even", section("Why each hit ranked", hits), section("The prompt", text)),
  ];
}

/** @param {HTMLElement} element @param {Section} section */
const coloured = (element, { name }) => styled(element, { background: `var(--series-${COLOURS[name] ?? 0})` });

/** @param {Section} section */
const title = ({ name }) => capital(name.replaceAll("_", " "));

/** @param {Prompt} built */
function usage({ tokens, budget, sections }) {
  const parts = sections
    .filter((section) => section.tokens)
    .map((section) => {
      const part = coloured(h("span", { title: `${title(section)}: ${section.tokens}` }), section);
      return styled(part, { width: `${(100 * section.tokens) / budget}%` });
    });
  const rows = sections.map((section) => [
    h("span", "key", coloured(h("i", "swatch"), section), title(section)),
    section.tokens.toLocaleString(),
    section.left_out ? badge(section.left_out.toLocaleString(), "warn") : h("span", "muted", "–"),
    ...[section.kept, section.pruned, section.summarised].map((n) =>
      n ? n.toLocaleString() : h("span", "muted", "–"),
    ),
  ]);
  const total = h(
    "p",
    {},
    h("b", "total", tokens.toLocaleString()),
    h("span", "muted", ` of ${budget.toLocaleString()} tokens`),
  );
  const meter = h("div", { class: "meter", "aria-hidden": "true" }, parts);
  const details = table(["Section", "#Tokens", "#Left out", "#Kept", "#Shortened", "#Summarised"], rows);
  return h("div", "card usage", h("div", "inset", total, meter), details);
}

/** The engine names what it offered to a section. It only counts the rest. @param {Scope} scope @param {Prompt} built */
function leftOut(scope, { sections, left_out = [] }) {
  const parts = sections
    .filter((section) => section.left_out)
    .map((section) => {
      const named = left_out.filter((item) => item.section === section.name);
      const rows = named.map(({ id, text }) =>
        h("li", {}, h("a", { href: href(scope, "item", { id }), dir: "auto" }, text)),
      );
      const rest = section.left_out - named.length;
      const more =
        rest > 0 && h("li", "muted", `${count(rest, named.length ? "more item" : "item")}, not weighed one by one`);
      return h(
        "li",
        "hit inset",
        h("b", {}, title(section)),
        h("ul", { class: "clamp left-out", tabindex: 0 }, rows, more),
      );
    });
  return parts.length > 0 && section("What was left out", h("ul", "card rows", parts));
}

/** @param {Hit} found */
function hit(found) {
  const { kind, text, score, session, document, outdated = [], explain = {}, path = [] } = found;
  const parts = Object.entries(explain)
    .filter(([, part]) => Math.abs(part) >= 0.005)
    .sort(([, a], [, b]) => b - a);
  const why = parts.map(([name, part]) =>
    h("span", {}, `${name} `, h("b", {}, name === "hops" ? String(part) : part.toFixed(2))),
  );
  const stale = outdated.map(({ was }) => badge(`outdated: ${was}`, "warn"));
  const about = h(
    "span",
    "inline",
    badge(kind, kind === "fact" ? "good" : ""),
    labels({ ...found, tags: [] }),
    h("small", {}, document ?? session),
    stale,
  );
  const through =
    path.length > 1 &&
    h(
      "small",
      {},
      `Through ${path
        .slice(0, -1)
        .map((fact) => fact.text)
        .join(" → ")}`,
    );
  const top = h("div", "spread", about, h("b", { class: "score", title: "Score" }, score.toFixed(2)));
  return h("li", "hit inset", top, h("p", { class: "clamp", dir: "auto" }, text), through, h("p", "why", why));
}
