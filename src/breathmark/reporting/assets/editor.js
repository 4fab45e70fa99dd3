// One melody's boundaries as the user changes them, with undo.

import { correctionOf, saveCorrection } from "./corrections.js";

const UNLETTERED = "#8a8a8a";
const histories = new Map();

const spansOf = (ends) => ends.map((last, index) => ({ first: index ? ends[index - 1] + 1 : 0, last }));
const spanName = ({ first, last }) => `${first}-${last}`;

/** Letters cannot be worked out here, so they come from whichever known phrasing has most of these phrases. */
function letteredPhrases(melody, ends) {
  const spans = spansOf(ends);
  const matches = melody.phrasings.map((phrasing) => {
    const numbers = new Map(spansOf(phrasing.ends).map((span, number) => [spanName(span), number]));
    const known = spans.map((span) => numbers.get(spanName(span)));
    return { phrasing, known, count: known.filter((number) => number !== undefined).length };
  });
  const { phrasing, known } = matches.reduce((best, match) => (match.count > best.count ? match : best));
  const phrases = spans.map((span, number) => ({
    ...span,
    number,
    letter: phrasing.letters[known[number]] ?? "",
    colour: phrasing.colours[known[number]] ?? UNLETTERED,
    relatives: [],
  }));
  const kept = new Map(known.map((old, number) => [old, phrases[number]]));
  for (const [from, to, wording, similarity, offsets] of phrasing.relations) {
    const [source, target] = [kept.get(from), kept.get(to)];
    if (!source || !target) continue;
    const notes = offsets.flatMap(([before, after]) => [source.first + before, target.first + after]);
    source.relatives.push({ other: target, wording, similarity, notes });
    target.relatives.push({ other: source, wording, similarity, notes });
  }
  for (const phrase of phrases) phrase.relatives.sort((one, other) => one.other.number - other.other.number);
  return phrases;
}

export class Editor {
  constructor(melody, onChange) {
    this.melody = melody;
    this.onChange = onChange;
    this.lastNote = melody.names.length - 1;
    if (!histories.has(melody.row.key)) histories.set(melody.row.key, { past: [], future: [] });
    this.history = histories.get(melody.row.key);
    this.read();
  }

  read() {
    this.corrected = correctionOf(this.melody.row)?.ends ?? null;
    this.ends = this.corrected ?? this.melody.phrasings[0].ends;
    this.phrases = letteredPhrases(this.melody, this.ends);
  }

  write(ends) {
    const letters = ends && letteredPhrases(this.melody, ends).map((phrase) => phrase.letter || "?");
    saveCorrection(this.melody.row, ends && { ends, form: letters.join(" ") });
    this.read();
    this.onChange();
  }

  /** Null goes back to the phrases that the report came with. */
  set(ends) {
    this.history.past.push(this.corrected);
    this.history.future.length = 0;
    this.write(ends && [...new Set([...ends, this.lastNote])].sort((a, b) => a - b));
  }

  travel(from, to) {
    if (!from.length) return;
    to.push(this.corrected);
    this.write(from.pop());
  }

  undo() {
    this.travel(this.history.past, this.history.future);
  }

  redo() {
    this.travel(this.history.future, this.history.past);
  }

  phraseAt(note) {
    return this.phrases.find((phrase) => phrase.last >= note);
  }

  toggle(note) {
    if (note === this.lastNote) return;
    this.set(this.ends.includes(note) ? this.ends.filter((end) => end !== note) : [...this.ends, note]);
  }

  canMove(from, to) {
    return from < this.lastNote && to >= 0 && to < this.lastNote && this.ends.includes(from) && !this.ends.includes(to);
  }

  move(from, to) {
    this.set(this.ends.map((end) => (end === from ? to : end)));
  }
}
