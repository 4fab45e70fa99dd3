// The panel's controls for correcting a label: a cadence, a key, a part of the form, the form's name or a letter.

import { button, element, warn } from "page/dom.js";
import { added, cadenceIn, cadenceText, changed, endOf, keyAt, moved, removed, startOf } from "page/labels.js";
import { report } from "page/report.js";
import { barAt, momentBeside, NEAR, startOfBar } from "page/time.js";
import { keyName, primed, unprimed } from "page/words.js";

const LONGEST_TEXT = 60;
const KEYS = [
  ..."C G D A E B F# C# F Bb Eb Ab Db Gb Cb".split(" ").map((tonic) => `${tonic} major`),
  ..."A E B F# C# G# D# A# D G C F Bb Eb Ab".split(" ").map((tonic) => `${tonic} minor`),
].sort();

const field = (words, ...controls) => element("p", { className: "field" }, element("span", {}, words), ...controls);

function select(id, words, options, value, take) {
  const own = options.map(([name, shown]) => new Option(shown, name, false, name === value));
  return field(words, element("select", { id, ariaLabel: words, onchange: ({ target }) => take(target.value) }, own));
}

function input(id, words, value, take, list) {
  const onchange = ({ target }) => take(target.value.trim());
  const node = element("input", {
    id,
    value,
    ariaLabel: words,
    maxLength: LONGEST_TEXT,
    autocomplete: "off",
    onchange,
  });
  if (list) node.setAttribute("list", list);
  return node;
}

const keySelect = (key, take) =>
  select(
    "label-key",
    "Key",
    [...new Set([...KEYS, key])].map((name) => [name, keyName(name)]),
    key,
    take,
  );

/** A bar's number, and steps from note to note. */
function edgeField(view, label, edge, words) {
  const { melody, editor } = view;
  const [list, time] = [editor.labels(label.kind), edge === "end" ? endOf(label) : startOf(label)];
  const toBar = (number) => {
    const start = startOfBar(melody.piece, number);
    const after = melody.piece.bars.find(([own, other]) => own > start && other !== number)?.[0] ?? melody.piece.stop;
    const edit = start !== undefined && moved(list, label, edge, edge === "end" ? after : start);
    if (!edit)
      warn(
        start === undefined
          ? `There is no bar ${number}.`
          : `It cannot go to bar ${number}, where another is in the way.`,
      );
    view.relabel(label.kind, edit || { label });
  };
  const steps = [-1, 1].map((step) => {
    const edit = moved(list, label, edge, momentBeside(melody, time, step, label.kind !== "cadence"));
    const [arrow, ariaLabel] = step < 0 ? ["←", "A note earlier"] : ["→", "A note later"];
    return button(arrow, () => view.relabel(label.kind, edit), {
      id: `${edge}-${step < 0 ? "earlier" : "later"}`,
      ariaLabel,
      title: ariaLabel,
      disabled: !edit,
    });
  });
  const bar = barAt(melody.piece, edge === "end" ? time - 2 * NEAR : time);
  return field(
    bar === null ? words : `${words} in bar`,
    bar !== null && input(`${edge}-bar`, `${words} in bar`, bar, toBar),
    ...steps,
  );
}

function partFields(view, label, change) {
  const unnamed = label.text.startsWith("Section ");
  const rename = (name, letter) => change({ text: name || `Section ${letter}`, letter });
  const name = unnamed ? "" : label.text;
  return [
    field(
      "Name",
      input("label-name", "Name", name, (text) => rename(text, label.letter), "part-names"),
    ),
    field(
      "Letter",
      input("label-letter", "Letter", primed(label.letter ?? ""), (text) =>
        rename(name, unprimed(text) || label.letter),
      ),
    ),
    edgeField(view, label, "onset", "Starts"),
    edgeField(view, label, "end", "Ends"),
  ];
}

export function labelFields(view, label) {
  const list = view.editor.labels(label.kind);
  const change = (fields) => view.relabel(label.kind, changed(list, label, fields));
  const without = list.includes(label) && removed(list, label);
  const remove = button("Remove", () => view.relabel(label.kind, without), { id: "label-remove", disabled: !without });
  const fields = {
    cadence() {
      const { key, type } = cadenceIn(label);
      const types = Object.entries(report.cadences).map(([short, words]) => [short, `${short}: ${words}`]);
      return [
        select("label-type", "Type", types, type, (own) => change({ text: cadenceText(key, own) })),
        keySelect(key, (own) => change({ text: cadenceText(own, type) })),
        edgeField(view, label, "onset", "Arrives"),
      ];
    },
    key: () => [keySelect(label.text, (text) => change({ text })), edgeField(view, label, "onset", "Starts")],
    form() {
      if (label.depth) return partFields(view, label, change);
      const rename = (text) => (text ? change({ text }) : view.relabel("form", without || { label }));
      return [field("Form", input("label-name", "Form", label.text, rename, "form-names"))];
    },
  };
  return [...fields[label.kind](), field("", remove)];
}

export function letterField({ editor }, phrase) {
  const take = (text) => editor.reletter(phrase.lead?.phrase ?? phrase, unprimed(text));
  return field("Letter", input("phrase-letter", "Letter", primed(phrase.letter), take));
}

/** Buttons that start a label at a note. */
export function addingField(view, note) {
  const { editor, melody } = view;
  const time = melody.notes[note].start;
  const key = keyAt(editor.labels("key"), time) ?? melody.key;
  const taken = editor.labels("form").map((label) => label.letter?.[0].toUpperCase());
  const letter = [..."ABCDEFGHIJKLMNOPQRSTUVWXYZ"].find((own) => !taken.includes(own)) ?? "Z";
  const kinds = {
    Cadence: { kind: "cadence", text: cadenceText(key, "PAC") },
    Key: { kind: "key", text: key },
    Part: { kind: "form", depth: 1, letter, text: `Section ${letter}` },
    "Inner part": { kind: "form", depth: 2, letter: letter.toLowerCase(), text: `Section ${letter.toLowerCase()}` },
  };
  const buttons = Object.entries(kinds).map(([words, fields]) => {
    const own = editor.labels(fields.kind);
    // A tune shows no keys until the user gives it one, which then needs the opening key before it.
    const opening =
      !own.length && fields.kind === "key" && note > 0
        ? [{ ...fields, onset: "0", end: melody.piece.end, by: "model" }]
        : own;
    const add = () => view.relabel(fields.kind, added(opening, fields, time, melody.piece.end));
    return button(words, add, { id: `add-${words.toLowerCase().replace(" ", "-")}` });
  });
  return element("p", { className: "adding" }, element("span", { className: "quiet" }, "Add at this note:"), buttons);
}
