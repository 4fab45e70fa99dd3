// The map of a piece: rows along one axis of time, for its form, its levels, its keys, its cadences and its voices.

import { sameEnds } from "page/corrections.js";
import { button, byId, element } from "page/dom.js";
import { cadencePassage, entryLabel, entryTitle, keyPassage, partPassage, spanPassage } from "page/passages.js";
import { familyOf, phrasesOf } from "page/phrases.js";
import { counted, primed, shortKey } from "page/words.js";

const LETTER_PIXELS = 8.5; // enough for a wide font
const HANDY_PIXELS = 30; // what an enlarged map gives the average span of its fullest row
const NOTE_PIXELS = 4;

let axis = null;

const share = (time) => (time - axis.start) / (axis.end - axis.start);
const pixelsAt = (time) => share(time) * axis.pixels;
const widthOf = (label) => LETTER_PIXELS * (label.length - 0.6 * (label.split("′").length - 1));
const fitting = (pixels, ...labels) => labels.find((label) => widthOf(label) <= pixels) ?? "";

function placed(node, start, end) {
  const left = Math.max(share(start), 0);
  node.style.left = `${100 * left}%`;
  if (end !== undefined) node.style.width = `${100 * (Math.min(share(end), 1) - left)}%`;
  return node;
}

const mapButton = (label, title, className, onclick) =>
  button(label, onclick, { className, title, ariaLabel: title, tabIndex: -1 });

function row(className, heading, contents) {
  const track = element("div", { className: "track" }, contents);
  return element("div", { className: `row ${className}` }, element("div", { className: "heading" }, heading), track);
}

function barRow({ notes, record }) {
  let free = 0;
  const numbers = notes.map(({ id, start }) => {
    const bar = record.bar[id];
    if (bar === null || bar === "0" || bar === record.bar[id - 1] || record.bar[0] === record.bar.at(-1)) return null;
    const width = widthOf(bar);
    if (pixelsAt(start) < free || pixelsAt(start) + width > axis.pixels) return null;
    free = pixelsAt(start) + width + 22;
    return placed(element("span", {}, bar), start);
  });
  return numbers.some(Boolean) && row("bars", "Bars", numbers);
}

function outlineRow(view, { name, spans }) {
  const buttons = spans.map((part) => {
    const passage = partPassage(view.melody, part);
    const words = part.name ?? primed(part.letter);
    const short = words.replace(/^(\w{3})[a-z ]+?(?= \d|$)/, "$1.");
    const labels = [words, words.replace(" group", ""), short, words.match(/\d+$|^./)[0]];
    const label = fitting(pixelsAt(part.end) - pixelsAt(part.start) - 3, ...labels);
    const span = mapButton(label, passage.title, "span", () => view.goTo({ passage }));
    span.style.setProperty("--colour", part.colour);
    return placed(span, part.start, part.end);
  });
  return row("outline", name, buttons);
}

/** The outline stands in for the levels above the phrases. */
const mappedLevels = ({ levels, outline }) => levels.filter((level) => !level.coarse || outline[0]?.name !== "Form");

function levelRow(view, level) {
  const { melody, editor } = view;
  const spans = phrasesOf(melody, level.ends).map((phrase) => {
    const passage = spanPassage(melody, phrase, level);
    const end = melody.notes[phrase.last + 1]?.start ?? passage.end;
    const letter = primed(phrase.letter);
    const label = fitting(pixelsAt(end) - pixelsAt(passage.start) - 3, letter, familyOf(phrase));
    const choose = () => view.goTo(sameEnds(level.ends, editor.ends) ? { phrase: phrase.number } : { passage });
    const span = mapButton(label, passage.title, "span", choose);
    span.style.setProperty("--colour", phrase.colour);
    return placed(span, passage.start, end);
  });
  const title = `Move the brackets here: ${counted(spans.length - level.leads.length, "phrase")}`;
  const heading = mapButton(level.name, title, "plain", () => editor.show(level.ends));
  return row("level", heading, spans);
}

function keyRow(view) {
  const spans = view.piece.keys.map((key) => {
    const passage = keyPassage(view.melody, key);
    const label = fitting(pixelsAt(key.end) - pixelsAt(key.start) - 3, key.name, shortKey(key.name));
    const span = mapButton(label, passage.title, `span ${key.name.split(" ")[1]}`, () => view.goTo({ passage }));
    return placed(span, key.start, key.end);
  });
  return spans.length > 0 && row("keys-row", "Keys", spans);
}

function cadenceRow(view) {
  let taken = 0;
  const marks = view.piece.cadences.map((cadence) => {
    const passage = cadencePassage(view.melody, cadence);
    const label = fitting(pixelsAt(cadence.time) - taken - 4, cadence.type);
    taken = pixelsAt(cadence.time);
    const mark = mapButton(label, passage.title, `cadence ${cadence.type}`, () => view.goTo({ passage }));
    return placed(mark, cadence.time);
  });
  return marks.length > 0 && row("cadences", "Cadences", marks);
}

function contour(notes) {
  const pitches = notes.map((note) => note.pitch);
  const [low, high] = [Math.min(...pitches), Math.max(...pitches)];
  const strokes = notes.map(({ start, end, pitch }) => `M${share(start)} ${high - pitch}H${share(end)}`);
  const svg = `<svg viewBox="0 -1 1 ${high - low + 2}" preserveAspectRatio="none"><path d="${strokes.join("")}"/></svg>`;
  return element("div", { className: "contour", innerHTML: svg });
}

function laneRow(view, name, voice) {
  const { lanes } = view.piece;
  const lines = lanes.lines.filter((line) => line.voice === voice);
  const entries = lanes.entries
    .filter((entry) => lanes.lines[entry.line].voice === voice)
    .map((entry) => {
      const { notes } = lanes.lines[entry.line];
      const [start, end] = [notes[entry.first].start, notes[entry.last].end];
      const [words, bar] = [entryLabel(entry), entry.bar ?? ""];
      const label = fitting(pixelsAt(end) - pixelsAt(start), `${words} ${bar}`, words[0] + bar, words[0]);
      const mark = mapButton(label, entryTitle(lanes, entry), "entry", () => view.followEntry(entry));
      return placed(mark, start, end);
    });
  const shown = lines.some((line) => line.partNumber === view.melody.row.partNumber);
  const heading = shown || lines[0].row < 0 ? name : element("a", { href: `#${lines[0].row + 1}` }, name);
  return row(shown ? "lane shown" : "lane", heading, [contour(lines.flatMap((line) => line.notes)), ...entries]);
}

/** Draw the map to fit so many pixels, or wider if the user has enlarged it. */
export function drawMap(view, pixels, mayEnlarge) {
  const { melody, piece } = view;
  const room = pixels - Number.parseFloat(getComputedStyle(byId("map")).getPropertyValue("--heading"));
  const wanted = Math.max(
    HANDY_PIXELS * Math.max(piece.cadences.length, ...melody.levels.map((level) => level.ends.length)),
    ...(piece.lanes?.lines ?? []).map((line) => NOTE_PIXELS * line.notes.length),
  );
  const enlarged = mayEnlarge && wanted > room && byId("zoom").checked;
  byId("zooming").hidden = wanted <= room;
  axis = {
    start: Math.min(melody.notes[0].start, piece.notes[0]?.start ?? Infinity),
    end: piece.notes.reduce((end, note) => Math.max(end, note.end), melody.notes.at(-1).end),
    pixels: enlarged ? wanted : room,
  };
  const rows = [
    barRow(melody),
    ...melody.outline.map((parts) => outlineRow(view, parts)),
    ...mappedLevels(melody).map((level) => levelRow(view, level)),
    keyRow(view),
    cadenceRow(view),
    ...(piece.lanes?.voices ?? []).map((name, voice) => laneRow(view, name, voice)),
  ];
  const playhead = element("div", { className: "over" }, element("i", { id: "playhead", hidden: true }));
  const sheet = element("div", { className: enlarged ? "sheet enlarged" : "sheet" }, rows, playhead);
  if (enlarged) sheet.style.width = `${pixels - room + wanted}px`;
  byId("map").replaceChildren(sheet);
  sheet.querySelector("button").tabIndex = 0;
}

/** Show which level has the brackets. */
export function markLevel({ melody, ends }) {
  for (const [number, node] of byId("map").querySelectorAll(".level").entries()) {
    node.classList.toggle("shown", sameEnds(mappedLevels(melody)[number].ends, ends));
  }
}

export function movePlayhead(time) {
  placed(byId("playhead"), time ?? 0).hidden = time === undefined;
}

/** The entries in words, for when the map is too small to read. */
export function listEntries(view) {
  const { lanes } = view.piece;
  byId("entries").hidden = !lanes?.entries.length;
  if (!lanes) return;
  const count = lanes.entries.length;
  const what = lanes.fugue
    ? `${counted(count, "entry", "entries")} of the subject (S) or its answer (A)`
    : `${counted(count, "occurrence")} of the main motif (M)`;
  const items = lanes.entries.map((entry) =>
    element(
      "li",
      {},
      button(entryTitle(lanes, entry), () => view.followEntry(entry), { className: "plain" }),
    ),
  );
  const summary = element("summary", {}, `${counted(lanes.voices.length, "voice")}, ${what}`);
  byId("entries").replaceChildren(summary, element("ol", {}, items));
}
