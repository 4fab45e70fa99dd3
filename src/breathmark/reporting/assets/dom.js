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

export function counted(count, noun, plural = `${noun}s`) {
  return `${count.toLocaleString("en")} ${count === 1 ? noun : plural}`;
}

export const percent = (share) => `${Math.round(100 * share)}%`;

export const primed = (letters) => letters.replace(/'{4,}/g, (primes) => `(${primes.length})`).replaceAll("'", "′");

export function warn(message) {
  Object.assign(byId("notice"), { textContent: message, hidden: false });
}
