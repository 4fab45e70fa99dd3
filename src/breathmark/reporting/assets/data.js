// What the file holds. Melodies stay compressed until they are wanted, so that a large report opens at once.

import { byId } from "./dom.js";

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
  return { ...melody, row: report.rows[number], models: melody.phrasings.filter((phrasing) => phrasing.model) };
}

export const loadLanes = (number) => unpack(`lanes-${number}`);
