// A piece's cadences, keys and parts of the form, as lists of labels, and the edits that a user makes to them.
// Each edit returns the new list and the label that it has made the user's, or nothing if it cannot be done.

import { exactly, NEAR, quarters } from "page/time.js";

export const startOf = (label) => quarters(label.onset);
export const endOf = (label) => quarters(label.end);
export const inOrder = (list) => list.toSorted((a, b) => startOf(a) - startOf(b) || (a.depth ?? 0) - (b.depth ?? 0));
export const isSame = (one, other) => one.onset === other.onset && (one.depth ?? 0) === (other.depth ?? 0);
export const keyAt = (keys, time) => (keys.findLast((key) => startOf(key) <= time + NEAR) ?? keys[0])?.text;

/** The key and the type in "f#: PAC". */
export function cadenceIn({ text }) {
  const [tonic, type] = text.split(": ");
  return { key: `${tonic[0].toUpperCase()}${tonic.slice(1)} ${/^[a-g]/.test(tonic) ? "minor" : "major"}`, type };
}

export function cadenceText(key, type) {
  const [tonic, mode] = key.split(" ");
  return `${mode === "minor" ? tonic.toLowerCase() : tonic}: ${type}`;
}

const users = (label, fields) => ({ ...label, ...fields, by: "user", confidence: undefined });
const near = (one, other) => Math.abs(one - other) < NEAR;

/** Each inner part is cut to the part that holds its middle. */
function nested(list) {
  const kept = [];
  for (const label of list.toSorted((one, other) => (one.depth ?? 0) - (other.depth ?? 0))) {
    const middle = (startOf(label) + endOf(label)) / 2;
    const holder = kept.find((own) => own.depth === label.depth - 1 && startOf(own) <= middle && middle < endOf(own));
    const onset = holder && startOf(holder) > startOf(label) ? holder.onset : label.onset;
    const end = holder && endOf(holder) < endOf(label) ? holder.end : label.end;
    const own = Object.assign(label.by === "user" ? label : { ...label }, { onset, end });
    if (startOf(own) < endOf(own) && !kept.some((other) => isSame(other, own))) kept.push(own);
  }
  return kept;
}

function finished(list, label) {
  const copies = list.map((own) => (own === label ? own : { ...own }));
  return { list: inOrder(copies[0]?.kind === "form" ? nested(copies) : copies), label };
}

export function changed(list, label, fields) {
  const own = users(label, fields);
  return finished([...list.filter((other) => !isSame(other, label)), own], own);
}

/** Move a label's "onset" or its "end". Its neighbour, and the parts within either, go with that edge. */
export function moved(list, label, edge, time) {
  if (time === undefined) return undefined;
  const [old, to] = [quarters(label[edge]), exactly(time)];
  const others = list.filter((other) => !isSame(other, label));
  if (label.kind === "cadence") {
    return others.some((other) => other.onset === to) ? undefined : changed(list, label, { onset: to, end: to });
  }
  const own = users(label, { [edge]: to });
  const shifted = others.map((other) => {
    const edges =
      (other.depth ?? 0) < (label.depth ?? 0)
        ? []
        : ["onset", "end"].filter((name) => near(quarters(other[name]), old));
    return { ...other, ...Object.fromEntries(edges.map((name) => [name, to])) };
  });
  const level = inOrder([own, ...shifted].filter((other) => other.depth === label.depth));
  const apart = level.every(
    (each, at) => startOf(each) < endOf(each) && (!at || startOf(each) > endOf(level[at - 1]) - NEAR),
  );
  const outermost =
    !(label.depth > 1) &&
    !others.some(
      (other) => other.depth === label.depth && near(quarters(other[edge === "end" ? "onset" : "end"]), old),
    );
  return apart && !outermost ? finished([...shifted, own], own) : undefined;
}

/** A key, or one of the largest parts, leaves its time to its neighbour. */
export function removed(list, label) {
  const others = list.filter((other) => !isSame(other, label));
  if (label.kind === "cadence" || (label.kind === "form" && label.depth !== 1)) {
    const inside = (other) =>
      other.depth > label.depth && startOf(other) >= startOf(label) && endOf(other) <= endOf(label);
    return finished(others.filter((other) => !inside(other)));
  }
  const level = others.filter((other) => other.depth === label.depth);
  const before = level.findLast((other) => startOf(other) < startOf(label));
  if (!level.length) return undefined;
  const heir = users(before ?? level[0], before ? { end: label.end } : { onset: label.onset });
  return finished([...others.filter((other) => other !== (before ?? level[0])), heir]);
}

/** A label that starts at a time, and lasts as long as the one that it cuts short. If one starts there, it is that. */
export function added(list, fields, time, end) {
  const label = { ...fields, onset: exactly(time), by: "user" };
  const there = list.find((other) => isSame(other, label));
  if (there) return { label: there };
  if (label.kind === "cadence") label.end = label.onset;
  const level = label.end ? [] : list.filter((other) => other.depth === label.depth);
  const cut = level.find((other) => startOf(other) < time && time < endOf(other));
  label.end ??= cut?.end ?? level.find((other) => startOf(other) > time)?.onset ?? end;
  const holder = label.depth > 1 && list.find((own) => own.depth === 1 && startOf(own) <= time && time < endOf(own));
  if (holder && endOf(holder) < endOf(label)) label.end = holder.end;
  return finished([...list.map((other) => (other === cut ? { ...other, end: label.onset } : other)), label], label);
}
