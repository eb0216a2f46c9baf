// How is the graph drawn so that it can be read?
//
// Each entity hangs from the first that leads to it, on a row of its own, so no two names overlap. A fact that
// closes a loop is a dashed curve. A lit path is laid out first, and so runs straight along the top.

import { styled, svg } from "./dom.js";
import { valueOf } from "./fact.js";

const [ROW, HEIGHT, PAD, BEND, MARGIN] = [42, 28, 11, 30, 24];
/** The widest that a name or an attribute is drawn. */
const [NAME, ATTRIBUTE] = [150, 120];

/**
 * @typedef {{name: string, edges: Edge[], branches: [Edge, Entity][], depth: number, x: number, y: number,
 *   width: number}} Entity
 * @typedef {{fact: Fact, from: Entity, to: Entity, lit: boolean, branch: boolean}} Edge
 */

const ruler = document.createElement("canvas").getContext("2d");

/** `text` within `most` pixels, and how wide it then is. @param {string} text @param {number} most */
function fit(text, most) {
  if (ruler) ruler.font = `500 12.5px ${getComputedStyle(document.body).fontFamily}`;
  /** @param {string} text */
  const measure = (text) => ruler?.measureText(text).width ?? 7 * text.length;
  const letters = [...text].slice(0, 60);
  let shown = letters.join("");
  while (measure(shown) > most && letters.pop()) shown = `${letters.join("")}…`;
  return { shown, width: Math.ceil(measure(shown)) };
}

/** @param {string} name */
const fold = (name) => name.normalize("NFKC").toLowerCase().replace(/^the /, "");

/** @param {Fact[]} path @param {Fact[]} others */
function connect(path, others) {
  /** @type {Map<string, Entity>} */
  const entities = new Map();
  /** @param {string} name */
  const entity = (name) => {
    const fresh = { name, edges: [], branches: [], depth: -1, x: 0, y: 0, width: fit(name, NAME).width + 2 * PAD };
    const found = entities.get(fold(name)) ?? fresh;
    entities.set(fold(name), found);
    return found;
  };
  const facts = [...path, ...others.filter((fact) => !path.some(({ id }) => id === fact.id))];
  const edges = facts.map((fact) => {
    const [from, to] = [entity(fact.subject), entity(valueOf(fact))];
    const edge = { fact, from, to, lit: path.includes(fact), branch: false };
    for (const end of new Set([from, to])) end.edges.push(edge);
    return edge;
  });
  return { entities, edges };
}

/** Hangs from `root` all that it reaches: the lit path, and then the nearest first. @param {Entity} root */
function grow(root) {
  const reached = [Object.assign(root, { depth: 0 })];
  for (const onlyLit of [true, false]) {
    for (const parent of reached) {
      for (const edge of parent.edges.filter((edge) => edge.lit || !onlyLit)) {
        const child = edge.from === parent ? edge.to : edge.from;
        if (child.depth >= 0) continue;
        [child.depth, edge.branch] = [parent.depth + 1, true];
        parent.branches.push([edge, child]);
        reached.push(child);
      }
    }
  }
}

/** @param {Entity} entity @returns {number} */
const height = (entity) => 1 + Math.max(0, ...entity.branches.map(([, child]) => height(child)));

/** Places `parent` and all below it, and gives the next free row. @param {Entity} parent @param {number} y @returns {number} */
function place(parent, y) {
  parent.y = y;
  /** @param {[Edge, Entity]} branch */
  const rank = ([edge, child]) => (edge.lit ? 1e6 : height(child));
  parent.branches.sort((a, b) => rank(b) - rank(a));
  const room = Math.max(0, ...parent.branches.map(([edge]) => fit(labelOf(edge.fact), ATTRIBUTE).width));
  for (const [, child] of parent.branches) child.x = parent.x + parent.width + BEND + room + 12;
  return parent.branches.reduce((y, [, child]) => place(child, y), y) + (parent.branches.length ? 0 : ROW);
}

/** @param {number} x @param {number} y @param {number} way */
const arrow = (x, y, way) => svg("path", { class: "head", d: `M${x} ${y}l${-7 * way} -3.5v7z` });

/** @param {Entity} parent @param {[Edge, Entity]} branch */
function drawBranch(parent, [{ fact, to, lit }, child]) {
  const [x, { y }] = [parent.x + parent.width, child];
  const turn = y === parent.y ? "" : `h6q8 0 8 8V${y - 8}q0 8 8 8`;
  const line = svg("path", { class: "line", d: `M${x} ${parent.y}${turn}H${child.x - 2}` });
  const head = to === child ? arrow(child.x - 1, y, 1) : arrow(x + BEND - 8, y, -1);
  const label = svg("text", { x: x + BEND - 2, y: y - 7 }, fit(labelOf(fact), ATTRIBUTE).shown);
  return svg("g", `edge ${lit ? "lit" : ""}`, svg("title", {}, fact.text), line, head, label);
}

/** The mark comes first, as a long label loses its end. @param {Fact} fact */
function labelOf({ attribute, internal }) {
  return internal ? `internal: ${attribute}` : attribute;
}

/** Loops swing out to the right of everything between their ends. @param {Edge} edge @param {Entity[]} all */
function drawLoop({ fact, from, to, lit }, all) {
  const between = all.filter(({ y }) => y >= Math.min(from.y, to.y) && y <= Math.max(from.y, to.y));
  const far = Math.max(...between.map(({ x, width }) => x + width)) + 28;
  const [start, end, { shown, width }] = [from.x + from.width, to.x + to.width, fit(labelOf(fact), ATTRIBUTE)];
  const [y1, y2] = [from.y + (from.branches.length ? 8 : 0), to.y + (to.branches.length ? 8 : 0)];
  const line = svg("path", {
    class: "line",
    d: `M${start} ${y1}H${far - 20}C${far} ${y1} ${far} ${y2} ${far - 20} ${y2}H${end + 2}`,
  });
  const label = svg("text", { x: far + 2, y: (y1 + y2) / 2 + 4 }, shown);
  const shape = svg(
    "g",
    `edge loop ${lit ? "lit" : ""}`,
    svg("title", {}, fact.text),
    line,
    arrow(end + 1, y2, -1),
    label,
  );
  return { shape, right: far + width };
}

/** @param {Entity} entity @param {(name: string) => string} link */
function drawEntity({ name, edges, depth, x, y, width }, link) {
  const kind = `entity ${edges.some((edge) => edge.lit) ? "lit" : ""} ${depth ? "" : "root"}`;
  const box = svg("rect", { x, y: y - HEIGHT / 2, width, height: HEIGHT, rx: 7 });
  const label = svg("text", { x: x + width / 2, y: y + 4.5 }, fit(name, NAME).shown);
  return svg("a", { class: kind, href: link(name) }, svg("title", {}, name), box, label);
}

/**
 * @param {{facts: Fact[], path: Fact[], centre: string}} graph
 * @param {(name: string) => string} link
 */
export function tree({ facts, path, centre }, link) {
  const { entities, edges } = connect(path, facts);
  const all = [...entities.values()];
  const busiest = all.toSorted((a, b) => b.edges.length - a.edges.length);
  let y = MARGIN + HEIGHT / 2;
  for (const root of [entities.get(fold(centre)), ...busiest]) {
    if (!root || root.depth >= 0) continue;
    grow(Object.assign(root, { x: MARGIN }));
    y = place(root, y) + 12;
  }
  // Later branches go underneath, so that the first, which may be lit, is not drawn over.
  const branches = all.flatMap((parent) => parent.branches.toReversed().map((branch) => drawBranch(parent, branch)));
  const loops = edges.filter((edge) => !edge.branch).map((edge) => drawLoop(edge, all));
  const width = Math.max(...all.map(({ x, width }) => x + width), ...loops.map(({ right }) => right)) + MARGIN;
  const size = { width, viewBox: `0 0 ${width} ${y - ROW - 12 + HEIGHT / 2 + MARGIN}` };
  const frame = { class: "graph", role: "group", "aria-label": "Entities, and the facts between them", ...size };
  const inOrder = all.toSorted((a, b) => a.y - b.y || a.x - b.x);
  const picture = svg(
    "svg",
    frame,
    loops.map(({ shape }) => shape),
    branches,
    inOrder.map((entity) => drawEntity(entity, link)),
  );
  // It shrinks a little to fit, and past that scrolls.
  return styled(picture, { "min-width": `${0.8 * width}px` });
}
