// The map of a piece: rows along one axis of time, for its form, its levels, its keys, its cadences and its voices.

import { sameEnds } from "page/corrections.js";
import { button, byId, element } from "page/dom.js";
import { cadenceIn, endOf, startOf } from "page/labels.js";
import { entryLabel, entryTitle, labelPassage, shownParts, spanPassage } from "page/passages.js";
import { coloursOf, countOf, phrasesOf } from "page/phrases.js";
import { counted, keyName, primed, shortKey } from "page/words.js";

const LETTER_PIXELS = 8.5; // enough for a wide font
const NOTE_PIXELS = 4;
const WIDEST = 30000;
const THEMES = ["period", "sentence"];

let axis = null;

const share = (time) => (time - axis.start) / (axis.end - axis.start);
const pixelsAt = (time) => share(time) * axis.pixels;
const widthOf = (label) => LETTER_PIXELS * (label.length - 0.6 * (label.split("′").length - 1));

/** The first label that fits between two times. The last is the least that is still right. */
function fitting(start, end, ...labels) {
  const room = share(end) - share(start);
  const label = labels.find((own) => widthOf(own) + 3 <= room * axis.pixels) ?? "";
  if (labels.at(-1) && room > 0) axis.wanted = Math.max(axis.wanted, Math.ceil((widthOf(labels.at(-1)) + 4) / room));
  axis.unnamed += Number(!label && Boolean(labels.at(-1)));
  return label;
}

function placed(node, start, end) {
  const left = Math.max(share(start), 0);
  node.style.left = `${100 * left}%`;
  if (end !== undefined) node.style.width = `${100 * (Math.min(share(end), 1) - left)}%`;
  return node;
}

const mapButton = (label, title, className, onclick) => button(label, onclick, { className, title, ariaLabel: title });

function row(className, heading, contents) {
  const track = element("div", { className: "track" }, contents);
  return element("div", { className: `row ${className}` }, element("div", { className: "heading" }, heading), track);
}

function barRow({ bars }) {
  let free = 0;
  const numbers = bars.map(([start, bar], index) => {
    if (bar === null || bar === "0" || bar === bars[index - 1]?.[1] || bars.length < 2) return null;
    const left = Math.max(pixelsAt(start), 0);
    if (left < free || share(start) < -0.01 || left + widthOf(bar) > axis.pixels) return null;
    free = left + widthOf(bar) + 22;
    return placed(element("span", {}, bar), start);
  });
  return numbers.some(Boolean) && row("bars", "Bars", numbers);
}

function labelButton(view, label, text, className) {
  const { title } = labelPassage(view.melody, label);
  return mapButton(text, title, `${className}${label.by === "model" ? "" : " yours"}`, () => view.goTo({ label }));
}

function outlineRow(view, name, parts) {
  const colours = coloursOf(parts.map((part) => part.letter ?? part.text));
  const buttons = parts.map((part, index) => {
    const words = primed(part.text.replace(/^Section /, ""));
    const short = words.replace(/^(\w{3})[a-z ]+?(?= \d|$)/, "$1.");
    const least = part.text.startsWith("Section ") ? words : words.match(/\d+$|^./)[0];
    const span = labelButton(
      view,
      part,
      fitting(startOf(part), endOf(part), words, words.replace(" group", ""), short, least),
      "span",
    );
    span.style.setProperty("--colour", colours[index]);
    return placed(span, startOf(part), endOf(part));
  });
  return buttons.length > 0 && row("outline", name, buttons);
}

function outlineRows(view, parts) {
  const themes = parts.filter((part) => THEMES.includes(part.text) && part.depth > 1);
  const depths = [...new Set(parts.map((part) => part.depth))].sort();
  const at = (depth) => parts.filter((part) => part.depth === depth && !themes.includes(part));
  const rows = depths.map((depth) => outlineRow(view, depth === 1 ? "Form" : "Within", at(depth)));
  const firstTheme = depths.indexOf(Math.min(...themes.map((part) => part.depth)));
  return rows.toSpliced(firstTheme + 1, 0, outlineRow(view, "Themes", themes));
}

function levelRow(view, level) {
  const { melody, editor } = view;
  const shown = sameEnds(level.ends, editor.ends);
  const phrases = shown ? editor.phrases : phrasesOf(melody, level.ends, level.own ? editor.letters : []);
  const spans = phrases.map((phrase) => {
    const passage = spanPassage(melody, phrase, level);
    const end = melody.notes[phrase.last + 1]?.start ?? passage.end;
    const start = melody.notes[phrase.first].start;
    const choose = () => view.goTo(shown ? { phrase: phrase.number } : { passage });
    const span = mapButton(fitting(start, end, primed(phrase.letter)), passage.title, "span", choose);
    span.style.setProperty("--colour", phrase.colour);
    return placed(span, start, end);
  });
  const title = `Move the brackets here: ${counted(countOf(phrases), "phrase")}`;
  const heading = mapButton(level.name, title, "plain", () => editor.show(level.ends));
  return row(shown ? "level shown" : "level", heading, spans);
}

/** The outline stands in for the levels above the phrases. The user's own phrases have a row too. */
function levelRows(view, outlined) {
  const { editor, melody } = view;
  const isOwn = (level) => sameEnds(level.ends, editor.standing);
  const levels = melody.levels.filter(
    (level) => !level.coarse || !outlined || isOwn(level) || sameEnds(level.ends, editor.ends),
  );
  const own = editor.correction ? [{ name: "Yours", ends: editor.standing, own: true }] : [];
  const others = levels
    .filter((level) => !own.length || !isOwn(level))
    .map((level) => ({ ...level, own: isOwn(level) }));
  return [...others, ...own]
    .sort((one, other) => one.ends.length - other.ends.length)
    .map((level) => levelRow(view, level));
}

function keyRow(view) {
  const spans = view.editor.labels("key").map((key) => {
    const text = fitting(startOf(key), endOf(key), keyName(key.text), shortKey(key.text));
    return placed(labelButton(view, key, text, `span ${key.text.split(" ")[1]}`), startOf(key), endOf(key));
  });
  return spans.length > 0 && row("keys-row", "Keys", spans);
}

/** Names stand before their marks, at two heights, so that each has the room back to the last but one. */
function cadenceRow(view) {
  const cadences = view.editor.labels("cadence");
  const marks = cadences.map((cadence, index) => {
    const { type } = cadenceIn(cadence);
    const text = fitting(index > 1 ? startOf(cadences[index - 2]) : axis.start, startOf(cadence), type);
    return placed(labelButton(view, cadence, text, `cadence ${type}`), startOf(cadence));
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
  const { lanes } = view.melody.piece;
  const lines = lanes.lines.filter((line) => line.voice === voice);
  const entries = lanes.entries
    .filter((entry) => lanes.lines[entry.line].voice === voice)
    .map((entry) => {
      const { notes } = lanes.lines[entry.line];
      const [start, end] = [notes[entry.first].start, notes[entry.last].end];
      const [words, bar] = [entryLabel(entry), entry.bar ?? ""];
      const label = fitting(start, end, `${words} ${bar}`, words[0] + bar, words[0]);
      const mark = mapButton(label, entryTitle(lanes, entry), "entry", () => view.followEntry(entry));
      return placed(mark, start, end);
    });
  axis.wanted = Math.max(axis.wanted, ...lines.map((line) => NOTE_PIXELS * line.notes.length));
  const shown = lines.some((line) => line.partNumber === view.melody.row.partNumber);
  const heading = shown || lines[0].row < 0 ? name : element("a", { href: `#${lines[0].row + 1}` }, name);
  return row(shown ? "lane shown" : "lane", heading, [contour(lines.flatMap((line) => line.notes)), ...entries]);
}

function rowsOf(view, pixels) {
  const { notes, piece } = view.melody;
  const start = Math.min(notes[0].start, piece.notes[0]?.start ?? Infinity);
  const end = piece.notes.reduce((latest, note) => Math.max(latest, note.end), notes.at(-1).end);
  axis = { start, end, pixels, wanted: 0, unnamed: 0 };
  const parts = shownParts(piece, view.editor.labels("form"));
  return [
    barRow(piece),
    ...outlineRows(view, parts),
    ...levelRows(
      view,
      parts.some((part) => part.depth === 1),
    ),
    keyRow(view),
    cadenceRow(view),
    ...(piece.lanes?.voices ?? []).map((name, voice) => laneRow(view, name, voice)),
  ].filter(Boolean);
}

/** Draw the map to fit so many pixels, or as wide as its names need if the user has enlarged it. */
export function drawMap(view, pixels, mayEnlarge) {
  const room = pixels - Number.parseFloat(getComputedStyle(byId("map")).getPropertyValue("--heading"));
  let rows = rowsOf(view, room);
  const wanted = Math.min(axis.wanted, WIDEST);
  const enlarged = mayEnlarge && wanted > room && byId("zoom").checked;
  if (enlarged) rows = rowsOf(view, wanted);
  byId("zooming").hidden = wanted <= room;
  byId("unnamed").textContent = axis.unnamed && !enlarged ? `, to read ${counted(axis.unnamed, "more name")}` : "";
  const marks = ["place", "playhead"].map((id) => element("i", { id, hidden: true }));
  const sheet = element(
    "div",
    { className: enlarged ? "sheet enlarged" : "sheet" },
    rows,
    element("div", { className: "over" }, marks),
  );
  if (enlarged) sheet.style.width = `${pixels - room + wanted}px`;
  const counts = {};
  for (const node of rows) {
    const name = node.firstChild.textContent;
    counts[name] = (counts[name] ?? 0) + 1;
    for (const [at, own] of [...node.querySelectorAll("button, a")].entries())
      own.id = `map-${name}-${counts[name]}-${at}`;
  }
  const { scrollLeft } = byId("map");
  byId("map").replaceChildren(sheet);
  byId("map").scrollLeft = scrollLeft;
}

/** Show where the choice lies. */
export function markPlace(passage) {
  placed(byId("place"), passage?.start ?? 0, passage?.end ?? 0).hidden = !passage;
}

export function movePlayhead(time) {
  placed(byId("playhead"), time ?? 0).hidden = time === undefined;
}

/** The entries in words, for when the map is too small to read. */
export function listEntries(view) {
  const { lanes } = view.melody.piece;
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
