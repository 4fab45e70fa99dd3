// The stretches of a piece that can be chosen and played: phrases, labels and a fugue's entries.
// Each has a `start` and an `end` in time, and the `first` and `last` notes of the melody that show it.

import { cadenceIn, endOf, startOf } from "page/labels.js";
import { report } from "page/report.js";
import { barAt, barsBetween, momentBeside, NEAR } from "page/time.js";
import { barsOf, counted, keyName, percent, primed } from "page/words.js";

const LONGEST_APPROACH = 12; // quarters
const LONGEST_PAUSE = 4; // before a loop starts again

const DEVICES = {
  inversion: "inv.",
  retrograde: "retr.",
  augmentation: "aug.",
  diminution: "dim.",
  ornamentation: "orn.",
};
const ROLES = { subject: "S", "real answer": "A", "tonal answer": "A", motif: "M" };

/** Where the melody rests throughout, the nearest note stands for the place. */
function notesDuring({ notes }, start, end) {
  const after = notes.findIndex((note) => note.end > start + 0.01);
  const first = after < 0 ? notes.length - 1 : after;
  const last = notes.findLastIndex((note) => note.start < end - 0.01);
  return { start, end, first, last, resting: after < 0 || last < first };
}

export function phrasePassage(melody, { first, last, lead, heardFrom = first }) {
  const { notes } = melody;
  return {
    first,
    last,
    start: notes[heardFrom].start,
    end: notes[last].end,
    until: Math.min(notes[last + 1]?.start ?? melody.piece.stop, notes[last].end + LONGEST_PAUSE),
    lead: lead && { start: notes[lead.first].start, end: notes[lead.last + 1].start },
  };
}

export function spanPassage(melody, phrase, level) {
  const { letter, first, last } = phrase;
  const title = `${primed(letter) || "A span"} (${level.name.toLowerCase()}): ${barsOf(melody.record, first, last)}`;
  return { ...phrasePassage(melody, phrase), title, about: `It has ${counted(last - first + 1, "note")}.` };
}

export const approachTo = (piece, cadence) => piece.details[`${cadence.onset} ${cadenceIn(cadence).key}`] ?? [];

const detailsOf = (piece, part) => (part.by === "model" && piece.details[`${part.onset} ${part.depth}`]) || {};

/** Without the form's name, the model's doubtful themes, and a part that is the whole piece. */
export function shownParts(piece, labels) {
  const parted = labels.filter(({ depth }) => depth === 1).length > 1;
  return labels.filter(
    (part) => part.depth && (part.depth > 1 || parted || part.by !== "model") && !detailsOf(piece, part).hidden,
  );
}

function credit({ by, confidence }) {
  if (by !== "model") return by === "user" ? "A person has put it so." : "The file has it.";
  return `A model found it in the whole score${confidence ? `, with a chance of ${percent(confidence)}` : ""}.`;
}

/** It is heard from the bar before its own, until a quarter note has passed. */
function cadencePassage(melody, label) {
  const { piece, notes } = melody;
  const [{ key, type }, time] = [cadenceIn(label), startOf(label)];
  const bar = piece.bars.findLastIndex(([start]) => start <= time + NEAR);
  const start = Math.min(
    Math.max(piece.bars[Math.max(bar - 1, 0)][0], time - LONGEST_APPROACH),
    approachTo(piece, label)[0]?.onset ?? time,
  );
  const end = momentBeside(melody, time + 1 - 2 * NEAR, 1, false) ?? piece.stop;
  const place = barAt(piece, time) === null ? "" : `, bar ${barAt(piece, time)}`;
  const silent = !notes.some((note) => note.start <= time + NEAR && time < note.end - NEAR);
  return {
    ...notesDuring(melody, start, end),
    silent,
    title: `${report.cadences[type]} cadence in ${keyName(key)}${place}`,
  };
}

export function labelPassage(melody, label) {
  const [start, end] = [startOf(label), endOf(label)];
  const name = label.kind === "key" ? keyName(label.text) : primed(label.text) || "The form has no name";
  const { title, ...passage } =
    label.kind === "cadence"
      ? cadencePassage(melody, label)
      : {
          ...notesDuring(melody, start, end),
          title: [name, barsBetween(melody.piece, start, end)].filter(Boolean).join(": "),
        };
  const capital = (words) => words[0].toUpperCase() + words.slice(1);
  const { evidence } = detailsOf(melody.piece, label);
  return {
    ...passage,
    title: capital(title),
    about: label.text && credit(label) + (evidence ? ` ${capital(evidence)}.` : ""),
  };
}

const devicesOf = (entry) => entry.kinds.filter((kind) => kind in DEVICES);

export const entryLabel = (entry) => [ROLES[entry.role], ...devicesOf(entry).map((kind) => DEVICES[kind])].join(" ");

export function entryTitle(lanes, entry) {
  const name = lanes.voices[lanes.lines[entry.line].voice];
  const place = entry.bar === null ? `note ${entry.first + 1}` : `bar ${entry.bar}`;
  const words = [entry.role, ...devicesOf(entry), entry.stretto && "in stretto", name, place]
    .filter(Boolean)
    .join(", ");
  return words[0].toUpperCase() + words.slice(1);
}

export function entryPassage(melody, lanes, entry) {
  const { first, last } = entry;
  const line = lanes.lines[entry.line];
  const passage = { start: line.notes[first].start, end: line.notes[last].end, title: entryTitle(lanes, entry) };
  return line.partNumber === melody.row.partNumber
    ? { ...passage, first, last, solo: melody.notes, about: "Its notes are coloured in the score." }
    : { ...passage, solo: line.notes, about: "That part is not engraved in this report." };
}
