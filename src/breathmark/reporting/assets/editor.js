// One melody's boundaries as the user changes them, with undo.

import { correctionOf, isDisputed, sameEnds, saveCorrection, storedFor } from "page/corrections.js";
import { report } from "page/data.js";
import { countOf, phrasesOf } from "page/phrases.js";

const histories = new Map();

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

  read() {
    const { row } = this.melody;
    this.stored = storedFor(row);
    // Another tab has been at work, and an undo from here would wipe what it did.
    if (this.isBehind()) Object.assign(this.history, { past: [], future: [], present: JSON.stringify(this.stored) });
    this.disputed = isDisputed(row, this.stored);
    this.correction = correctionOf(row, this.stored);
    this.standing = this.correction?.ends ?? row.ends;
    this.ends = this.trial ?? this.standing;
    this.phrases = phrasesOf(this.melody, this.ends);
  }

  isBehind() {
    return JSON.stringify(storedFor(this.melody.row)) !== this.history.present;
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

  write(stored) {
    saveCorrection(this.melody.row, stored);
    this.history.present = JSON.stringify(storedFor(this.melody.row));
    this.show(null);
  }

  record(stored) {
    if (this.catchUp()) return;
    this.history.past.push(this.stored);
    this.history.future.length = 0;
    this.write(stored);
  }

  correct(unsorted, { checked, settled }) {
    const { row } = this.melody;
    const ends = [...new Set([...unsorted, this.lastNote])].sort((a, b) => a - b);
    const phrases = phrasesOf(this.melody, ends);
    const form = phrases.map((phrase) => phrase.letter || "?").join(" ");
    this.record({ ends, form, phrases: countOf(phrases), checked, settled, marks: row.markedBy ? row.ends : null });
  }

  mayReplaceWith(ends) {
    return !this.stored || sameEnds(this.stored.ends, ends) || confirm("Replace your correction of this melody?");
  }

  /** Change the boundaries in view. That settles these notes, and says nothing of the rest. */
  edit(ends, ...notes) {
    if (!this.mayReplaceWith(this.ends)) return;
    const { checked, settled } = (!this.trial && this.correction) || { checked: false, settled: [] };
    this.correct(ends, { checked, settled: [...new Set([...settled, ...notes])] });
  }

  /** Take boundaries as right, from first to last. */
  accept(ends = this.ends) {
    if (this.mayReplaceWith(ends)) this.correct(ends, { checked: true, settled: [] });
  }

  discard() {
    if (confirm("Discard your changes to this melody?")) this.record(null);
  }

  resolveDispute(forCorrection) {
    if (forCorrection) this.correct(this.stored.ends, this.stored);
    else this.record(null);
  }

  travel(from, to) {
    if (this.catchUp() || !from.length) return;
    to.push(this.stored);
    this.write(from.pop());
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
    this.edit([...this.ends.filter((end) => end !== from), to], to);
  }
}
