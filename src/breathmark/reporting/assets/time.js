// Places in a score. A label gives its times exactly, as in "21/2", and the page reckons in quarters.

export const NEAR = 1e-4;

export function quarters(text) {
  const [top, bottom = 1] = String(text).split("/");
  return top / bottom;
}

export function exactly(time) {
  let bottom = 1;
  while (bottom < 20160 && Math.abs(time - Math.round(time * bottom) / bottom) > 2e-6) bottom++;
  return bottom === 1 ? String(Math.round(time)) : `${Math.round(time * bottom)}/${bottom}`;
}

/** The printed number of the bar that holds a time, or null. */
export const barAt = (piece, time) => piece.bars.findLast(([start]) => start <= time + NEAR)?.[1] ?? null;

export const startOfBar = (piece, number) => piece.bars.find(([, own]) => own === number.trim())?.[0];

/** Such as "bars 5–8". An upbeat goes with the bar that it leads to. */
export function barsBetween(piece, start, end) {
  const middles = piece.bars.map(([own], index) => (own + (piece.bars[index + 1]?.[0] ?? piece.stop)) / 2);
  const held = piece.bars.filter((_, index) => middles[index] >= start && middles[index] < end);
  const [first, last] = held.length ? [held[0][1], held.at(-1)[1]] : [barAt(piece, start), barAt(piece, start)];
  return first === null ? "" : first === last ? `bar ${first}` : `bars ${first}–${last}`;
}

/** The next time at which a note is struck or a bar starts, later (1) or earlier (-1). */
export function momentBeside({ notes, piece }, time, step, barlines = true) {
  const struck = (piece.notes.length ? piece.notes : notes).map(({ start }) => start);
  const times = barlines ? [...struck, ...piece.bars.map(([start]) => start), piece.stop] : struck;
  const nearest = times.reduce(
    (best, own) => (step * (own - time) > NEAR && step * own < best ? step * own : best),
    Infinity,
  );
  return nearest === Infinity ? undefined : step * nearest;
}

/** From quarters to seconds at the file's own `tempo`. It follows the times at which a melody was played. */
export function clockOf({ notes, record }) {
  const played = notes.length > 1 && record.seconds?.every((time, at, all) => !at || time > all[at - 1]);
  const [times, seconds] = played ? [notes.map(({ start }) => start), record.seconds] : [[0], [0]];
  const pace = played
    ? (seconds.at(-1) - seconds[0]) / (times.at(-1) - times[0])
    : 60 / Math.min(Math.max(record.tempo ?? 100, 10), 1000);
  const at = (time) => {
    let [low, high] = [0, times.length];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if (times[middle] <= time) low = middle;
      else high = middle;
    }
    const inside = time > times[low] && high < times.length;
    return (
      seconds[low] + (time - times[low]) * (inside ? (seconds[high] - seconds[low]) / (times[high] - times[low]) : pace)
    );
  };
  return { at, tempo: Math.round(60 / pace) };
}
