// What the user takes away: the corrections, a copy of the page that holds them, and from the server a marked score.

import { correctedMelodies, correctionOf, labelsFor } from "page/corrections.js";
import { loadMelody } from "page/data.js";
import { byId, element, warn } from "page/dom.js";
import { keeper } from "page/keepers.js";
import { handed, report } from "page/report.js";
import { addressOf, ask } from "page/server.js";

const asWritten = document.documentElement.cloneNode(true); // before anything is drawn
const records = new Map(); // of the melodies that have been shown, for when the server has stopped
const COPY_KINDS = { cadence: "cadences", key: "keys", form: "form", letter: "letters" };

export const noteRecord = ({ row, record }) => report.served && records.set(row.key, record);

function download(name, ...parts) {
  element("a", {
    href: URL.createObjectURL(new Blob(parts, { type: "application/octet-stream" })),
    download: name,
  }).click();
}

export function countCorrections() {
  const count = correctedMelodies().length;
  byId("corrected").textContent = count ? ` (${count})` : "";
  byId("download").disabled = !count;
}

function phraseFields(correction, verse = 1) {
  const verses = correction?.verses && Object.entries(correction.verses);
  return {
    phrase_ends: correction?.verses?.[verse] ?? correction?.ends,
    phrases_from: correction ? "user" : undefined,
    verses: verses?.map(([number, ends]) => ({ verse: Number(number), phrase_ends: ends })),
    model: undefined,
  };
}

function labelFields(lists) {
  const emptied = Object.keys(lists).filter((name) => !lists[name].length && !name.startsWith("letter"));
  return { labels: Object.values(lists).flat(), label_kinds: emptied.length ? emptied : undefined };
}

async function downloadCorrections() {
  const lines = [];
  for (const { row, number, labelled } of correctedMelodies()) {
    const record = records.get(row.key) ?? (await loadMelody(number, true).catch(() => null))?.record;
    const own = { ...phraseFields(correctionOf(row), record?.verse), ...(labelled && labelFields(labelsFor(row))) };
    if (record) lines.push(`${JSON.stringify({ ...record, ...own })}\n`);
  }
  download("corrections.jsonl", ...lines);
}

function savePage() {
  const own = report.rows.flatMap((row) => [
    [row.key, correctionOf(row)],
    [row.pieceKey, keeper.get(row.pieceKey)],
  ]);
  const edition = Math.random().toString(36).slice(2);
  const corrections = Object.fromEntries(own.filter(([, correction]) => correction));
  const copy = asWritten.cloneNode(true);
  copy.querySelector("#handed").textContent = JSON.stringify({ ...handed, corrections, edition }).replaceAll(
    "<",
    "\\u003c",
  );
  const name = decodeURIComponent(location.pathname.split("/").at(-1)).replace(/(-corrected)?\.html?$/i, "");
  download(`${name}-corrected.html`, "<!doctype html>\n", copy.outerHTML);
}

async function fetchFile({ piece }, what, more) {
  await keeper.writing;
  if (keeper.atRisk) return;
  const response = await ask(addressOf(piece, what, more));
  const { name, remarks } = JSON.parse(decodeURIComponent(response.headers.get("Breathmark-File")));
  download(name, await response.blob());
  if (remarks.length) warn(`${name}: ${remarks.join("\n")}`);
}

/** The kinds of label that the user has corrected go into a marked score too. */
function correctedKinds(row) {
  const lists = Object.entries(labelsFor(row) ?? {});
  const own = lists.filter(([name, list]) => !name.startsWith("letter") || list.some(({ by }) => by !== "model"));
  return [...new Set(own.map(([name]) => COPY_KINDS[name.split(" ")[0]]))].filter(Boolean).join();
}

export function listenToSaving(currentView) {
  const row = () => currentView().melody.row;
  const actions = {
    download: downloadCorrections,
    "save-page": () => (report.served ? fetchFile(row(), "page") : savePage()),
    "save-score": () => fetchFile(row(), "marked", { with: correctedKinds(row()) }),
    "save-answers": () =>
      fetchFile(row(), "marked", { with: `cadences,letters,form,${correctedKinds(row())}`, answers: "1" }),
  };
  for (const [id, action] of Object.entries(actions)) {
    byId(id).onclick = async () => {
      byId("saving").open = false;
      if (id !== "download" && currentView()?.editor.trial)
        return warn("This level is only on trial. Accept it, or go back to your phrases, and then save.");
      await Promise.resolve()
        .then(action)
        .catch(({ message }) => warn(message));
    };
  }
  if (report.served) byId("saving").lastElementChild.append(byId("download"));
  addEventListener("beforeunload", (event) => keeper.atRisk && event.preventDefault());
}
