// What the user has corrected: a melody's phrases under its row's `key`, and a piece's labels under its `pieceKey`.
//
// One for phrases holds the boundaries (`ends`), and those of any `verses` that have their own; their `form` and the
// number of `phrases`; whether the whole melody is `checked`, or else which notes are `settled`; and the `marks` that
// the file had at the time. Version 0.1 stored only `ends` and `form`. One for a piece holds whole lists of `labels`.

import { keeper } from "page/keepers.js";
import { report } from "page/report.js";

export const sameEnds = (one, other) => String(one) === String(other);

function fits(correction, row) {
  const ends = correction?.ends;
  const rising = (end, index) => Number.isInteger(end) && end > (index ? ends[index - 1] : -1);
  return Array.isArray(ends) && ends.at(-1) === row.ends.at(-1) && ends.every(rising);
}

/** What is kept for a melody, in force or not; or null. */
export function storedFor(row) {
  const stored = keeper.get(row.key);
  return fits(stored, row) ? { form: "", phrases: stored.ends.length, checked: true, settled: [], ...stored } : null;
}

/** The lists that are corrected, by name; or null. */
export const labelsFor = (row) => keeper.get(row.pieceKey)?.labels ?? null;

/** Whether the file has marks that the correction was not made from. The commands, and so the server, never ask. */
export function isDisputed(row, stored) {
  const marked = !report.served && Boolean(stored && row.markedBy);
  return marked && !sameEnds(stored.ends, row.ends) && !sameEnds(stored.marks, row.ends);
}

/** The correction in force, or null. In a dispute, it gives way only to a person's marks that are known to be newer. */
export function correctionOf(row, stored = storedFor(row)) {
  const givesWay = () => row.markedBy === "user" || (row.markedBy === "file" && "marks" in stored);
  return isDisputed(row, stored) && givesWay() ? null : stored;
}

/** The rows that a download holds, each with its number, and whether it bears its piece's labels. */
export function correctedMelodies() {
  const rows = [...new Map(report.rows.map((row, number) => [row.key, { row, number }])).values()];
  const bearers = new Map();
  for (const { row } of rows.filter(({ row }) => labelsFor(row))) {
    if (!bearers.has(row.pieceKey) || correctionOf(row)) bearers.set(row.pieceKey, row);
  }
  const own = rows.map((each) => ({ ...each, labelled: bearers.get(each.row.pieceKey) === each.row }));
  return own.filter(({ row, labelled }) => labelled || correctionOf(row));
}
