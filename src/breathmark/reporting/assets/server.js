// Asking `breathmark open` for the music. The user's choices for each piece go with every request.

import { byId } from "page/dom.js";
import { remembered, report } from "page/report.js";

const chosen = remembered("choices") ?? {}; // by piece: its `choices`, and the `rows` that they gave
let listed = [];

/** The response, or an error whose message is for the user. */
export async function ask(path, options) {
  const response = await fetch(path, options).catch(() => {
    throw new Error("breathmark has stopped. Start it again, and use its new address.");
  });
  if (response.ok || response.status === 409) return response;
  throw new Error((await response.json().catch(() => ({}))).error ?? response.statusText);
}

export const askJson = async (path, options) => (await ask(path, options)).json();

export const choicesFor = (piece) => chosen[piece]?.choices ?? {};

export function addressOf(piece, what, more = {}) {
  const given = Object.entries({ ...choicesFor(piece), ...more }).filter(([, value]) => value);
  return `pieces/${piece}/${what}?${new URLSearchParams(given)}`;
}

/** A piece's rows are those of its latest choices. */
function arrangeRows() {
  const known = new Map(listed.map((row) => [row.key, row]));
  report.rows = listed.flatMap((row, number) => {
    const own = chosen[row.piece]?.rows;
    if (!own) return [row];
    return listed[number - 1]?.piece === row.piece ? [] : own.map((each) => ({ ...known.get(each.key), ...each }));
  });
}

/** Returns the `problems` so far, and whether the server is still `reading`. */
export async function fetchIndex() {
  const { rows, ...state } = await askJson("index");
  listed = rows;
  arrangeRows();
  return state;
}

function addGlyphs(svg) {
  const holder = document.createElementNS(byId("glyphs").namespaceURI, "g");
  holder.innerHTML = svg;
  byId("glyphs").append(...[...holder.children].filter((glyph) => !byId(glyph.id)));
}

async function drawn(address) {
  const answer = await askJson(address);
  addGlyphs(answer.glyphs);
  return answer;
}

/** Returns the way back. */
export function choose(piece, choices) {
  const before = chosen[piece];
  chosen[piece] = { ...before, choices };
  return () => {
    chosen[piece] = before;
  };
}

/** Those of a row, or of the piece's first if the choices no longer give that one. */
export async function servedPackets({ piece, key }, alone) {
  const choices = choicesFor(piece);
  const answer = await drawn(addressOf(piece, "packets", { lines: alone && "1" }));
  if (String(Object.entries(choices)) === String(Object.entries(choicesFor(piece)))) {
    chosen[piece] = { choices, rows: answer.rows };
    remembered("choices", chosen);
    arrangeRows();
  }
  const at = Math.max(
    answer.rows.findIndex((row) => row.key === key),
    0,
  );
  const text = async () => (await drawn(`pieces/${piece}/staves`)).staves;
  return {
    row: report.rows.find((row) => row.key === answer.rows[at].key) ?? answer.rows[at],
    melody: answer.melodies[at],
    piece: answer.piece,
    staves: answer.staves && { id: answer.staves, text },
    corrected: answer.corrected[at],
    details: answer.details,
  };
}

/** The letters of the user's phrases, and the chords of the user's cadences, which only the server can find. */
export async function amend(melody) {
  const { piece, key } = melody.row;
  const { corrected, details } = await askJson(addressOf(piece, "amended"));
  melody.corrected = corrected[chosen[piece].rows.findIndex((row) => row.key === key)];
  Object.assign(melody.piece.details, details);
}
