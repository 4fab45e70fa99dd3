// Drawing the lines: the music, brackets above it, and each model's confidence below.

import { CAPTION_HEIGHT, captionsOf, harmonyRows, partNames, verseMarks } from "page/captions.js";
import { byId, element, escaped } from "page/dom.js";
import { layOut } from "page/layout.js";
import { report } from "page/report.js";
import { barAt } from "page/time.js";
import { percent, primed } from "page/words.js";

const EDGE = 260;
const ROW_HEIGHT = 480;
const BAR_HEIGHT = 330;
const MANY_LINES = 12;

let drawn = []; // each line's slices, its SVG and its node

export const isDoubtful = (probability) => probability > report.doubtful[0] && probability < report.doubtful[1];

/** How a model's decision after a note stands to the file's own marks. */
export function verdict(melody, model, note) {
  const own = melody.phrasings[0];
  if (own.model) return "";
  const [marked, found] = [own.ends.includes(note), model.ends.includes(note)];
  return marked ? (found ? "agreed" : "missed") : found ? "extra" : "";
}

/** The heads of the melody have the number of their note, and in a whole score each has its own too. */
export function music(strip, line) {
  const { x, left, right, indent } = line;
  const rules = strip.rules.map((y) => `M0 ${y}H${x(right)}`).join("");
  const names = (ink) =>
    (strip.noteOf.has(ink) ? ` data-ink="${strip.noteOf.get(ink)}"` : "") +
    (strip.whole && ink >= 0 ? ` data-head="${ink}"` : "");
  const marks = line.slices
    .flatMap((slice) => slice.marks)
    .map(([at, svg, ink]) => `<g transform="translate(${x(at)})"${names(ink)}>${svg}</g>`);
  const spans = strip.spans
    .filter(([first, last]) => first < line.stop && last >= line.first)
    .map(([, , svg, ink]) => (strip.whole && strip.noteOf.has(ink) ? `<g class="tune">${svg}</g>` : svg));
  const height = strip.bottom + 18000;
  return `<g class="music${strip.whole ? " whole" : ""}" font-family="${report.lyrics.font}" font-size="${report.lyrics.size}">
    <path class="rules" d="${rules}"/>${line.head}${marks.join("")}
    <svg x="${indent}" y="-9000" width="${x(right) - indent}" height="${height}" preserveAspectRatio="none"
      viewBox="${left} -9000 ${right - left} ${height}">${spans.join("")}</svg></g>`;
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
    <text x="${tagLeft + width / 2}" y="${y + 110}">${escaped(name)}</text>`;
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

function drawLine(editor, captions, line, width) {
  const { strip, models, piece } = editor.melody;
  const top = Math.min(-300, ...line.slices.map((slice) => slice.top));
  const below = harmonyRows(line, captions, strip.bottom + 40, width);
  const above = partNames(line, captions, top - 620, width);
  const floor = strip.bottom + CAPTION_HEIGHT * below.length;
  const rows = line.notes.length ? models : [];
  const bottom = floor + ROW_HEIGHT * rows.length;
  const reaches = ({ first, last }) => strip.notes[first].first < line.stop && strip.notes[last].last >= line.first;
  const bar = strip.roll ? editor.melody.record.bar[line.notes[0]] : barAt(piece, line.slices[0].time);
  const ceiling = top - 620 - (above ? CAPTION_HEIGHT - 80 : 0);
  const box = [-EDGE / 4, ceiling, width + EDGE, bottom - ceiling + 180 + 200 * Boolean(strip.whole)];
  return `<svg viewBox="${box.join(" ")}" aria-hidden="true" class="${strip.roll ? "roll" : ""}">
    ${targets(strip, line, top, bottom + 60)}${music(strip, line)}${verseMarks(strip, line, captions)}${below.join("")}${above}
    ${["0", "1", null].includes(bar) ? "" : `<text class="bar" y="${top - 180}">${escaped(bar.slice(0, 6))}</text>`}
    ${rows.map((model, row) => confidenceRow(editor, line, model, floor + ROW_HEIGHT * (row + 1), width)).join("")}
    ${editor.phrases
      .filter(reaches)
      .map((phrase) => bracket(editor, line, phrase, top - 270))
      .join("")}</svg>`;
}

function nodeOf(svg) {
  const node = element("div", { className: "line", innerHTML: svg });
  const { width, height } = node.firstChild.viewBox.baseVal;
  node.style.aspectRatio = `${width} / ${height}`;
  return node;
}

export const lineWith = (slice) => drawn.find(({ stop }) => slice < stop)?.node;

/** Show the score on a page so many pixels wide. Lines that have not changed stay, so an edit costs little. */
export function drawScore(editor, pixels, byPhrase) {
  const { strip } = editor.melody;
  const unitsAPixel = (pixels < 500 ? 28 : 22) + Math.min(2 * (strip.rules.length / 5 - 1), 8) * Boolean(strip.whole);
  // A later ending stays beside the first, as in print.
  const openers = byPhrase ? editor.phrases.filter((phrase) => !phrase.lead).map((phrase) => phrase.first) : [0];
  const { lines, width } = layOut(strip, openers, Math.max(pixels, 200) * unitsAPixel - EDGE);
  const [captions, known, score] = [
    captionsOf(editor),
    new Map(drawn.map(({ svg, node }) => [svg, node])),
    byId("score"),
  ];
  drawn = lines.map((line) => {
    const svg = drawLine(editor, captions, line, width);
    const node = known.get(svg) ?? nodeOf(svg);
    known.delete(svg);
    return { stop: line.stop, svg, node };
  });
  const staying = new Set(drawn.map(({ node }) => node));
  for (const node of [...score.children].filter((own) => !staying.has(own))) node.remove();
  for (const [at, { node }] of drawn.entries())
    if (score.children[at] !== node) score.insertBefore(node, score.children[at] ?? null);
  score.classList.toggle("long", drawn.length > MANY_LINES);
}
