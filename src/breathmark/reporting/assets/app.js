// What only the served page has: scores that are dropped in, and the choices that change a piece's answer.

import { byId, element, warn } from "page/dom.js";
import { keeper } from "page/keepers.js";
import { report } from "page/report.js";
import { askJson, choicesFor, choose, fetchIndex } from "page/server.js";
import { clockOf } from "page/time.js";
import { counted } from "page/words.js";

const POLL_MILLISECONDS = 400;
const LENGTHS = { bars: { words: "bars", usual: 4 }, s: { words: "seconds, at ♩ =", usual: 6 } };
const refused = []; // files that were never sent

export const state = { reading: Boolean(report.served), problems: [] };

function listProblems() {
  const lines = [...state.problems, ...refused];
  byId("problems").hidden = !lines.length;
  byId("problem-count").textContent =
    `${counted(lines.length, "file or correction", "files or corrections")} could not be used`;
  byId("problem-lines").replaceChildren(...lines.map((line) => element("li", {}, line)));
}

async function refresh() {
  const known = state.problems.length + refused.length;
  Object.assign(state, await fetchIndex());
  byId("problems").open ||= state.problems.length > known && state.problems.length < 6;
  listProblems();
}

/** `onRows` is called whenever more of the named inputs have been read. */
export async function followReading(onRows) {
  for (let pause = 20; state.reading; pause = Math.min(2 * pause, POLL_MILLISECONDS + report.rows.length)) {
    await refresh();
    await onRows();
    await new Promise((resolve) => setTimeout(resolve, pause));
  }
}

/** Returns the pieces that the files hold. */
async function send(files) {
  const pieces = [];
  for (const file of files) {
    try {
      if (file.size > report.served.mostBytes) throw new Error(`over the limit of ${report.served.mostBytes >> 20} MB`);
      const body = await file
        .arrayBuffer()
        .catch(() => Promise.reject(new Error("cannot open; if it is a folder, drop its files")));
      pieces.push(
        ...(await askJson(`scores?${new URLSearchParams({ name: file.name })}`, { method: "POST", body })).pieces,
      );
    } catch ({ message }) {
      refused.push(`${file.name}: ${message}`);
    }
  }
  await refresh();
  byId("problems").open ||= pieces.length < files.length;
  return pieces;
}

/** `show` is given the number of the row to open, or -1 for the table. */
export function listenToDrops(show) {
  const receive = async (files) => {
    document.body.ariaBusy = "true";
    const pieces = await send(files).catch(({ message }) => warn(message) ?? []);
    await keeper.catchUp();
    document.body.ariaBusy = null;
    if (pieces.length) show(pieces.length > 1 ? -1 : report.rows.findIndex((row) => row.piece === pieces[0]));
  };
  byId("files").accept = report.served.endings.join();
  byId("files").onchange = () => {
    receive([...byId("files").files]);
    byId("files").value = "";
  };
  byId("add-scores").onclick = byId("first-scores").onclick = () => byId("files").click();
  for (const node of document.querySelectorAll(".corrections-file")) node.textContent = report.served.file;
  addEventListener("dragover", (event) => event.preventDefault());
  addEventListener("drop", (event) => {
    event.preventDefault();
    receive([...event.dataTransfer.files]);
  });
}

function offer(id, options, value = "") {
  byId(id).replaceChildren(...options.map(([own, words]) => new Option(words, own)));
  byId(id).value = value;
  byId(id).parentElement.hidden = options.length < 2;
}

function showLength() {
  const unit = byId("length").value;
  byId("amount").parentElement.hidden = !LENGTHS[unit];
  byId("breath-tempo").hidden = unit !== "s";
  byId("unit").textContent = LENGTHS[unit]?.words ?? "";
}

export function showChoices(melody) {
  const { piece, record, row } = melody;
  const { part, verse, length = "", tempo } = choicesFor(row.piece);
  const voices = piece.parts.map(([number, name]) => [
    number,
    name === number ? `Part ${number}` : `${number}: ${name}`,
  ]);
  const several = [...(record.syllables.some(Boolean) ? [["singers", "All singers"]] : []), ["all", "Every part"]];
  const usual = ["", part || !row.part ? "Automatic" : `Automatic: ${row.part}`];
  offer("part", voices.length ? [usual, ["melody", "The tune, wherever it lies"], ...voices, ...several] : [], part);
  offer(
    "verse",
    (record.verse_words ?? []).map((_, index) => [index + 1, index + 1]),
    verse ?? record.verse ?? 1,
  );
  const [, amount, unit] = length.match(/^([\d.]*)(.*)$/);
  [byId("length").value, byId("amount").value, byId("breath-tempo").value] = [
    unit,
    amount,
    tempo ?? clockOf(melody).tempo,
  ];
  showLength();
}

/** `reload` shows the melody anew, and fails if the server refuses the choices. */
export function listenToChoices(currentView, reload) {
  byId("choices").onchange = async ({ target }) => {
    const { melody } = currentView();
    const unit = byId("length").value;
    if (target.id === "length") byId("amount").value = LENGTHS[unit]?.usual ?? "";
    showLength();
    const numbers = [LENGTHS[unit] && "amount", unit === "s" && "breath-tempo"].filter(Boolean).map(byId);
    if (!numbers.every((field) => field.reportValidity())) return;
    const length = LENGTHS[unit] ? byId("amount").value + unit : unit;
    const own = { length, tempo: unit === "s" ? byId("breath-tempo").value : undefined };
    if (["part", "verse"].includes(target.id)) own[target.id] = target.value;
    const goBack = choose(melody.row.piece, { ...choicesFor(melody.row.piece), ...own });
    await reload().catch(({ message }) => {
      goBack();
      showChoices(melody);
      warn(message);
    });
  };
}
