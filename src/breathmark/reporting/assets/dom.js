// Users' text reaches the page only through these functions, and so stays text.

export const byId = (id) => document.getElementById(id);

export function element(name, properties = {}, ...children) {
  const node = Object.assign(document.createElement(name), properties);
  node.append(...children.flat().filter((child) => child || child === 0));
  return node;
}

export function button(label, onclick, properties = {}) {
  return element("button", { type: "button", onclick, ...properties }, label);
}

export function escaped(text) {
  return String(text).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** Give a class to the elements whose attribute has one of these values, and to no others. */
export function markOnly(className, attribute, values) {
  for (const node of document.querySelectorAll(`.${className}[${attribute}]`)) node.classList.remove(className);
  const wanted = new Set(values.map(String));
  const selector = wanted.size === 1 ? `[${attribute}="${values[0]}"]` : `[${attribute}]`;
  const nodes = wanted.size ? [...document.querySelectorAll(selector)] : [];
  const marked = nodes.filter((node) => wanted.has(node.getAttribute(attribute)));
  for (const node of marked) node.classList.add(className);
  return marked;
}

export const dismissWarning = () => Object.assign(byId("notice"), { hidden: true });

export function warn(message) {
  byId("notice-words").textContent = message;
  byId("notice").hidden = false;
}
