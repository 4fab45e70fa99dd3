// Which melodies the table lists, and in what order. The tab remembers it, through Back and through a reload.

import { correctionOf, isDisputed, storedFor } from "page/corrections.js";
import { report } from "page/data.js";
import { matcher } from "page/search.js";
import { titleOf } from "page/words.js";

export const PAGE_ROWS = 200;
export const PROGRESS = { untouched: 0, edited: 1, checked: 2, disputed: 3 };

const STORAGE_NAME = `breathmark:listing:${location.pathname}:${report.rows.length}`;
const collator = new Intl.Collator(undefined, { numeric: true, sensitivity: "base" });

function remembered() {
  try {
    return JSON.parse(sessionStorage.getItem(STORAGE_NAME));
  } catch {
    return null;
  }
}

export const listing = {
  query: "",
  form: null,
  sort: null,
  direction: 1,
  shown: PAGE_ROWS,
  scroll: 0,
  ...remembered(),
};

export function changeListing(changes) {
  Object.assign(listing, changes);
  try {
    sessionStorage.setItem(STORAGE_NAME, JSON.stringify(listing));
  } catch {
    // It then lasts until the page is reloaded.
  }
}

function progressOf(row, stored) {
  if (isDisputed(row, stored)) return PROGRESS.disputed;
  if (stored) return stored.checked ? PROGRESS.checked : PROGRESS.edited;
  return row.markedBy === "user" ? PROGRESS.checked : PROGRESS.untouched;
}

/** The report's rows, as the user's corrections have left them. */
export function correctedRows() {
  return report.rows.map((row, number) => {
    const stored = storedFor(row);
    const { ends, form, phrases } = correctionOf(row, stored) ?? row;
    return { ...row, number, title: titleOf(row), ends, form, phrases, checked: progressOf(row, stored) };
  });
}

/** Those that the search finds, in the table's order. */
export function listed(rows) {
  const { query, form, sort, direction } = listing;
  const found = rows.filter((row) => (form ?? row.form) === row.form).filter(matcher(query));
  const compare = (one, other) =>
    typeof one === "string" ? collator.compare(one, other) : (one ?? -1) - (other ?? -1);
  // A melody that is alone comes after the smallest family.
  const key = (row) => (sort === "family" ? (row.family ?? rows.length) : row[sort]);
  return sort ? found.sort((one, other) => direction * compare(key(one), key(other))) : found;
}
