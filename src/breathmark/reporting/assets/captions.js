// What stands round a line of music: each verse's breaths, the cadences with their chords, and the names of parts.

import { escaped } from "page/dom.js";
import { cadenceIn, startOf } from "page/labels.js";
import { approachTo, shownParts } from "page/passages.js";
import { NEAR } from "page/time.js";
import { numeral, primed, shortKey } from "page/words.js";

export const CAPTION_HEIGHT = 480;

/** The slice that sounds at a time, or -1 if the strip does not reach there. */
export function sliceAt({ slices, end }, time) {
  return time < end - NEAR ? slices.findLastIndex((slice) => slice.time <= time + NEAR) : -1;
}

/** The words that the melody sings: those under its own staff, or else the nearest. */
function ownWords({ words, slices, notes, noteOf }) {
  const head = slices[notes[0].first].marks.find(([, , ink]) => noteOf.get(ink) === 0);
  const height = Number(head?.[1].match(/y="(-?\d+)"/)?.[1] ?? 0);
  const nearest = words.toSorted((a, b) => Math.abs(a[1] + 360 - height) - Math.abs(b[1] + 360 - height))[0];
  return words.filter(([verse, staff]) => verse && staff === nearest[1]);
}

/** A breath stands after the last syllable before it. One in a refrain stands only where that is printed. */
function breathsOf({ melody: { strip }, verses }) {
  return ownWords(strip).flatMap(([verse, , y, syllables]) =>
    (verses?.[verse] ?? []).slice(0, -1).flatMap((end, index, ends) => {
      const from = index ? strip.notes[ends[index - 1]].last : -1;
      const [slice, anchor, reach] = syllables.findLast(([own]) => own <= strip.notes[end].last) ?? [-1];
      return slice > from ? [{ slice, anchor, reach, y, verse }] : [];
    }),
  );
}

/** Everything for all lines, each with the `slice` at which it stands. */
export function captionsOf(editor) {
  const { strip, piece } = editor.melody;
  const at = (time, fields) => ({ slice: sliceAt(strip, time), ...fields });
  const cadences = editor.labels("cadence");
  const steps = strip.whole ? cadences.flatMap((label) => approachTo(piece, label)) : [];
  const names = new Map();
  for (const part of shownParts(piece, editor.labels("form")).filter(
    ({ depth, text }) => depth === 1 || !text.startsWith("Section "),
  )) {
    const slice = Math.max(
      strip.slices.findIndex(({ time }) => time >= startOf(part) - NEAR),
      -1,
    );
    if (slice >= 0 && strip.slices[slice].time < startOf(part) + 8)
      names.set(slice, [...(names.get(slice) ?? []), primed(part.text)]);
  }
  const { staggered } = editor.correction ? (editor.melody.corrected ?? { staggered: [] }) : editor.melody.phrasings[0];
  for (const { first } of editor.phrases.filter(({ last }) => !editor.trial && staggered.includes(last))) {
    const slice = strip.notes[first].first;
    names.set(slice, [...(names.get(slice) ?? []), "stagger"]);
  }
  return {
    breaths: breathsOf(editor),
    cadences: cadences.map((label, number) => at(startOf(label), { number, label })),
    chords: steps.filter(({ chord }) => chord).map(({ onset, chord }) => at(onset, { text: numeral(chord) })),
    parts: [...names].sort(([one], [other]) => one - other).map(([slice, own]) => ({ slice, text: own.join(", ") })),
  };
}

const within = (line, captions) => captions.filter(({ slice }) => slice >= line.first && slice < line.stop);
const headOf = (line, slice) =>
  line.x(Math.min(...line.slices[slice - line.first].marks.filter((mark, at) => !at || mark[2] >= 0).map(([x]) => x)));

/** Each at its slice, or as soon after it as there is room. */
function inRow(line, captions, room, widthOf, draw) {
  let free = 0;
  return captions.map((caption) => {
    const width = widthOf(caption);
    const left = Math.max(Math.min(headOf(line, caption.slice) - Math.min(width / 2, 500), room - width), free);
    free = left + width + 50;
    return draw(caption, left, width);
  });
}

export function verseMarks({ words }, line, captions) {
  const numbers = words
    .filter(([verse, , , syllables]) => verse && syllables.some(([slice]) => slice >= line.first && slice < line.stop))
    .map(([verse, , y]) => `<text class="verse" x="110" y="${y}">${verse}.</text>`);
  const ticks = within(line, captions.breaths).map(({ anchor, reach, y, verse }) => {
    return `<path class="breath" data-verse="${verse}" d="M${line.x(anchor) + reach + 5} ${y - 250}l40 85l75 -210"/>`;
  });
  return [...numbers, ...ticks].join("");
}

export function partNames(line, captions, y, room) {
  const draw = ({ text }, left) =>
    `<text class="part-name" x="${left}" y="${y}">${escaped(text[0].toUpperCase() + text.slice(1))}</text>`;
  return inRow(line, within(line, captions.parts), room, ({ text }) => 175 * text.length, draw).join("");
}

/** The rows under the staves, each `CAPTION_HEIGHT` high. */
export function harmonyRows(line, captions, y, room) {
  const chords = within(line, captions.chords).filter(
    (chord, at, all) => all.findLastIndex(({ slice }) => slice === chord.slice) === at,
  );
  const numerals = inRow(
    line,
    chords,
    room,
    ({ text }) => 135 * text.length + 40,
    ({ text }, left) => {
      return `<text class="chord" x="${left}" y="${y + 285}">${escaped(text)}</text>`;
    },
  );
  const textOf = ({ label }) => `${shortKey(cadenceIn(label).key)}: ${cadenceIn(label).type}`;
  const boxes = inRow(
    line,
    within(line, captions.cadences),
    room,
    (own) => 190 * textOf(own).length + 60,
    (own, left, width) => {
      const place = `translate(${left} ${y + (numerals.length ? CAPTION_HEIGHT : 0)})`;
      return `<g class="cadence-label${own.label.by === "model" ? "" : " yours"}" data-cadence="${own.number}" transform="${place}">
      <rect width="${width}" height="380" rx="40"/><text x="${width / 2}" y="285">${escaped(textOf(own))}</text></g>`;
    },
  );
  return [numerals, boxes].filter((row) => row.length).map((row) => row.join(""));
}
