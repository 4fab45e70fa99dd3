// The panel for what is chosen: a boundary's reasons, a phrase's relatives, or a passage from the map.

import { button, byId, element } from "page/dom.js";
import { isDoubtful, verdict } from "page/score.js";
import { barsOf, counted, percent, primed } from "page/words.js";

const VERDICTS = {
  agreed: "agrees with the file",
  missed: "misses the file’s boundary",
  extra: "adds a boundary that the file lacks",
};

const paragraph = (...words) => element("p", {}, ...words);
const remark = (words) => element("p", { className: "quiet" }, words);

export function phraseChip(phrase, onclick) {
  const chip = button(primed(phrase.letter) || "·", onclick, { className: "chip" });
  chip.ariaLabel = `${phrase.name} ${primed(phrase.letter)}`;
  chip.style.setProperty("--colour", phrase.colour);
  return chip;
}

function reasonList(label, reasons) {
  const items = reasons.map(([text]) => element("li", {}, text));
  return items.length ? [remark(label), element("ul", {}, items)] : [];
}

function opinion(melody, model, note) {
  const probability = model.probability[note];
  const index = model.ends.indexOf(note);
  const decision = VERDICTS[verdict(melody, model, note)] ?? (index < 0 ? "goes on here" : "ends a phrase here");
  const chance = `Chance of a boundary: ${percent(probability)}${isDoubtful(probability) ? ", which is doubtful" : ""}`;
  const own = (model.reasons[index] ?? []).filter(([, decisive]) => decisive);
  return [
    paragraph("Model ", element("b", {}, model.model), ` ${decision}. ${chance}.`),
    ...reasonList("It decides so because:", own),
  ];
}

function aboutNote(editor, note) {
  const { melody } = editor;
  const { record, row } = melody;
  const syllable = record.syllables[note] ? ` “${record.syllables[note]}”` : "";
  const place = `${melody.names[note]}${syllable} (${barsOf(record, note, note)})`;
  if (note === editor.lastNote) return { caption: `The last note: ${place}`, words: [] };
  const boundary = editor.ends.includes(note);
  const changed = !editor.trial && boundary !== row.ends.includes(note);
  const reasons = melody.phrasings.map((phrasing) => phrasing.reasons[phrasing.ends.indexOf(note)]);
  const observed = (reasons.find(Boolean) ?? []).filter(([, decisive]) => !decisive);
  const marked = boundary && row.markedBy && reasons[0]?.find(([, decisive]) => decisive);
  const words = [
    changed && paragraph(`You ${boundary ? "put a boundary" : "removed the boundary"} here.`),
    marked && paragraph(`It is ${marked[0]}.`),
    ...melody.models.flatMap((model) => opinion(melody, model, note)),
    ...reasonList("Seen in the music:", observed),
  ];
  return { caption: `${boundary ? "Boundary" : "No boundary"} after ${place}`, words };
}

function relativeItem(view, phrase, { other, wording, similarity }) {
  const chosen = other.number === view.choice.relative;
  const direction = other.number > phrase.number ? "It is this phrase" : "This phrase is that one";
  const likeness = similarity < 1 ? ` (${percent(similarity)} alike)` : "";
  const label = `${other.name}, ${barsOf(view.melody.record, other.first, other.last)}`;
  const compare = button(label, () => view.goTo({ phrase: phrase.number, relative: chosen ? null : other.number }), {
    id: `relative-${other.number}`,
    className: "plain",
    ariaPressed: String(chosen),
  });
  const chip = phraseChip(other, () => view.goTo({ phrase: other.number }));
  return element("li", {}, chip, element("span", {}, compare, element("br"), `${direction}, ${wording}${likeness}`));
}

function aboutPhrase(view, phrase) {
  const { letter, first, last, lead, relatives } = phrase;
  const size = `${barsOf(view.melody.record, first, last)}, ${counted(last - first + 1, "note")}`;
  const name = element("span", { className: "letter" }, letter && `(${primed(letter)})`);
  const items = relatives.map((relative) => relativeItem(view, phrase, relative));
  const none = letter ? "No other phrase is like it." : "It gets a letter in a report of the corrected files.";
  const colours = relatives[0]?.notes.length ? ", with the matching notes coloured" : "";
  const words = [
    lead && paragraph("It is played and compared together with the notes that lead to it."),
    remark(items.length ? `Its relatives${colours}:` : none),
    element("ul", { className: "relatives" }, items),
  ];
  return { caption: [phrase.name, letter && " ", name, `: ${size}`], words };
}

function aboutChoice(view) {
  const { note, phrase, passage } = view.choice;
  if (note !== undefined) return aboutNote(view.editor, note);
  if (phrase !== undefined) return aboutPhrase(view, view.editor.phrases[phrase]);
  if (passage) return { caption: passage.title, words: [remark(passage.about)] };
  const words = [
    paragraph("A letter gives a phrase’s relatives, and the dot at its end says why it ends there."),
    paragraph("To correct, drag a dot to another note, or choose a note and add a boundary."),
  ];
  return { caption: "Choose a note, a dot or a letter", words };
}

function offerActions({ editor, choice }) {
  const { note } = choice;
  const playable = "phrase" in choice || "passage" in choice;
  byId("note-actions").hidden = playable;
  byId("passage-actions").hidden = !playable;
  byId("play-choice").textContent = `Play this ${choice.passage ? "passage" : "phrase"}`;
  byId("toggle").textContent = editor.ends.includes(note) ? "Remove" : "Add";
  byId("toggle").disabled = !(note < editor.lastNote);
  byId("earlier").disabled = !editor.canMove(note, note - 1);
  byId("later").disabled = !editor.canMove(note, note + 1);
  byId("keep").disabled = !editor.isOpen(note);
}

export function describeChoice(view) {
  const { choice } = view;
  const { caption, words } = aboutChoice(view);
  const focused = byId("panel").contains(document.activeElement) && document.activeElement.id;
  byId("chosen").replaceChildren(...[caption].flat());
  byId("panel").replaceChildren(...words.filter(Boolean));
  if (focused !== false) (byId(focused) ?? byId("score")).focus({ preventScroll: true });
  offerActions(view);
  // On a phone, a note never opens the panel by itself: it would cover the place of the next tap.
  const expanded = "note" in choice ? view.expanded : "phrase" in choice;
  document.documentElement.classList.toggle("expanded", expanded);
  Object.assign(byId("expand"), { textContent: expanded ? "Hide" : "Why?", hidden: !("note" in choice) });
  byId("close").hidden = !Object.keys(choice).length;
}
