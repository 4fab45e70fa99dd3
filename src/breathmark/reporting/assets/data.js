// A melody with its piece, from the file itself or from the server. Packets stay compressed until they are wanted,
// so that a large report opens at once. Times are quarters from the start of the score.

import { byId } from "page/dom.js";
import { handed, report } from "page/report.js";
import { servedPackets } from "page/server.js";
import { quarters } from "page/time.js";

let lastStaves = {};

function unpack(text) {
  const bytes = Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

function embeddedPackets(row) {
  const text = (kind) => byId(`${kind}-${row[kind]}`).textContent;
  const staves = "staves" in row ? { id: row.staves, text: () => text("staves") } : null;
  const amended = { corrected: handed?.corrected?.[row.key], details: handed?.details };
  return { row, melody: text("melody"), piece: text("piece"), staves, ...amended };
}

const withSlices = (strip) => ({
  ...strip,
  slices: strip.slices.map(([time, left, right, top, cost, head, marks]) => ({
    time,
    left,
    right,
    top,
    cost,
    head,
    marks,
  })),
});

/** A strip as one melody sees it. `inks` lists the heads of each of its notes. */
function stripFor(strip, places, inks) {
  const notes = places.map(([opening, first, last, left, right]) => ({ opening, first, last, left, right }));
  const noteOf = new Map(inks.flatMap((own, note) => own.map((ink) => [ink, note])));
  return { ...strip, notes, noteOf };
}

function stavesOf({ id, text }) {
  if (lastStaves.id !== id) lastStaves = { id, strip: Promise.resolve(text()).then(unpack).then(withSlices) };
  return lastStaves.strip.catch((error) => {
    lastStaves = {};
    throw error;
  });
}

const notesOf = ([starts, ends, pitches, voices]) =>
  pitches.map((pitch, at) => ({ pitch, start: starts[at], end: ends[at], voice: voices?.[at] }));

function pieceOf(packet, row, details) {
  for (const line of packet.lanes?.lines ?? []) {
    line.notes = notesOf(line.notes);
    line.row = report.rows.findIndex((other) => other.piece === row.piece && other.partNumber === line.partNumber);
  }
  return {
    ...packet,
    notes: notesOf(packet.notes),
    details: { ...packet.details, ...details },
    stop: quarters(packet.end),
  };
}

/** Its `strip` has all the staves of its score, unless it is wanted `alone` or those cannot be shown. */
export async function loadMelody(number, alone = false) {
  const wanted = report.rows[number];
  const { row, staves, corrected, details, ...texts } = report.served
    ? await servedPackets(wanted, alone)
    : embeddedPackets(wanted);
  const [melody, piece, whole] = await Promise.all([
    unpack(texts.melody),
    unpack(texts.piece),
    !alone && staves && stavesOf(staves),
  ]);
  const notes = notesOf([...melody.times, melody.record.pitch]).map((note, id) => ({ ...note, id }));
  const strip = whole
    ? { ...stripFor(whole, melody.staves.notes, melody.staves.inks), whole: true }
    : stripFor(
        withSlices(melody.line),
        melody.line.notes,
        notes.map(({ id }) => [id]),
      );
  const models = melody.phrasings.filter((phrasing) => phrasing.model);
  return { ...melody, row, notes, models, strip, corrected, piece: pieceOf(piece, row, details) };
}
