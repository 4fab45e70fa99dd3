// The stretches of a piece that can be chosen and played: phrases, keys, cadences and a fugue's entries.
// Each has a `start` and an `end` in time, and the `first` and `last` notes of the melody that show it.

import { barsOf, counted, percent, primed } from "page/words.js";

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
    lead: lead && { start: notes[lead.first].start, end: notes[lead.last + 1].start },
  };
}

export function spanPassage(melody, phrase, level) {
  const { letter, first, last } = phrase;
  const title = `${primed(letter) || "A span"} (${level.name.toLowerCase()}): ${barsOf(melody.record, first, last)}`;
  return { ...phrasePassage(melody, phrase), title, about: `It has ${counted(last - first + 1, "note")}.` };
}

export function partPassage(melody, { name, letter, bars, start, end, confidence, evidence }) {
  const words = name ? name[0].toUpperCase() + name.slice(1) : `Section ${primed(letter)}`;
  const title = `${words}: bar${bars.includes("-") ? "s" : ""} ${bars.replace("-", "–")}`;
  const why = evidence && ` ${evidence[0].toUpperCase()}${evidence.slice(1)}.`;
  const about = `A model found it in the whole score, with a chance of ${percent(confidence)}.${why}`;
  return { ...notesDuring(melody, start, end), title, about };
}

export function keyPassage(melody, { name, start, end, bars }) {
  const title = `${name}: ${bars[0] === bars[1] ? `bar ${bars[0]}` : `bars ${bars.join("–")}`}`;
  const about = "A model found this key in the whole score.";
  return { ...notesDuring(melody, start, end), title: bars[0] === null ? name : title, about };
}

export function cadencePassage(melody, { name, key, bar, start, end, probability }) {
  const title = `${name} in ${key}${bar === null ? "" : `, bar ${bar}`}`;
  const about = `A model found it in the whole score, with a chance of ${percent(probability)}.`;
  return { ...notesDuring(melody, start, end), title, about };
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
