// The view of one melody: what is chosen, what is drawn, and what sounds.

import { byId, element } from "./dom.js";
import { Editor } from "./editor.js";
import { describeLanes, drawLanes } from "./lanes.js";
import { describeModels, describeNote, describeNothing, describePhrase, phraseChip } from "./panel.js";
import { isPlaying, play, stopPlaying } from "./player.js";
import { drawScore } from "./score.js";

/** Give a class to the elements whose attribute has one of these values, and to no others. */
function markOnly(className, attribute, values) {
  for (const node of document.querySelectorAll(`.${className}[${attribute}]`)) node.classList.remove(className);
  const wanted = new Set(values.map(String));
  const selector = wanted.size === 1 ? `[${attribute}="${values[0]}"]` : `[${attribute}]`;
  const nodes = wanted.size ? [...document.querySelectorAll(selector)] : [];
  const marked = nodes.filter((node) => wanted.has(node.getAttribute(attribute)));
  for (const node of marked) node.classList.add(className);
  return marked;
}

export class MelodyView {
  constructor(melody, lanes) {
    this.melody = melody;
    this.lanes = lanes;
    this.choice = {}; // a note, or a phrase and perhaps one of its relatives
    this.editor = new Editor(melody, () => this.draw());
    const { row, record, facts, strip } = melody;
    byId("title").textContent = row.title;
    const roll = strip.roll && `a piano roll, as ${strip.roll}`;
    const source = row.id === row.title || row.file.includes(row.id) ? row.file : `${row.file} ${record.id}`;
    byId("facts").textContent = [row.part, ...facts, roll, source].filter(Boolean).join(" · ");
    byId("voices").hidden = !lanes;
    if (lanes) describeLanes(lanes, (notes) => this.sound(notes, "data-lane-note"));
    this.draw();
  }

  /** `pixels` is for paper, whose width cannot be measured. */
  draw(pixels) {
    const { editor, melody } = this;
    byId("score").innerHTML = drawScore(editor, pixels ?? byId("score").clientWidth, byId("by-phrase").checked);
    if (this.lanes) drawLanes(this.lanes, Math.max(pixels ?? byId("lanes").clientWidth, 200));
    const credit = editor.corrected ? "Phrases checked by you" : melody.phrasings[0].credit;
    const chips = editor.phrases.map((phrase) => phraseChip(phrase, () => this.choose({ phrase: phrase.number })));
    byId("form").replaceChildren(...chips, element("span", { className: "quiet" }, credit));
    byId("models").replaceChildren(...describeModels(editor));
    byId("undo").disabled = !editor.history.past.length;
    byId("redo").disabled = !editor.history.future.length;
    byId("confirm").textContent = editor.corrected ? "Discard my changes" : "These are right";
    this.choose(this.choice.phrase >= editor.phrases.length ? {} : this.choice, false);
  }

  choose(choice, reveal = true) {
    this.choice = choice;
    const { editor } = this;
    const phrase = editor.phrases[choice.phrase];
    const notes = choice.note === undefined ? [] : [choice.note];
    const relatives = (phrase?.relatives ?? []).filter(
      ({ other }) => (choice.relative ?? other.number) === other.number,
    );
    markOnly("chosen", "data-boundary", notes);
    markOnly(
      "matching",
      "data-ink",
      relatives.flatMap((relative) => relative.notes),
    );
    const related = markOnly(
      "related",
      "data-phrase",
      relatives.map(({ other }) => other.number),
    );
    const shown = [
      ...markOnly("chosen", "data-note", notes),
      ...markOnly("chosen", "data-phrase", phrase ? [phrase.number] : []),
    ];
    byId("score").classList.toggle("comparing", relatives.length > 0);
    byId("melody").classList.toggle("choosing", shown.length > 0);

    const focused = byId("panel").contains(document.activeElement) && document.activeElement.id;
    const words = phrase
      ? describePhrase(editor, choice, this)
      : notes.length
        ? describeNote(editor, choice.note, this)
        : describeNothing();
    byId("panel").replaceChildren(...words);
    if (focused !== false)
      (byId(focused)?.disabled === false ? byId(focused) : byId("score")).focus({ preventScroll: true });
    const wanted = Number.isInteger(choice.relative) ? related : shown;
    if (reveal) wanted[0]?.closest("svg").scrollIntoView({ block: "nearest" });
  }

  move(from, to) {
    if (!this.editor.canMove(from, to)) return;
    this.choice = { note: to };
    this.editor.move(from, to);
  }

  sound(notes, attribute) {
    if (!notes.length) return;
    let line = null;
    play(notes, 2 ** byId("speed").valueAsNumber, (sounding) => {
      const lit = markOnly("sounding", attribute, sounding).at(-1)?.closest("svg");
      if (lit && lit !== line) lit.scrollIntoView({ block: "nearest", behavior: "smooth" });
      line = lit ?? line;
      byId("play").textContent = isPlaying() ? "Stop" : "Play";
      byId("play").classList.toggle("playing", isPlaying());
    });
  }

  play({ first, last } = { first: 0, last: this.editor.lastNote }) {
    const { times, record } = this.melody;
    const notes = times.map(([start, length], id) => ({ id, start, length, pitch: record.pitch[id] }));
    this.sound(notes.slice(first, last + 1), "data-ink");
  }

  playOrStop(phrase) {
    if (isPlaying()) stopPlaying();
    else this.play(phrase);
  }

  get chosenPhrase() {
    const { note, phrase } = this.choice;
    return note === undefined ? this.editor.phrases[phrase] : this.editor.phraseAt(note);
  }
}
