// What the page was written with: its rows, and any corrections that it was handed on with.

import { byId } from "page/dom.js";

export const report = JSON.parse(byId("index").textContent);
export const handed = JSON.parse(byId("handed").textContent);

/** A value that this tab keeps through a reload, if the browser lets it. */
export function remembered(name, value) {
  const key = `breathmark:${name}:${location.pathname}:${report.served ? "" : report.rows.length}`;
  try {
    return value === undefined
      ? JSON.parse(sessionStorage.getItem(key))
      : sessionStorage.setItem(key, JSON.stringify(value));
  } catch {
    return null;
  }
}
