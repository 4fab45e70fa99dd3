// One melody's boundaries and its piece's labels as the user changes them, with undo.

import { correctionOf, isDisputed, labelsFor, sameEnds, storedFor } from "page/corrections.js";
import { keeper } from "page/keepers.js";
import { inOrder } from "page/labels.js";
import { countOf, phrasesOf } from "page/phrases.js";
import { report } from "page/report.js";
import { exactly } from "page/time.js";

const histories = new Map();
const formOf = (phrases) => phrases.map((phrase) => phrase.letter || "?").join(" ");

export class Editor {
  constructor(melody, onChange) {
    this.melody = melody;
    this.onChange = onChange;
    this.lastNote = melody.notes.length - 1;
    this.trial = null; // the boundaries of a level that is shown, but not accepted
    if (!histories.has(melody.row.key)) histories.set(melody.row.key, { past: [], future: [] });
    this.history = histories.get(melody.row.key);
    this.read();
  }

  /** All that an edit can change. */
  get kept() {
    return { stored: storedFor(this.melody.row), lists: labelsFor(this.melody.row) };
  }

  read() {
    const { row, record, phrasings } = this.melody;
    Object.assign(this, this.kept);
    if (this.isBehind()) this.forgetOverruledSteps();
    this.disputed = isDisputed(row, this.stored);
    this.correction = correctionOf(row, this.stored);
    this.verse = record.verse ?? 1;
    this.standing = this.correction?.verses?.[this.verse] ?? this.correction?.ends ?? row.ends;
    this.ends = this.trial ?? this.standing;
    // Each verse's breaths, where they have their own.
    const numbers = Object.keys(this.correction?.verses ?? phrasings[0].verses ?? {});
    const found = sameEnds(this.melody.corrected?.ends, this.standing) && this.melody.corrected.verses;
    const own = (verse) =>
      this.correction
        ? (this.correction.verses?.[verse] ?? found?.[verse] ?? this.correction.ends)
        : phrasings[0].verses[verse];
    this.verses = numbers.length
      ? { ...Object.fromEntries(numbers.map((verse) => [verse, own(verse)])), [this.verse]: this.ends }
      : null;
    this.sorted = {};
    this.phrases = phrasesOf(this.melody, this.ends, this.trial ? [] : this.letters);
  }

  /** The list of this name: a kind, or for letters `letterList`. */
  labels(name) {
    this.sorted[name] ??= inOrder(this.lists?.[name] ?? this.melody.piece.labels[name] ?? []);
    return this.sorted[name];
  }

  get letterList() {
    return `letter ${this.melody.record.part_number ?? ""}`;
  }

  get letters() {
    return this.labels(this.letterList);
  }

  /** Another tab or part has been at work, and an undo from here would wipe what it did. */
  forgetOverruledSteps() {
    const then = JSON.parse(this.history.present ?? "{}");
    const changed = Object.keys(this.kept).filter(
      (name) => JSON.stringify(this.kept[name]) !== JSON.stringify(then[name]),
    );
    const safe = (steps) => steps.slice(steps.findLastIndex((step) => changed.some((name) => name in step)) + 1);
    Object.assign(this.history, {
      past: safe(this.history.past),
      future: safe(this.history.future),
      present: JSON.stringify(this.kept),
    });
  }

  isBehind() {
    return JSON.stringify(this.kept) !== this.history.present;
  }

  /** Show what another tab has changed, and tell whether there was anything. */
  catchUp() {
    const behind = this.isBehind();
    if (behind) this.show(null);
    return behind;
  }

  /** Move the brackets, and save nothing. */
  show(ends) {
    this.trial = sameEnds(ends, this.standing) ? null : ends;
    this.read();
    this.onChange();
  }

  /** A change has the melody's `stored` correction, the piece's `lists`, or both. Returns the change that undoes it. */
  write(change) {
    const { row, piece, phrasings } = this.melody;
    const undoing = Object.fromEntries(Object.keys(change).map((name) => [name, this[name]]));
    if ("stored" in change) keeper.set(row.key, change.stored, { ends: row.ends, verses: phrasings[0].verses });
    if ("lists" in change) keeper.set(row.pieceKey, change.lists && { labels: change.lists }, { labels: piece.labels });
    this.history.present = JSON.stringify(this.kept);
    return undoing;
  }

  record(change) {
    if (this.catchUp()) return;
    this.history.past.push(
      this.write(Object.fromEntries(Object.entries(change).filter(([name, own]) => own !== this[name]))),
    );
    this.history.future.length = 0;
    this.show(null);
  }

  /** The table shows the letters that are stored, and the server has found some that were lacking. */
  renewForm() {
    const form = formOf(this.phrases);
    if (this.correction && !this.trial && form !== this.stored.form) this.write({ stored: { ...this.stored, form } });
    this.read();
  }

  relabel(name, list) {
    this.record({ lists: { ...this.lists, [name]: list } });
  }

  /** The letters of these phrases as labels, so that every command gives the same. */
  letterLabels(phrases) {
    const { notes, record } = this.melody;
    return phrases
      .filter(({ letter, lead }) => letter && !lead)
      .map(({ first, heardFrom = first, last, letter, by = "model" }) => {
        const [onset, end] = [notes[heardFrom].start, notes[last].end].map(exactly);
        return { kind: "letter", onset, end, text: letter, by, part: record.part_number };
      });
  }

  /** With no letter, the phrase gets the model's again. */
  reletter(phrase, letter) {
    if (this.trial && !this.edit(this.ends)) return this.onChange();
    const own = this.phrases.map((each) => (each.number === phrase.number ? { ...each, letter, by: "user" } : each));
    return this.relabel(this.letterList, this.letterLabels(own));
  }

  /** A level's letters are not those that its spans would get as phrases, so one that is `taken` keeps them. */
  correct(unsorted, { checked, settled, verses = this.verses }, taken = false) {
    const { row, phrasings, levels } = this.melody;
    const ends = [...new Set([...unsorted, this.lastNote])].sort((a, b) => a - b);
    const isLevel =
      [...phrasings, ...levels].find((known) => sameEnds(known.ends, this.trial ?? ends))?.relations === undefined;
    const kept = taken ? this.letters.filter(({ by }) => by !== "model") : this.letters;
    const phrases = phrasesOf(this.melody, ends, kept);
    const letters = taken && isLevel ? this.letterLabels(phrases) : kept;
    const own = verses ? { ...verses, [this.verse]: ends } : undefined;
    const form = formOf(phrases);
    this.record({
      stored: {
        ends: own?.[1] ?? ends,
        verses: own,
        form,
        phrases: countOf(phrases),
        checked,
        settled,
        marks: row.markedBy ? row.ends : null,
      },
      lists:
        JSON.stringify(letters) === JSON.stringify(this.letters)
          ? this.lists
          : { ...this.lists, [this.letterList]: letters },
    });
  }

  mayReplaceWith(ends) {
    const own = this.stored?.verses?.[this.verse] ?? this.stored?.ends;
    return !own || sameEnds(own, ends) || confirm("Replace your correction of this melody?");
  }

  /** Change the boundaries in view. That settles these notes, and says nothing of the rest. Tells whether it was done. */
  edit(ends, ...notes) {
    const question = `Take this level as ${this.stored ? "your correction, in place of the one that you have" : "the phrases"}, with your change?`;
    if (this.trial ? !confirm(question) : !this.mayReplaceWith(this.ends)) return false;
    const { checked, settled } = (!this.trial && this.correction) || { checked: false, settled: [] };
    this.correct(ends, { checked, settled: [...new Set([...settled, ...notes])] }, Boolean(this.trial));
    return true;
  }

  /** Take boundaries as right, from first to last. */
  accept({ ends, verses } = this) {
    const settled = sameEnds(ends, this.standing) ? (this.correction?.settled ?? []) : [];
    if (this.mayReplaceWith(ends))
      this.correct(ends, { checked: true, settled, verses }, !sameEnds(ends, this.standing));
  }

  discard() {
    if (confirm(`Discard your changes to this melody${this.lists ? ", and to the labels of its piece" : ""}?`)) {
      this.record({ stored: null, lists: null });
    }
  }

  resolveDispute(forCorrection) {
    if (forCorrection)
      this.correct(this.stored.verses?.[this.verse] ?? this.stored.ends, { verses: null, ...this.stored });
    else this.record({ stored: null });
  }

  travel(from, to) {
    if (this.catchUp() || !from.length) return;
    to.push(this.write(from.pop()));
    this.show(null);
  }

  undo() {
    this.travel(this.history.past, this.history.future);
  }

  redo() {
    this.travel(this.history.future, this.history.past);
  }

  get checked() {
    return !this.trial && Boolean(this.correction?.checked);
  }

  /** Whether a boundary is a model's doubtful guess, which nobody has settled. */
  isOpen(note) {
    const { row, models } = this.melody;
    const byPerson = ["file", "user"].includes(row.markedBy) && row.ends.includes(note);
    const settled = byPerson || this.checked || this.correction?.settled.includes(note);
    return !settled && this.ends.includes(note) && models[0].probability[note] < report.doubtful[1];
  }

  /** The boundaries of the next finer level (1) or coarser one (-1), if there is one. */
  levelBeside(step) {
    const others = this.melody.levels.map((level) => level.ends).filter((ends) => !sameEnds(ends, this.standing));
    const ladder = [this.standing, ...others].sort((one, other) => one.length - other.length);
    return ladder[ladder.findIndex((ends) => sameEnds(ends, this.ends)) + step];
  }

  stepLevel(step) {
    const ends = this.levelBeside(step);
    if (ends) this.show(ends);
  }

  phraseAt(note) {
    return this.phrases.find((phrase) => phrase.last >= note);
  }

  toggle(note) {
    if (note === this.lastNote) return;
    this.edit(this.ends.includes(note) ? this.ends.filter((end) => end !== note) : [...this.ends, note], note);
  }

  keep(note) {
    if (this.isOpen(note)) this.edit(this.ends, note);
  }

  canMove(from, to) {
    return from < this.lastNote && to >= 0 && to < this.lastNote && this.ends.includes(from) && !this.ends.includes(to);
  }

  move(from, to) {
    return this.edit([...this.ends.filter((end) => end !== from), to], from, to);
  }
}
