// Which melodies the table lists, and in what order. The tab remembers it, through Back and through a reload.

import { correctionOf, isDisputed, labelsFor, storedFor } from "page/corrections.js";
import { remembered, report } from "page/report.js";
import { matcher } from "page/search.js";
import { titleOf } from "page/words.js";

export const PAGE_ROWS = 200;
export const PROGRESS = { untouched: 0, edited: 1, checked: 2, disputed: 3 };

const collator = new Intl.Collator(undefined, { numeric: true, sensitivity: "base" });

export const listing = {
  query: "",
  form: null,
  sort: null,
  direction: 1,
  shown: PAGE_ROWS,
  scroll: 0,
  remaining: false, // whether the checked melodies are hidden
  opened: null, // the key of the row that the user left the table by
  ...remembered("listing"),
};

export function changeListing(changes) {
  Object.assign(listing, changes);
  remembered("listing", listing);
}

function progressOf(row, stored) {
  if (isDisputed(row, stored)) return PROGRESS.disputed;
  if (stored) return stored.checked ? PROGRESS.checked : PROGRESS.edited;
  return row.markedBy === "user" ? PROGRESS.checked : labelsFor(row) ? PROGRESS.edited : PROGRESS.untouched;
}

/** The report's rows, as the user's corrections have left them. */
export function correctedRows() {
  return report.rows.map((row, number) => {
    const stored = storedFor(row);
    const { ends, form, phrases } = correctionOf(row, stored) ?? row;
    const checked = progressOf(row, stored);
    const doubt = checked === PROGRESS.checked ? 0 : row.doubt;
    return { ...row, number, title: titleOf(row), ends, form, phrases, checked, doubt };
  });
}

/** Those that the search finds, in the table's order. */
export function listed(rows) {
  const { query, form, sort, direction, remaining } = listing;
  const found = rows
    .filter((row) => (form ?? row.form) === row.form && !(remaining && row.checked === PROGRESS.checked))
    .filter(matcher(query));
  const compare = (one, other) =>
    typeof one === "string" ? collator.compare(one, other) : (one ?? -1) - (other ?? -1);
  // A melody that is alone comes after the smallest family.
  const key = (row) => (sort === "family" ? (row.family ?? rows.length) : row[sort]);
  return sort ? found.sort((one, other) => direction * compare(key(one), key(other))) : found;
}
