// The view of a collection: a table to search and sort, and plots of the melodies that it lists.

import { button, byId, element } from "page/dom.js";
import { changeListing, correctedRows, listed, listing, PAGE_ROWS, PROGRESS } from "page/listing.js";
import { plotForms, plotLengths } from "page/plots.js";
import { report } from "page/report.js";
import { isUnsure } from "page/standing.js";
import { counted, percent, primed } from "page/words.js";

const PROGRESS_WORDS = { [PROGRESS.edited]: "edited", [PROGRESS.checked]: "✓", [PROGRESS.disputed]: "choose" };
const COLUMNS = [
  {
    name: "title",
    label: "Title",
    cell: (row) => element("a", { href: `#${row.number + 1}`, id: `row-${row.key}` }, row.title),
  },
  { name: "file", label: "File" },
  {
    name: "family",
    label: "Family",
    hint: "Versions of one tune. Choose a number to see them one under another",
    cell: (row) => row.family && element("a", { href: `#family-${row.family}` }, row.family),
  },
  {
    name: "partChance",
    label: "Melody",
    numeric: true,
    hint: "The chance that the part which was taken is the melody",
    cell: (row) =>
      row.partChance && element("span", { className: isUnsure(row) ? "unsure" : "" }, percent(row.partChance)),
  },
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
  { name: "checked", label: "Checked", numeric: true, cell: (row) => PROGRESS_WORDS[row.checked] ?? "" },
];
const OPTIONAL = ["differences", "family", "partChance"];

function relist(changes) {
  changeListing(changes);
  drawCollection();
}

function columnHeading({ name, label, numeric, hint }) {
  const sorted = listing.sort === name;
  const sort = () => {
    relist({ sort: name, direction: sorted ? -listing.direction : numeric ? -1 : 1 });
    byId(`sort-${name}`).focus();
  };
  const ariaSort = sorted ? (listing.direction > 0 ? "ascending" : "descending") : null;
  const control = button(label, sort, { id: `sort-${name}`, title: hint ?? "" });
  return element("th", { className: name, scope: "col", ariaSort }, control);
}

function describeDisputes(rows) {
  const disputed = rows.filter((row) => row.checked === PROGRESS.disputed);
  byId("disputes").hidden = !disputed.length;
  if (!disputed.length) return;
  byId("disputes").replaceChildren(
    `In ${counted(disputed.length, "melody", "melodies")}, the file’s marks may be newer than your correction. `,
    element("a", { href: `#${disputed[0].number + 1}` }, "Choose between them"),
  );
}

function nameFilter() {
  const all = button("List all forms", () => relist({ form: null }), { className: "plain" });
  byId("filter").replaceChildren(...(listing.form ? [`Only the form ${primed(listing.form)} is listed. `, all] : []));
}

export function drawCollection(shown = listing.shown) {
  const columns = COLUMNS.filter(
    ({ name }) => !OPTIONAL.includes(name) || report.rows.some((row) => (row[name] ?? null) !== null),
  );
  nameFilter();
  const everything = correctedRows();
  const rows = listed(everything);
  const all = counted(everything.length, "melody", "melodies");
  document.title = `${all} · breathmark`;
  byId("count").textContent = rows.length < everything.length ? `${rows.length.toLocaleString("en")} of ${all}` : all;
  describeDisputes(everything);
  plotLengths(rows);
  plotForms(rows, listing.form, (form) => relist({ form }));
  const cells = (row) => columns.map(({ name, cell }) => element("td", { className: name }, cell?.(row) ?? row[name]));
  byId("columns").replaceChildren(...columns.map(columnHeading));
  byId("rows").replaceChildren(...rows.slice(0, shown).map((row) => element("tr", {}, cells(row))));
  byId("more").hidden = rows.length <= shown;
}

export function listenToCollection() {
  byId("search").value = listing.query;
  byId("search").oninput = () => relist({ query: byId("search").value, shown: PAGE_ROWS });
  byId("remaining").checked = listing.remaining;
  byId("remaining").onchange = () => relist({ remaining: byId("remaining").checked });
  byId("more").onclick = () => relist({ shown: listing.shown + 5 * PAGE_ROWS });
}
