// How numbers, letters and places are written.

export function counted(count, noun, plural = `${noun}s`) {
  return `${count.toLocaleString("en")} ${count === 1 ? noun : plural}`;
}

export const percent = (share) => `${Math.round(100 * share)}%`;

export const primed = (letters) => letters.replace(/'{4,}/g, (primes) => `'${primes.length}`).replaceAll("'", "′");

export const unprimed = (letters) =>
  letters.replace(/[′’]/g, "'").replace(/'(\d\d?)$/, (_, count) => "'".repeat(count));

/** With true sharps and flats, as in "B♭ major" or "E♭4". */
export const keyName = (name) =>
  name[0] +
  name
    .slice(1)
    .replace(/^b+/, (flats) => "♭".repeat(flats.length))
    .replaceAll("#", "♯");

export const numeral = (chord) => chord.replaceAll("b", "♭").replaceAll("#", "♯");

export const titleOf = (row) => (row.part ? `${row.title} (${row.part})` : row.title);

export function barsOf(record, first, last) {
  const [from, to] = [record.bar[first], record.bar[last]];
  const unbarred = from === null || to === null || record.bar.every((bar) => bar === from);
  if (unbarred) return first === last ? `note ${first + 1}` : `notes ${first + 1}–${last + 1}`;
  return from === to ? `bar ${from}` : `bars ${from}–${to}`;
}

/** As analysts write it: D for D major, and d for D minor. */
export function shortKey(name) {
  const [tonic, mode] = keyName(name).split(" ");
  return mode === "minor" ? tonic.toLowerCase() : tonic;
}
