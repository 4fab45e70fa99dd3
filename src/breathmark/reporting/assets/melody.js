// The view of one melody: what is chosen, and what is drawn.

import { byId, markOnly } from "page/dom.js";
import { Editor } from "page/editor.js";
import { drawMap, listEntries, markLevel } from "page/map.js";
import { describeChoice } from "page/panel.js";
import { cadencePassage, entryPassage, phrasePassage } from "page/passages.js";
import { Playback } from "page/playback.js";
import { drawScore } from "page/score.js";
import { describeMelody, describeStanding } from "page/standing.js";

const range = (first, last) => Array.from({ length: last - first + 1 }, (_, index) => first + index);

export class MelodyView {
  /** `openEntry` shows another melody of the report, with one of its entries chosen. */
  constructor(melody, piece, openEntry) {
    Object.assign(this, { melody, piece, openEntry });
    this.choice = {}; // a note; a phrase and perhaps one of its relatives; or a passage
    this.expanded = false; // on a phone, whether the user has opened the panel
    this.editor = new Editor(melody, () => this.draw());
    this.playback = new Playback(melody, piece);
    describeMelody(melody);
    listEntries(this);
    this.layOut();
  }

  /** `paper` is a width in pixels, since that of paper cannot be measured. */
  layOut(paper) {
    drawMap(this, paper ?? byId("map").clientWidth, !paper);
    this.draw(paper);
  }

  draw(paper) {
    const { editor, choice } = this;
    const pixels = paper ?? byId("score").clientWidth;
    byId("score").innerHTML = drawScore(editor, this.piece.cadences, pixels, byId("by-phrase").checked);
    markLevel(editor);
    describeStanding(this);
    // A phrase's number means another phrase once the boundaries have changed.
    this.choose("phrase" in choice && String(editor.ends) !== this.drawnEnds ? {} : choice);
    this.drawnEnds = String(editor.ends);
  }

  /** Mark and describe a choice, moving nothing. Returns the line that shows it. */
  choose(choice) {
    this.choice = choice;
    const { passage } = choice;
    const phrase = this.editor.phrases[choice.phrase];
    const notes = choice.note === undefined ? [] : [choice.note];
    const relatives = (phrase?.relatives ?? []).filter(
      ({ other }) => (choice.relative ?? other.number) === other.number,
    );
    const inPassage = passage?.first === undefined || passage.resting ? [] : range(passage.first, passage.last);
    const coloured = [...inPassage, ...relatives.flatMap((relative) => relative.notes)];
    markOnly("matching", "data-ink", coloured);
    markOnly("chosen", "data-boundary", notes);
    const others = relatives.map(({ other }) => other.number);
    const [relative] = markOnly("related", "data-phrase", others);
    const [note] = markOnly("chosen", "data-note", notes);
    const [bracket] = markOnly("chosen", "data-phrase", phrase ? [phrase.number] : []);
    byId("score").classList.toggle("comparing", coloured.length > 0);
    byId("score").classList.toggle("relating", relatives.length > 0);
    describeChoice(this);
    const start = passage && document.querySelector(`[data-note="${passage.first}"]`);
    return (Number.isInteger(choice.relative) ? relative : (note ?? bracket ?? start))?.closest(".line");
  }

  /** Choose, and bring the place into view. */
  goTo(choice) {
    this.choose(choice)?.scrollIntoView({ block: choice.passage ? "start" : "nearest" });
  }

  expand() {
    this.expanded = !this.expanded;
    this.goTo(this.choice);
  }

  move(from, to) {
    if (!this.editor.canMove(from, to)) return;
    this.choice = { note: to };
    this.editor.move(from, to);
  }

  /** Move a boundary by one note, and keep it in view. */
  nudge(note, step) {
    this.move(note, note + step);
    this.goTo(this.choice);
  }

  chooseCadence(number) {
    this.choose({ passage: cadencePassage(this.melody, this.piece.cadences[number]) });
  }

  followEntry(entry) {
    const line = this.piece.lanes.lines[entry.line];
    if (line.partNumber !== this.melody.row.partNumber && line.row >= 0) return this.openEntry(line.row, entry);
    const passage = entryPassage(this.melody, this.piece.lanes, entry);
    this.goTo({ passage });
    this.playback.play(passage);
  }

  get chosenPhrase() {
    const { note, phrase } = this.choice;
    return note === undefined ? this.editor.phrases[phrase] : this.editor.phraseAt(note);
  }

  get chosenPassage() {
    return this.chosenPhrase ? phrasePassage(this.melody, this.chosenPhrase) : this.choice.passage;
  }
}
