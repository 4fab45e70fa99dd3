// What the page says of a melody as a whole: its heading, whose phrases it shows, and how the models compare.

import { sameEnds } from "page/corrections.js";
import { button, byId, element } from "page/dom.js";
import { wholePhrases } from "page/endings.js";
import { keeper } from "page/keepers.js";
import { phraseChip } from "page/panel.js";
import { countOf } from "page/phrases.js";
import { report } from "page/report.js";
import { choicesFor } from "page/server.js";
import { counted, percent, titleOf } from "page/words.js";

export const isUnsure = (row) => row.partChance && row.partChance < report.doubtful[1];

function describeDoubtfulPart({ row, piece }) {
  byId("unsure").hidden = !isUnsure(row);
  const parts = piece.parts.map(([number, name]) => (name === number ? number : `${number} (${name})`)).join(", ");
  const way = report.served
    ? "Choose another under Part."
    : `To choose another, use breathmark open, or give --part${parts && ` with one of: ${parts}`}.`;
  byId("unsure").textContent = `This may not be the melody: the chance is only ${percent(row.partChance)}. ${way}`;
}

export function describeMelody(melody) {
  const { row, record, facts, strip, levels, piece } = melody;
  describeDoubtfulPart(melody);
  byId("whole").parentElement.hidden = !melody.staves;
  document.title = `${titleOf(row)} · breathmark`;
  byId("title").textContent = row.title;
  const roll = strip.roll && `a piano roll, as ${strip.roll}`;
  const source = row.id === row.title || row.file.includes(row.id) ? row.file : `${row.file} ${record.id}`;
  byId("facts").textContent = [
    ...facts,
    roll,
    piece.unengraved && !strip.roll && `one line, as ${piece.unengraved}`,
    source,
  ]
    .filter(Boolean)
    .join(" · ");
  byId("level-control").hidden = levels.length < 2;
}

function credit(editor) {
  const { melody, trial, correction, ends } = editor;
  if (trial) return `${melody.levels.find((level) => sameEnds(level.ends, trial)).name}, on trial and not saved`;
  if (!correction) return melody.phrasings[0].credit + (editor.lists ? ", with corrected labels" : "");
  if (correction.handed) return "Phrases corrected by the person who saved this page";
  const open = ends.filter((end) => editor.isOpen(end)).length;
  return correction.checked ? "Phrases checked by you" : `Edited by you${open ? `, with ${open} still doubtful` : ""}`;
}

function describeDispute({ disputed, stored, correction, melody: { row } }) {
  byId("dispute").hidden = !disputed;
  if (!disputed) return;
  const ends = [...stored.ends, ...row.ends];
  const differences = counted(2 * new Set(ends).size - ends.length, "place");
  byId("dispute-words").textContent = correction
    ? `The brackets show a correction that this browser kept. The file’s marks differ at ${differences}, and may be newer.`
    : `The file was marked again after you corrected it here. The brackets show its marks, and yours differ at ${differences}.`;
}

function describeModels(editor) {
  const { melody } = editor;
  const own = melody.phrasings[0];
  const rows = melody.models.map((model) => {
    const agreed = model.ends.filter((end) => own.ends.includes(end)).length;
    const against = `${agreed - 1} agreed, ${own.ends.length - agreed} missed, ${model.ends.length - agreed} extra`;
    return element(
      "p",
      {},
      element("b", {}, model.model),
      `: ${own.model ? counted(countOf(wholePhrases(melody, model.ends)), "phrase") : against} `,
      !sameEnds(model.ends, editor.ends) && button("Use these", () => editor.accept(model), { className: "plain" }),
    );
  });
  const legend = "Bars under the notes show how likely a model thinks each note is to end a phrase. Amber is doubtful.";
  byId("models").replaceChildren(
    element("h2", {}, own.model ? "Models" : "Models against the file’s marks"),
    ...rows,
    element("p", { className: "quiet" }, legend),
  );
}

export function showSaving() {
  byId("saved").textContent = keeper.atRisk ? "Saving…" : "Saved";
}

export function describeStanding(view) {
  const { editor } = view;
  const chips = editor.phrases.map((phrase) => phraseChip(phrase, () => view.goTo({ phrase: phrase.number }), "chip"));
  byId("form").replaceChildren(...chips);
  byId("credit").textContent = credit(editor);
  byId("discard").hidden = !editor.correction && !editor.lists;
  byId("form-name").textContent = editor.labels("form").find(({ depth }) => !depth)?.text ?? "Name the form";
  byId("saved").hidden = !report.served || byId("discard").hidden;
  byId("stands").hidden =
    !editor.correction ||
    !choicesFor(editor.melody.row.piece).length ||
    sameEnds(editor.standing, editor.melody.row.ends);
  showSaving();
  byId("undo").disabled = !editor.history.past.length;
  byId("redo").disabled = !editor.history.future.length;
  byId("confirm").disabled = editor.checked;
  byId("coarser").disabled = !editor.levelBeside(-1);
  byId("finer").disabled = !editor.levelBeside(1);
  byId("accept").disabled = !editor.trial;
  describeDispute(editor);
  describeModels(editor);
}
