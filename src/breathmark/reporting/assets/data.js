// What the file holds. Melodies stay compressed until they are wanted, so that a large report opens at once.
// Times are in seconds from the start of the score.

import { byId } from "page/dom.js";

export const report = JSON.parse(byId("index").textContent);

function unpack(id) {
  const bytes = Uint8Array.from(atob(byId(id).textContent), (character) => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

export async function loadMelody(number) {
  const melody = await unpack(`melody-${number}`);
  const { strip } = melody;
  strip.slices = strip.slices.map(([left, right, top, cost, head, marks]) => ({ left, right, top, cost, head, marks }));
  strip.notes = strip.notes.map(([opening, first, last, left, right]) => ({ opening, first, last, left, right }));
  const [starts, ends] = melody.times;
  const notes = melody.record.pitch.map((pitch, id) => ({ id, pitch, start: starts[id], end: ends[id] }));
  const models = melody.phrasings.filter((phrasing) => phrasing.model);
  return { ...melody, row: report.rows[number], notes, models };
}

const notesOf = ([starts, ends, pitches]) => pitches.map((pitch, at) => ({ pitch, start: starts[at], end: ends[at] }));

/** What a melody's score holds besides. A tune on its own has none of it. */
export async function loadPiece(number) {
  if (number === null) return { notes: [], keys: [], cadences: [], lanes: null };
  const piece = await unpack(`piece-${number}`);
  for (const line of piece.lanes?.lines ?? []) {
    line.notes = notesOf(line.notes);
    line.row = report.rows.findIndex((row) => row.piece === number && row.partNumber === line.partNumber);
  }
  return { ...piece, notes: notesOf(piece.notes) };
}
