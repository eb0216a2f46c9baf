// How is a page built? Only from elements and text nodes: no string is ever parsed as markup.

/** @typedef {Record<string, string | number | boolean | undefined | ((event: any) => unknown)>} Attributes */

/**
 * An element. A string in place of the attributes is its class, and a function is a listener.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Attributes} [attributes]
 * @param {Child[]} children
 */
export function h(tag, attributes = {}, ...children) {
  return fill(set(document.createElement(tag), attributes), children);
}

/** @param {string} tag @param {string | Attributes} attributes @param {Child[]} children */
export function svg(tag, attributes, ...children) {
  return fill(set(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes), children);
}

/** @template {Element} E @param {E} element @param {Child[]} children */
export function fill(element, ...children) {
  element.replaceChildren(...flatten(children));
  return element;
}

/**
 * The pages' policy forbids the `style` attribute, but not this.
 * @template {HTMLElement | SVGElement} E @param {E} element @param {Record<string, string>} properties
 */
export function styled(element, properties) {
  for (const [name, value] of Object.entries(properties)) element.style.setProperty(name, value);
  return element;
}

/** @param {Child} child @returns {(Node | string)[]} */
function flatten(child) {
  return Array.isArray(child) ? child.flatMap(flatten) : child ? [child] : [];
}

/** @template {Element} E @param {E} element @param {string | Attributes} attributes */
function set(element, attributes) {
  for (const [name, value] of Object.entries(typeof attributes === "string" ? { class: attributes } : attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== undefined && value !== false) element.setAttribute(name, value === true ? "" : String(value));
  }
  return element;
}
