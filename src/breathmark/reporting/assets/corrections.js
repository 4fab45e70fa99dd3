// Corrections are kept in the browser, each under a digest of its melody's source and notes.
//
// One holds the boundaries (`ends`), their `form` and the number of `phrases`; whether the whole melody is `checked`,
// or else which notes are `settled`; and the `marks` that the file had at the time.
// Version 0.1 stored only the first two.

import { loadMelody, report } from "page/data.js";
import { byId, element, warn } from "page/dom.js";

const unsaved = new Map();
const storageName = (row) => `breathmark:1:${row.key}`;

export const sameEnds = (one, other) => String(one) === String(other);

function fits(correction, row) {
  const ends = correction?.ends;
  const rising = (end, index) => Number.isInteger(end) && end > (index ? ends[index - 1] : -1);
  return Array.isArray(ends) && ends.at(-1) === row.ends.at(-1) && ends.every(rising);
}

/** What the browser holds for a melody, in force or not; or null. */
export function storedFor(row) {
  if (unsaved.has(row.key)) return unsaved.get(row.key);
  try {
    const stored = JSON.parse(localStorage.getItem(storageName(row)));
    return fits(stored, row) ? { form: "", phrases: stored.ends.length, checked: true, settled: [], ...stored } : null;
  } catch {
    return null;
  }
}

/** Whether the file has marks that the correction was not made from, so that the user must choose. */
export function isDisputed(row, stored) {
  return Boolean(stored && row.markedBy) && !sameEnds(stored.ends, row.ends) && !sameEnds(stored.marks, row.ends);
}

/** The correction in force, or null. In a dispute, it gives way only to a person's marks that are known to be newer. */
export function correctionOf(row, stored = storedFor(row)) {
  const givesWay = () => row.markedBy === "user" || (row.markedBy === "file" && "marks" in stored);
  return isDisputed(row, stored) && givesWay() ? null : stored;
}

export function saveCorrection(row, correction) {
  try {
    if (correction) localStorage.setItem(storageName(row), JSON.stringify(correction));
    else localStorage.removeItem(storageName(row));
    unsaved.delete(row.key);
  } catch {
    unsaved.set(row.key, correction);
    warn("This browser cannot keep your corrections. Download them before you close or reload the page.");
  }
  countCorrections();
}

/** The numbers of the corrected melodies; one that the report holds twice counts once. */
function correctedMelodies() {
  return [...new Map(report.rows.flatMap((row, number) => (correctionOf(row) ? [[row.key, number]] : []))).values()];
}

export function countCorrections() {
  const count = correctedMelodies().length;
  byId("corrected").textContent = count ? ` (${count})` : "";
  byId("download").disabled = !count;
}

export async function downloadCorrections() {
  const lines = [];
  for (const number of correctedMelodies()) {
    const { record, row } = await loadMelody(number);
    const corrected = { ...record, phrase_ends: correctionOf(row).ends, phrases_from: "user", model: undefined };
    lines.push(`${JSON.stringify(corrected)}\n`);
  }
  const href = URL.createObjectURL(new Blob(lines, { type: "application/jsonl" }));
  element("a", { href, download: "corrections.jsonl" }).click();
}

export const hasUnsavedCorrections = () => [...unsaved.values()].some(Boolean);
