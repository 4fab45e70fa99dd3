// The view of a collection: a table to search and sort, and plots of the melodies that it lists.

import { correctionOf } from "./corrections.js";
import { report } from "./data.js";
import { button, byId, counted, element, primed } from "./dom.js";

const PAGE_ROWS = 200;
const LONGEST_PLOTTED = 32;
const collator = new Intl.Collator(undefined, { numeric: true, sensitivity: "base" });
const COLUMNS = [
  { name: "title", label: "Title", cell: (row) => element("a", { href: `#${row.number + 1}` }, row.title) },
  { name: "file", label: "File" },
  { name: "form", label: "Form", cell: (row) => primed(row.form) },
  { name: "phrases", label: "Phrases", numeric: true },
  {
    name: "doubt",
    label: "Doubt",
    numeric: true,
    hint: "How many wrong decisions to expect of the model, for each phrase",
    cell: (row) => row.doubt.toFixed(2),
  },
  { name: "differences", label: "Differences", numeric: true, hint: "Boundaries missed or extra, against the file’s" },
  { name: "checked", label: "Checked", numeric: true, cell: (row) => (row.checked ? "✓" : "") },
];

const listing = { column: null, direction: 1, form: null, shown: PAGE_ROWS };

const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").replace(/[′’]/g, "'").toLowerCase();

/** The melodies that the search finds, in the table's order. */
export function listedRows() {
  const query = folded(byId("search").value).trim();
  const rows = report.rows
    .map((row, number) => {
      const correction = correctionOf(row);
      const { ends, form } = correction ?? row;
      const title = row.part ? `${row.title} (${row.part})` : row.title;
      return { ...row, number, title, ends, form, phrases: ends.length, checked: Number(Boolean(correction)) };
    })
    .filter((row) => (listing.form ?? row.form) === row.form)
    .filter((row) => !query || folded([row.title, row.id, row.file, row.form].join("\n")).includes(query));
  if (!listing.column) return rows;
  const { name, numeric } = listing.column;
  const compare = numeric ? (one, other) => (one ?? -1) - (other ?? -1) : collator.compare;
  return rows.sort((one, other) => listing.direction * compare(one[name], other[name]));
}

function tally(values) {
  const counts = new Map();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return counts;
}

function plotLengths(rows) {
  const lengths = rows.flatMap(({ ends }) => ends.map((end, index) => end - (ends[index - 1] ?? -1)));
  const counts = tally(lengths.map((length) => Math.min(length, LONGEST_PLOTTED)));
  const most = Math.max(1, ...counts.values());
  const columns = Array.from({ length: LONGEST_PLOTTED }, (_, index) => {
    const count = counts.get(index + 1) ?? 0;
    const length = index + 1 === LONGEST_PLOTTED ? `${LONGEST_PLOTTED}+` : index + 1;
    const title = `${counted(count, "phrase")} of ${length} notes`;
    const bar = element("i", { style: `height:${(100 * count) / most}%` }, count === most && element("b", {}, count));
    return element("div", { title, role: "img" }, bar, element("span", {}, index % 4 === 3 && length));
  });
  byId("lengths").replaceChildren(...columns);
}

function plotForms(rows) {
  const forms = [...tally(rows.map((row) => row.form).filter(Boolean))].sort((one, other) => other[1] - one[1]);
  const bars = forms.slice(0, 7).flatMap(([form, count]) => [
    button(primed(form), () => relist({ form: listing.form === form ? null : form }), {
      className: "plain",
      title: listing.form === form ? "List all forms" : "List only this form",
      ariaPressed: String(listing.form === form),
    }),
    element("span", {}, element("i", { style: `width:${(80 * count) / forms[0][1]}%` }), count),
  ]);
  byId("forms").replaceChildren(...bars, listing.form ? button("List all forms", () => relist({ form: null })) : "");
}

function columnHeading(column) {
  const sorted = listing.column === column;
  const sort = () => {
    relist({ column, direction: sorted ? -listing.direction : column.numeric ? -1 : 1 });
    byId(`sort-${column.name}`).focus();
  };
  const ariaSort = sorted ? (listing.direction > 0 ? "ascending" : "descending") : null;
  const control = button(column.label, sort, { id: `sort-${column.name}`, title: column.hint ?? "" });
  return element("th", { className: column.name, scope: "col", ariaSort }, control);
}

export function relist(changes = {}) {
  Object.assign(listing, changes);
  const rows = listedRows();
  const all = counted(report.rows.length, "melody", "melodies");
  byId("count").textContent = rows.length < report.rows.length ? `${rows.length.toLocaleString("en")} of ${all}` : all;
  plotLengths(rows);
  plotForms(rows);
  const columns = COLUMNS.filter(({ name }) => name !== "differences" || report.rows.some((row) => row[name] !== null));
  const cells = (row) => columns.map(({ name, cell }) => element("td", { className: name }, cell?.(row) ?? row[name]));
  byId("columns").replaceChildren(...columns.map(columnHeading));
  byId("rows").replaceChildren(...rows.slice(0, listing.shown).map((row) => element("tr", {}, cells(row))));
  byId("more").hidden = rows.length <= listing.shown;
}

export function listenToCollection() {
  byId("search").oninput = () => relist({ shown: PAGE_ROWS });
  byId("more").onclick = () => relist({ shown: listing.shown + 5 * PAGE_ROWS });
}
