// Keeping the keyboard's place. The map and the row of letters are each one stop for the Tab key.

import { byId } from "page/dom.js";

const GROUPS = ["map", "form"];
const stops = {}; // the id of each group's own

const controlsIn = (node) => [...node.querySelectorAll("button, a")];

function markStops() {
  for (const group of GROUPS) {
    const controls = controlsIn(byId(group));
    const stop = controls.find((node) => node.id === stops[group]) ?? controls[0];
    for (const node of controls) node.tabIndex = node === stop ? 0 : -1;
  }
}

/** Redraw something, and give the focus back to the control of the same id, or else to the score. */
export function keepingFocus(redraw) {
  const focused = document.activeElement;
  redraw();
  markStops();
  if (focused.isConnected) return;
  const again = focused.id && byId(focused.id);
  (again && !again.disabled ? again : byId("score")).focus({ preventScroll: true });
}

/** The control of the next row that has any, nearest above or below this one. */
function beside(focused, step) {
  const rows = [...byId("map").querySelectorAll(".row")].filter((row) => controlsIn(row).length);
  const row = rows[rows.indexOf(focused.closest(".row")) + step];
  const { left, right } = focused.getBoundingClientRect();
  const distance = (node) => {
    const box = node.getBoundingClientRect();
    return Math.max(box.left - (left + right) / 2, (left + right) / 2 - box.right, 0);
  };
  return row && controlsIn(row).reduce((best, node) => (distance(node) < distance(best) ? node : best));
}

/** What the arrow keys do within a group, or nothing if the focus is in none. */
export function groupKeys(focused) {
  const row = focused.closest?.("#map .row, #form");
  if (!row) return undefined;
  const controls = controlsIn(row);
  const go = (node) => () => node()?.focus();
  return {
    arrowleft: go(() => controls[controls.indexOf(focused) - 1]),
    arrowright: go(() => controls[controls.indexOf(focused) + 1]),
    home: go(() => controls[0]),
    end: go(() => controls.at(-1)),
    ...(row.id !== "form" && { arrowup: go(() => beside(focused, -1)), arrowdown: go(() => beside(focused, 1)) }),
  };
}

addEventListener("focusin", ({ target }) => {
  const group = GROUPS.find((id) => byId(id).contains(target));
  if (!group || !target.matches("button, a")) return;
  stops[group] = target.id;
  markStops();
});
