// The view of one melody: what is chosen, and what is drawn.

import { sliceAt } from "page/captions.js";
import { byId, dismissWarning, markOnly } from "page/dom.js";
import { Editor } from "page/editor.js";
import { keepingFocus } from "page/focus.js";
import { isSame } from "page/labels.js";
import { drawMap, listEntries, markPlace } from "page/map.js";
import { describeChoice } from "page/panel.js";
import { approachTo, entryPassage, labelPassage, phrasePassage } from "page/passages.js";
import { Playback } from "page/playback.js";
import { countCorrections } from "page/saving.js";
import { drawScore, lineWith } from "page/score.js";
import { describeMelody, describeStanding } from "page/standing.js";

const byPhrase = { whole: false, alone: true }; // whether each phrase has a line of its own

const range = (first, last) => Array.from({ length: last - first + 1 }, (_, index) => first + index);

export class MelodyView {
  /**
   * `page` can `openEntry` in another melody of the report, and `reload` this one. An `earlier` view of the same
   * piece passes on its choice and its way of playing.
   */
  constructor(melody, page, earlier) {
    Object.assign(this, { melody, page });
    // A note; a phrase and perhaps one of its relatives; a label; or a passage.
    this.choice =
      earlier?.melody.row.key === melody.row.key && earlier.melody.notes.length === melody.notes.length
        ? earlier.choice
        : {};
    this.anchor = earlier?.anchor; // a note of the chosen phrase, whose number changes with the boundaries
    this.expanded = false; // on a phone, whether the user has opened the panel
    this.editor = new Editor(melody, () => this.draw());
    this.playback = new Playback(melody, earlier?.playback);
    byId("by-phrase").checked = byPhrase[this.staves];
    describeMelody(melody);
    listEntries(this);
    this.draw();
  }

  get staves() {
    return this.melody.strip.whole ? "whole" : "alone";
  }

  breakLines() {
    byPhrase[this.staves] = byId("by-phrase").checked;
    this.draw();
  }

  /** `paper` is a width in pixels, since that of paper cannot be measured. */
  draw(paper) {
    const { editor, choice } = this;
    const pixels = paper ?? byId("score").clientWidth;
    keepingFocus(() => {
      drawMap(this, pixels, !paper);
      drawScore(editor, pixels, byId("by-phrase").checked);
      describeStanding(this);
    });
    countCorrections();
    const moved = "phrase" in choice && String(editor.ends) !== this.drawnEnds;
    this.choose(moved ? { phrase: editor.phraseAt(this.anchor).number } : choice, moved);
    this.drawnEnds = String(editor.ends);
  }

  /** A label's choice with its passage, as the label now stands. The form's name can be chosen before there is one. */
  resolved({ label }) {
    const unnamed = label.kind === "form" && !label.depth && !label.text;
    const own = this.editor.labels(label.kind).find((other) => isSame(other, label)) ?? (unnamed && label);
    return own ? { label: own, passage: labelPassage(this.melody, own) } : {};
  }

  /** Mark and describe a choice, moving nothing. Returns the line that shows it. */
  choose(wanted, anchored = false) {
    const choice = wanted.label ? this.resolved(wanted) : wanted;
    this.choice = choice;
    const { passage, label } = choice;
    const { strip, piece, notes } = this.melody;
    const phrase = this.editor.phrases[choice.phrase];
    if (phrase && !anchored && this.editor.phraseAt(this.anchor) !== phrase) this.anchor = phrase.first;
    const own = choice.note === undefined ? [] : [choice.note];
    const relatives = (phrase?.relatives ?? []).filter(
      ({ other }) => (choice.relative ?? other.number) === other.number,
    );
    const inPassage = passage?.first === undefined || passage.resting ? [] : range(passage.first, passage.last);
    const coloured = [...inPassage, ...relatives.flatMap((relative) => relative.notes)];
    const cadence = label?.kind === "cadence" ? [this.editor.labels("cadence").indexOf(label)] : [];
    markOnly("matching", "data-ink", coloured);
    markOnly("bass", "data-head", cadence.length ? approachTo(piece, label).map(({ ink }) => ink) : []);
    markOnly("chosen", "data-boundary", own);
    const [box] = markOnly("chosen", "data-cadence", cadence);
    const [relative] = markOnly(
      "related",
      "data-phrase",
      relatives.map(({ other }) => other.number),
    );
    const [note] = markOnly("chosen", "data-note", own);
    const [bracket] = markOnly("chosen", "data-phrase", phrase ? [phrase.number] : []);
    byId("score").classList.toggle("comparing", coloured.length > 0);
    byId("score").classList.toggle("relating", relatives.length > 0);
    markPlace(own.length ? notes[choice.note] : this.chosenPassage);
    keepingFocus(() => describeChoice(this));
    const line = (Number.isInteger(choice.relative) ? relative : (note ?? bracket ?? box))?.closest(".line");
    return (
      line ??
      (passage &&
        lineWith(Math.max(sliceAt(strip, passage.start), passage.start < strip.end ? 0 : strip.slices.length - 1)))
    );
  }

  /** Choose, and bring the place into view. A cadence where the melody rests needs the other staves. */
  goTo(choice) {
    const line = this.choose(choice);
    const { label, passage } = this.choice;
    if (label?.kind === "cadence" && passage.silent && !this.melody.strip.whole && this.melody.staves) {
      byId("whole").checked = true;
      return this.page.reload().then((view) => view?.goTo(choice));
    }
    return line?.scrollIntoView({ block: passage && label?.kind !== "cadence" ? "start" : "nearest" });
  }

  /** Make an edit from labels.js, and choose the label that it leaves. */
  relabel(kind, { list, label }) {
    this.choice = label ? { label } : {};
    if (list) dismissWarning();
    if (list) this.editor.relabel(kind, list);
    else this.choose(this.choice);
    if (label?.kind === "cadence") this.goTo({ label });
  }

  expand() {
    this.expanded = !this.expanded;
    this.goTo(this.choice);
  }

  move(from, to) {
    if (!this.editor.canMove(from, to)) return;
    this.choice = { note: to };
    if (!this.editor.move(from, to)) this.choice = { note: from };
  }

  /** Move a boundary by one note, and keep it in view. */
  nudge(note, step) {
    this.move(note, note + step);
    this.goTo(this.choice);
  }

  followEntry(entry) {
    const { piece, row } = this.melody;
    const line = piece.lanes.lines[entry.line];
    if (line.partNumber !== row.partNumber && line.row >= 0) return this.page.openEntry(line.row, entry);
    const passage = entryPassage(this.melody, piece.lanes, entry);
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

  /** What Play plays: the choice if it is to be looped, and otherwise all from the choice on. */
  get toPlay() {
    const { notes, piece } = this.melody;
    if (byId("loop").checked && this.chosenPassage) return this.chosenPassage;
    const opening = Math.min(notes[0].start, piece.notes[0]?.start ?? Infinity);
    return {
      start: (notes[this.choice.note] ?? this.chosenPassage)?.start ?? opening,
      end: Math.max(piece.stop, notes.at(-1).end),
    };
  }
}
