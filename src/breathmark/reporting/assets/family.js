// The view of a family: its variants one under another, bar under bar, with what differs from the first in colour.

import { loadMelody } from "page/data.js";
import { byId, element, escaped } from "page/dom.js";
import { report } from "page/report.js";
import { music } from "page/score.js";
import { counted, titleOf } from "page/words.js";

const UNITS_A_PIXEL = 28;
const UNBARRED = 8; // notes in a column, where the first melody has no bars

/** The column of each note of the most typical melody. */
function columnsOf({ record: { bar } }) {
  const barred = bar.some((each) => each !== bar[0]);
  let column = -1;
  return bar.map(
    (each, note) => (column += Number(barred ? note === 0 || each !== bar[note - 1] : note % UNBARRED === 0)),
  );
}

/** A melody's slices by column. Each time that it goes back, as for a repeat that is written out, is a new pass. */
function passesOf(melody, columns) {
  const { strip } = melody;
  const passes = [];
  let cell = null;
  for (const [note, { opening }] of strip.notes.entries()) {
    const column = columns[melody.row.variant?.under[note] ?? note];
    if (column === cell?.column) continue;
    if (!cell || column < cell.column) passes.push({ melody, cells: [] });
    if (cell) cell.stop = opening;
    cell = { column, first: cell ? opening : 0, stop: strip.slices.length };
    passes.at(-1).cells.push(cell);
  }
  for (const pass of passes) pass.cells = pass.cells.filter(({ first, stop }) => first < stop);
  return passes;
}

const widthOf = ({ slices }, { first, stop }) => slices[stop - 1].right - slices[first].left;

/** Runs of columns that fit the page, with the left edge of each. */
function systemsOf(widths, room) {
  const systems = [];
  let edge = Infinity;
  for (const [column, width] of widths.entries()) {
    if (edge + width > room) {
      systems.push(new Map());
      edge = 0;
    }
    systems.at(-1).set(column, edge);
    edge += width;
  }
  return systems;
}

function staff({ strip, row }, cells, lefts, widths, indent, room) {
  const slices = cells.flatMap(({ first, stop }) => strip.slices.slice(first, stop));
  const top = Math.min(-300, ...slices.map((slice) => slice.top));
  const drawn = cells.map((cell) => {
    const own = strip.slices.slice(cell.first, cell.stop);
    const [left, right, start] = [own[0].left, own.at(-1).right, indent + lefts.get(cell.column)];
    const x = (place) => Math.round(start + ((place - left) * widths[cell.column]) / (right - left));
    const head = cell === cells[0] ? strip.heads[own[0].head][1] : "";
    const rules = cell === cells.at(-1) ? strip.rules : []; // they run from the left edge
    return music({ ...strip, rules }, { ...cell, slices: own, left, right, indent: start, head, x });
  });
  const box = `0 ${top} ${room} ${strip.bottom - top + 100}`;
  const label = escaped(titleOf(row));
  const holder = element("div", {
    innerHTML: `<svg class="line" viewBox="${box}" role="img" aria-label="${label}">${drawn.join("")}</svg>`,
  });
  const differing = new Set(row.variant?.differing);
  for (const ink of holder.querySelectorAll("[data-ink]")) {
    ink.classList.toggle("differing", differing.has(Number(ink.dataset.ink)));
  }
  return holder;
}

function caption({ row, record, strip }, cells) {
  const bar = record.bar[strip.notes.findIndex(({ last }) => last >= cells[0].first)];
  const up = row.variant?.up;
  const facts = [
    row.id !== row.title && row.id,
    bar && `from bar ${bar}`,
    up && `${counted(Math.abs(up), "semitone")} ${up > 0 ? "higher" : "lower"}`,
  ];
  const link = element("a", { href: `#${report.rows.findIndex(({ key }) => key === row.key) + 1}` }, titleOf(row));
  return element("p", { className: "quiet" }, link, ...facts.filter(Boolean).map((fact) => ` · ${fact}`));
}

/** The most typical comes first. */
export function loadFamily(number) {
  const members = [...report.rows.keys()].filter((index) => report.rows[index].family === number);
  members.sort((one, other) => Boolean(report.rows[one].variant) - Boolean(report.rows[other].variant));
  return Promise.all(members.map((member) => loadMelody(member, true)));
}

export function drawFamily(melodies, pixels = byId("variants").clientWidth) {
  const heading = `Family ${melodies[0].row.family}: ${counted(melodies.length, "melody", "melodies")}`;
  document.title = `${heading} · breathmark`;
  byId("family-name").textContent = heading;
  const columns = columnsOf(melodies[0]);
  const passes = melodies.flatMap((melody) => passesOf(melody, columns));
  const indent = Math.max(...melodies.flatMap(({ strip }) => strip.heads.map(([width]) => width)));
  const widths = Array(columns.at(-1) + 1).fill(0);
  for (const { melody, cells } of passes) {
    for (const cell of cells) widths[cell.column] = Math.max(widths[cell.column], widthOf(melody.strip, cell));
  }
  const room = Math.max(pixels * UNITS_A_PIXEL, indent + Math.max(...widths));
  const systems = systemsOf(widths, room - indent).map((lefts) => {
    const staves = passes.flatMap(({ melody, cells }) => {
      const own = cells.filter(({ column }) => lefts.has(column));
      return own.length
        ? element("div", {}, caption(melody, own), staff(melody, own, lefts, widths, indent, room))
        : [];
    });
    return element("section", {}, staves);
  });
  byId("variants").replaceChildren(...systems);
}
