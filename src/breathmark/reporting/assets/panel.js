// The words beside the score: a boundary's reasons, a phrase's relatives, and how the models compare.

import { button, counted, element, percent, primed } from "./dom.js";
import { isDoubtful, verdict } from "./score.js";

const VERDICTS = {
  agreed: "agrees with the file",
  missed: "misses the file’s boundary",
  extra: "adds a boundary that the file lacks",
};

export function phraseChip(phrase, onclick) {
  const chip = button(primed(phrase.letter) || "·", onclick, { className: "chip" });
  chip.ariaLabel = `Phrase ${phrase.number + 1} ${primed(phrase.letter)}`;
  chip.style.setProperty("--colour", phrase.colour);
  return chip;
}

function barsOf(record, first, last) {
  const [from, to] = [record.bar[first], record.bar[last]];
  const unbarred = from === null || to === null || record.bar.every((bar) => bar === from);
  if (unbarred) return first === last ? `note ${first + 1}` : `notes ${first + 1}–${last + 1}`;
  return from === to ? `bar ${from}` : `bars ${from}–${to}`;
}

function reasonList(label, reasons) {
  const items = reasons.map(([text]) => element("li", {}, text));
  return items.length ? [element("p", { className: "quiet" }, label), element("ul", {}, items)] : [];
}

function opinion(melody, model, note) {
  const probability = model.probability[note];
  const index = model.ends.indexOf(note);
  const decision = VERDICTS[verdict(melody, model, note)] ?? (index < 0 ? "goes on here" : "ends a phrase here");
  const chance = `Chance of a boundary: ${percent(probability)}${isDoubtful(probability) ? ", which is doubtful" : ""}`;
  const own = (model.reasons[index] ?? []).filter(([, decisive]) => decisive);
  return [
    element("p", {}, "Model ", element("b", {}, model.model), ` ${decision}. ${chance}.`),
    ...reasonList("It decides so because:", own),
  ];
}

export function describeNote(editor, note, actions) {
  const { melody } = editor;
  const { record } = melody;
  const syllable = record.syllables[note] ? ` “${record.syllables[note]}”` : "";
  const place = `${melody.names[note]}${syllable} (${barsOf(record, note, note)})`;
  if (note === editor.lastNote) return [element("h2", {}, `The last note: ${place}`)];
  const boundary = editor.ends.includes(note);
  const changed = boundary !== melody.phrasings[0].ends.includes(note);
  const mover = (label, id, step) =>
    button(label, () => actions.move(note, note + step), { id, disabled: !editor.canMove(note, note + step) });
  const reasons = melody.phrasings.map((phrasing) => phrasing.reasons[phrasing.ends.indexOf(note)]);
  const observed = (reasons.find(Boolean) ?? []).filter(([, decisive]) => !decisive);
  const marked = !changed && !melody.phrasings[0].model && reasons[0]?.find(([, decisive]) => decisive);
  return [
    element("h2", {}, `${boundary ? "Boundary" : "No boundary"} after ${place}`),
    element(
      "p",
      { className: "buttons" },
      button(boundary ? "Remove" : "Add a boundary", () => editor.toggle(note), { id: "toggle" }),
      boundary && [mover("← Earlier", "earlier", -1), mover("Later →", "later", 1)],
    ),
    ...(changed ? [element("p", {}, `You ${boundary ? "put a boundary" : "removed the boundary"} here.`)] : []),
    ...(marked ? [element("p", {}, `It is ${marked[0]}.`)] : []),
    ...melody.models.flatMap((model) => opinion(melody, model, note)),
    ...reasonList("Seen in the music:", observed),
  ];
}

function relativeItem(record, phrase, relative, chosen, actions) {
  const { other, wording, similarity } = relative;
  const direction = other.number > phrase.number ? "It is this phrase" : "This phrase is that one";
  const likeness = similarity < 1 ? ` (${percent(similarity)} alike)` : "";
  const label = `Phrase ${other.number + 1}, ${barsOf(record, other.first, other.last)}`;
  const compare = button(
    label,
    () => actions.choose({ phrase: phrase.number, relative: chosen ? null : other.number }),
    {
      id: `relative-${other.number}`,
      className: "plain",
      ariaPressed: String(chosen),
    },
  );
  const chip = phraseChip(other, () => actions.choose({ phrase: other.number }));
  return element("li", {}, chip, element("span", {}, compare, element("br"), `${direction}, ${wording}${likeness}`));
}

export function describePhrase(editor, choice, actions) {
  const phrase = editor.phrases[choice.phrase];
  const { record } = editor.melody;
  const size = `${barsOf(record, phrase.first, phrase.last)}, ${counted(phrase.last - phrase.first + 1, "note")}`;
  const items = phrase.relatives.map((relative) =>
    relativeItem(record, phrase, relative, relative.other.number === choice.relative, actions),
  );
  const none = phrase.letter ? "No other phrase is like it." : "It gets a letter in a report of the corrected files.";
  return [
    element("h2", {}, `Phrase ${phrase.number + 1}${phrase.letter && ` (${primed(phrase.letter)})`}: ${size}`),
    element(
      "p",
      { className: "buttons" },
      button("Play this phrase", () => actions.play(phrase), { id: "play-phrase" }),
    ),
    element("p", { className: "quiet" }, items.length ? "Its relatives, with the matching notes coloured:" : none),
    element("ul", { className: "relatives" }, items),
  ];
}

export function describeNothing() {
  return [
    element("p", {}, "Choose a letter to see a phrase’s relatives, or the dot at its end to see why it ends there."),
    element("p", {}, "To correct, drag a dot to another note, or choose a note and add a boundary."),
  ];
}

export function describeModels(editor) {
  const { melody } = editor;
  const own = melody.phrasings[0];
  const rows = melody.models.map((model) => {
    const agreed = model.ends.filter((end) => own.ends.includes(end)).length;
    const against = `${agreed - 1} agreed, ${own.ends.length - agreed} missed, ${model.ends.length - agreed} extra`;
    return element(
      "p",
      {},
      element("b", {}, model.model),
      `: ${own.model ? counted(model.ends.length, "phrase") : against} `,
      String(model.ends) !== String(editor.ends) &&
        button("Use these", () => editor.set(model.ends), { className: "plain" }),
    );
  });
  const legend = "Bars under the notes show how likely a model thinks each note is to end a phrase. Amber is doubtful.";
  return [
    element("h2", {}, own.model ? "Models" : "Models against the file’s marks"),
    ...rows,
    element("p", { className: "quiet" }, legend),
  ];
}
