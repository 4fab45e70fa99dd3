// The panel for what is chosen: a boundary's reasons, a phrase's relatives, or a passage from the map.

import { button, byId, element } from "page/dom.js";
import { wholePhrases } from "page/endings.js";
import { approachTo } from "page/passages.js";
import { addingField, labelFields, letterField } from "page/relabelling.js";
import { isDoubtful, verdict } from "page/score.js";
import { barsOf, counted, keyName, numeral, percent, primed } from "page/words.js";

const VERDICTS = {
  agreed: "agrees with the file",
  missed: "misses the file’s boundary",
  extra: "adds a boundary that the file lacks",
};

const paragraph = (...words) => element("p", {}, ...words);
const remark = (words) => element("p", { className: "quiet" }, words);

export function phraseChip(phrase, onclick, place) {
  const chip = button(primed(phrase.letter) || "·", onclick, { className: "chip", id: `${place}-${phrase.number}` });
  chip.ariaLabel = `${phrase.name} ${primed(phrase.letter)}`;
  chip.style.setProperty("--colour", phrase.colour);
  return chip;
}

/** A reason counts the phrases of the `phrasing` that gave it, which need not be those on the page. */
function renumbered(editor, phrasing, text) {
  return text.replace(/(the start of |closes as )phrase (\d+)/, (whole, words, number) => {
    const edge = words === "closes as " ? "last" : "first";
    const note = wholePhrases(editor.melody, phrasing.ends).find(({ name }) => name === `Phrase ${number}`)?.[edge];
    if (note === undefined) return whole;
    const name = editor.phrases.find((phrase) => phrase[edge] === note)?.name.toLowerCase();
    return (
      words + (name ?? `the music ${edge === "last" ? "up to" : "from"} ${barsOf(editor.melody.record, note, note)}`)
    );
  });
}

function reasonList(label, reasons, editor, phrasing) {
  const items = reasons.map(([text]) => element("li", {}, renumbered(editor, phrasing, text)));
  return items.length ? [remark(label), element("ul", {}, items)] : [];
}

function opinion(editor, model, note) {
  const { melody } = editor;
  const probability = model.probability[note];
  const index = model.ends.indexOf(note);
  const decision = VERDICTS[verdict(melody, model, note)] ?? (index < 0 ? "goes on here" : "ends a phrase here");
  const chance = `Chance of a boundary: ${percent(probability)}${isDoubtful(probability) ? ", which is doubtful" : ""}`;
  const own = (model.reasons[index] ?? []).filter(([, decisive]) => decisive);
  return [
    paragraph("Model ", element("b", {}, model.model), ` ${decision}. ${chance}.`),
    ...reasonList("It decides so because:", own, editor, model),
  ];
}

function aboutNote(view, note) {
  const { melody, editor } = view;
  const { record, row } = melody;
  const syllable = record.syllables[note] ? ` “${record.syllables[note]}”` : "";
  const place = `${melody.names[note]}${syllable} (${barsOf(record, note, note)})`;
  if (note === editor.lastNote) return { caption: `The last note: ${place}`, words: [addingField(view, note)] };
  const boundary = editor.ends.includes(note);
  const changed = !editor.trial && boundary !== row.ends.includes(note);
  const byHand = editor.correction?.settled.includes(note);
  const phrasings = [...melody.phrasings, melody.corrected].filter(Boolean);
  const reasons = phrasings.map((phrasing) => phrasing.reasons[phrasing.ends.indexOf(note)]);
  const observed = (reasons.find(Boolean) ?? []).filter(([, decisive]) => !decisive);
  const marked = boundary && row.markedBy && reasons[0]?.find(([, decisive]) => decisive);
  const words = [
    changed &&
      byHand &&
      paragraph(
        `${editor.correction.handed ? "A person" : "You"} ${boundary ? "put a boundary" : "removed the boundary"} here.`,
      ),
    changed &&
      !byHand &&
      paragraph(`The phrases that were taken as a whole have ${boundary ? "a" : "no"} boundary here.`),
    marked && paragraph(`It is ${marked[0]}.`),
    ...melody.models.flatMap((model) => opinion(editor, model, note)),
    ...reasonList("Seen in the music:", observed, editor, phrasings[reasons.findIndex(Boolean)]),
    addingField(view, note),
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
  const chip = phraseChip(other, () => view.goTo({ phrase: other.number }), "kin");
  return element("li", {}, chip, element("span", {}, compare, element("br"), `${direction}, ${wording}${likeness}`));
}

function aboutPhrase(view, phrase) {
  const { letter, first, last, lead, relatives } = phrase;
  const size = `${barsOf(view.melody.record, first, last)}, ${counted(last - first + 1, "note")}`;
  const name = element("span", { className: "letter" }, letter && `(${primed(letter)})`);
  const items = relatives.map((relative) => relativeItem(view, phrase, relative));
  const none = letter
    ? "No other phrase is like it."
    : "It has no letter yet. Type one, or make a report with your corrections.";
  const colours = relatives[0]?.notes.length ? ", with the matching notes coloured" : "";
  const words = [
    letterField(view, phrase),
    lead && paragraph("It is played and compared together with the notes that lead to it."),
    remark(items.length ? `Its relatives${colours}:` : none),
    element("ul", { className: "relatives" }, items),
  ];
  return { caption: [phrase.name, letter && " ", name, `: ${size}`], words };
}

function approachTable(steps) {
  const row = (name, cell) =>
    element(
      "tr",
      {},
      element("th", {}, name),
      steps.map((step) => element("td", {}, cell(step))),
    );
  const rows = [
    row("Chord", ({ chord }) => numeral(chord)),
    row("Bass", ({ bass }) => keyName(bass)),
    row("Top", ({ top, degree }) => `${keyName(top)} (${numeral(degree)})`),
  ];
  return element("table", { className: "approach" }, rows);
}

function aboutLabel(view, { label, passage }) {
  const steps = label.kind === "cadence" ? approachTo(view.melody.piece, label).filter(({ chord }) => chord) : [];
  const offStaff = passage.silent && !view.melody.strip.whole && remark("The melody rests here.");
  return {
    caption: passage.title,
    words: [...labelFields(view, label), steps.length > 0 && approachTable(steps), remark(passage.about), offStaff],
  };
}

function aboutChoice(view) {
  const { note, phrase, passage, label } = view.choice;
  if (label) return aboutLabel(view, view.choice);
  if (note !== undefined) return aboutNote(view, note);
  if (phrase !== undefined) return aboutPhrase(view, view.editor.phrases[phrase]);
  if (passage) return { caption: passage.title, words: [remark(passage.about)] };
  const words = [
    paragraph("A letter gives a phrase’s relatives, and the dot at its end says why it ends there."),
    paragraph("To correct, drag a dot to another note, or choose a note and add a boundary."),
    paragraph("Choose a cadence, or a key or a part in the map, to correct that."),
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
  byId("chosen").replaceChildren(...[caption].flat());
  // A field that is removed while it has the focus would report its text as a change once more.
  for (const field of byId("panel").querySelectorAll("input")) field.onchange = null;
  byId("panel").replaceChildren(...words.filter(Boolean));
  offerActions(view);
  // On a phone, a note never opens the panel by itself: it would cover the place of the next tap.
  const expanded = "note" in choice ? view.expanded : "phrase" in choice || "label" in choice;
  document.documentElement.classList.toggle("expanded", expanded);
  Object.assign(byId("expand"), { textContent: expanded ? "Hide" : "Why?", hidden: !("note" in choice) });
  byId("close").hidden = !Object.keys(choice).length;
}
