// Drawing the lines: the music, brackets above it, and each model's confidence below.

import { report } from "page/data.js";
import { escaped } from "page/dom.js";
import { layOut } from "page/layout.js";
import { percent, primed, shortKey } from "page/words.js";

const EDGE = 260;
const ROW_HEIGHT = 480;
const BAR_HEIGHT = 330;

export const isDoubtful = (probability) => probability > report.doubtful[0] && probability < report.doubtful[1];

/** How a model's decision after a note stands to the file's own marks. */
export function verdict(melody, model, note) {
  const own = melody.phrasings[0];
  if (own.model) return "";
  const [marked, found] = [own.ends.includes(note), model.ends.includes(note)];
  return marked ? (found ? "agreed" : "missed") : found ? "extra" : "";
}

export function music(strip, line) {
  const { x, left, right, indent } = line;
  const rules = strip.rules.map((y) => `M0 ${y}H${x(right)}`).join("");
  const marks = line.slices
    .flatMap((slice) => slice.marks)
    .map(([at, svg, note]) => `<g transform="translate(${x(at)})"${note < 0 ? "" : ` data-ink="${note}"`}>${svg}</g>`);
  const spans = strip.spans.filter(([first, last]) => first < line.stop && last >= line.first).map((span) => span[2]);
  return `<g class="music" font-family="${report.lyrics.font}" font-size="${report.lyrics.size}">
    <path class="rules" d="${rules}"/>${line.head}${marks.join("")}
    <svg x="${indent}" y="-9000" width="${x(right) - indent}" height="18000" preserveAspectRatio="none"
      viewBox="${left} -9000 ${right - left} 18000">${spans.join("")}</svg></g>`;
}

function knob(editor, note, x, y) {
  const doubtful = editor.isOpen(note);
  return `<g class="knob${doubtful ? " doubtful" : ""}" data-boundary="${note}" transform="translate(${x} ${y})">
    <title>${doubtful ? "A doubtful boundary" : "A boundary"}: choose it for its reasons, or drag it to another note</title>
    <circle class="reach" r="420"/><circle class="face" r="${doubtful ? 200 : 115}"/>
    ${doubtful ? '<text y="105">?</text>' : ""}</g>`;
}

function bracket(editor, line, phrase, y) {
  const [first, last] = [phrase.first, phrase.last].map((note) => editor.melody.strip.notes[note]);
  const [opens, closes] = [first.first >= line.first, last.last < line.stop];
  const [left, right] = [line.x(opens ? first.left : line.left), line.x(closes ? last.right : line.right)];
  const name = primed(phrase.letter) || "·";
  const width = 200 + 210 * name.replaceAll("′", "").length + 90 * (name.split("′").length - 1);
  const tagLeft = Math.min(left, right - width - 150);
  const tag = `<rect class="reach" x="${tagLeft - 100}" y="${y - 350}" width="${width + 400}" height="750"/>
    <rect class="backing" x="${tagLeft}" y="${y - 215}" width="${width}" height="430" rx="90"/>
    <rect class="tag" x="${tagLeft}" y="${y - 215}" width="${width}" height="430" rx="90"/>
    <text x="${tagLeft + width / 2}" y="${y + 110}">${name}</text>`;
  return `<g style="color:${phrase.colour}"><g class="phrase" data-phrase="${phrase.number}">
    <title>${phrase.name}: choose it for its relatives</title>
    <path class="reach" d="M${left} ${y}H${right}"/>
    <path class="bracket${phrase.lead ? " completing" : ""}" d="M${left} ${y}H${right}${closes ? "v260" : ""}"/>${opens && !(phrase.lead && tagLeft < left) ? tag : ""}</g>
    ${closes && phrase.last < editor.lastNote ? knob(editor, phrase.last, right, y) : ""}</g>`;
}

/** Labels beside their bars, where there is room; disagreements have the first choice. */
function barLabels(bars, from, to, y) {
  const taken = [[-Infinity, from], [to, Infinity], ...bars.map(({ x }) => [x - 70, x + 70])];
  const urgency = ({ against, found }) => (against && against !== "agreed" ? 2 : Number(found));
  return bars
    .toSorted((one, other) => urgency(other) - urgency(one))
    .map(({ x, against, probability }) => {
      const texts = [`${against} ${percent(probability)}`.trim(), against || percent(probability)];
      const places = texts.flatMap((text) => {
        const width = 150 * text.length + 40;
        return [
          { text, side: "end", at: x - 120, reach: [x - 120 - width, x - 120] },
          { text, side: "start", at: x + 120, reach: [x + 120, x + 120 + width] },
        ];
      });
      const place = places.find(({ reach }) => taken.every(([left, right]) => right < reach[0] || left > reach[1]));
      if (!place) return "";
      taken.push(place.reach);
      return `<text class="label ${against}" x="${place.at}" y="${y - 70}" text-anchor="${place.side}">${place.text}</text>`;
    });
}

function confidenceRow(editor, line, model, y, width) {
  const { melody } = editor;
  const name = melody.models.length > 1 || line.first === 0 ? model.model : "";
  const bars = line.notes
    .filter((note) => melody.strip.notes[note].last < line.stop && note < editor.lastNote)
    .map((note) => ({
      x: line.x(melody.strip.notes[note].right) - 113,
      probability: model.probability[note],
      found: model.ends.includes(note),
      against: verdict(melody, model, note),
    }));
  const shapes = bars.map(({ x, probability, found, against }) => {
    const bar = (classes, height) =>
      `<rect class="${classes}" x="${x - 70}" y="${y - height}" width="140" height="${height}"/>`;
    const classes = `${found ? "found" : ""} ${isDoubtful(probability) ? "doubtful" : ""} ${against}`;
    return bar(classes, Math.round(BAR_HEIGHT * probability)) + (against === "missed" ? bar("lack", BAR_HEIGHT) : "");
  });
  const notable = bars.filter(({ found, probability, against }) => found || against || isDoubtful(probability));
  return `<g class="confidence"><path class="base" d="M0 ${y}H${line.x(line.right)}"/>${shapes.join("")}
    <text y="${y - 70}">${escaped(name)}</text>${barLabels(notable, 140 * name.length, width, y).join("")}</g>`;
}

/** Where each cadence stands: under the note that sounds at its time, or else under the rest after the last note. */
function cadencePlaces({ notes, strip }, cadences) {
  const places = new Map();
  for (const [number, { time, type, key }] of cadences.entries()) {
    const note = notes.findLast(({ start }) => start <= time + 0.01);
    if (!note) continue;
    const { first, last } = strip.notes[note.id];
    const slice = time < note.end - 0.01 ? first : last + 1;
    if (!places.has(slice)) places.set(slice, { number, type, key });
  }
  return places;
}

function cadenceLabels(places, line, y, room) {
  let free = 0;
  return line.slices.flatMap((slice, index) => {
    const place = places.get(line.first + index);
    if (!place) return [];
    const text = `${shortKey(place.key)}: ${place.type}`;
    const width = 190 * text.length + 60;
    const left = Math.max(Math.min(line.x(slice.marks[0][0]) - width / 2, room - width), free);
    free = left + width + 50;
    return `<g class="cadence-label" data-cadence="${place.number}" transform="translate(${left} ${y})">
      <rect width="${width}" height="380" rx="40"/><text x="${width / 2}" y="285">${text}</text></g>`;
  });
}

function targets(strip, line, top, bottom) {
  const edges = line.notes.map((note) => line.x(Math.max(strip.notes[note].left - 110, line.left)));
  edges.push(line.x(line.right));
  return line.notes
    .map((note, index) => {
      const size = `width="${Math.max(edges[index + 1] - edges[index], 1)}" height="${bottom - top}"`;
      return `<rect class="target" data-note="${note}" x="${edges[index]}" y="${top}" ${size} rx="70"/>`;
    })
    .join("");
}

function drawLine(editor, cadences, line, width) {
  const { strip, models, record } = editor.melody;
  const top = Math.min(-300, ...line.slices.map((slice) => slice.top));
  const labels = cadenceLabels(cadences, line, strip.bottom + 40, width);
  const floor = strip.bottom + (labels.length ? ROW_HEIGHT : 0);
  const bottom = floor + ROW_HEIGHT * models.length;
  const phrases = editor.phrases.filter(({ first, last }) => first <= line.notes.at(-1) && last >= line.notes[0]);
  const bar = ["0", "1"].includes(record.bar[line.notes[0]]) ? null : record.bar[line.notes[0]];
  const box = [-EDGE / 4, top - 620, width + EDGE, bottom - top + 800];
  return `<svg class="line${strip.roll ? " roll" : ""}" viewBox="${box.join(" ")}" aria-hidden="true">
    ${targets(strip, line, top, bottom + 60)}${music(strip, line)}${labels.join("")}
    ${bar ? `<text class="bar" y="${top - 180}">${escaped(bar.slice(0, 6))}</text>` : ""}
    ${models.map((model, row) => confidenceRow(editor, line, model, floor + ROW_HEIGHT * (row + 1), width)).join("")}
    ${phrases.map((phrase) => bracket(editor, line, phrase, top - 270)).join("")}</svg>`;
}

/** The score for a page so many pixels wide. */
export function drawScore(editor, cadences, pixels, byPhrase) {
  const unitsAPixel = pixels < 500 ? 28 : 22;
  // A later ending stays beside the first, as in print.
  const openers = byPhrase ? editor.phrases.filter((phrase) => !phrase.lead).map((phrase) => phrase.first) : [0];
  const { lines, width } = layOut(editor.melody.strip, openers, Math.max(pixels, 200) * unitsAPixel - EDGE);
  const places = cadencePlaces(editor.melody, cadences);
  return lines.map((line) => drawLine(editor, places, line, width)).join("");
}
