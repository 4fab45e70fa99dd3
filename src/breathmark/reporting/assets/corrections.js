// Corrections are kept in the browser, each under a digest of its melody's source and notes.

import { loadMelody, report } from "./data.js";
import { byId, element, warn } from "./dom.js";

const unsaved = new Map();
const storageName = (row) => `breathmark:1:${row.key}`;

function fits(correction, row) {
  const ends = correction?.ends;
  const rising = (end, index) => Number.isInteger(end) && end > (index ? ends[index - 1] : -1);
  return Array.isArray(ends) && ends.at(-1) === row.ends.at(-1) && ends.every(rising);
}

/** The user's boundaries for a melody and the form that they give, or null. */
export function correctionOf(row) {
  if (unsaved.has(row.key)) return unsaved.get(row.key);
  try {
    const correction = JSON.parse(localStorage.getItem(storageName(row)));
    return fits(correction, row) ? { ends: correction.ends, form: String(correction.form ?? "") } : null;
  } catch {
    return null;
  }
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
  const textContent = count ? `Download corrections (${count})` : "Download corrections";
  Object.assign(byId("download"), { textContent, disabled: !count });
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
