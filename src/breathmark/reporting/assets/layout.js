// Cutting a melody's endless strip into lines. Lengths are in the strip's units.

function naturalWidth(strip, first, stop) {
  return strip.heads[strip.slices[first].head][0] + strip.slices[stop - 1].right - strip.slices[first].left;
}

/** Few and even lines, cut at barlines if possible. The twin of `line_breaks` in figure.py. */
function brokenLines(strip, first, stop, width) {
  const best = [{ cost: 0 }];
  for (let end = first + 1; end <= stop; end++) {
    let choice = null;
    for (let start = end - 1; start >= first; start--) {
      const slack = 1 - naturalWidth(strip, start, end) / width;
      if (slack < 0 && choice) break;
      const cost = best[start - first].cost + 4 + 6 * slack ** 2 + (start > first ? strip.slices[start].cost : 0);
      if (!choice || cost < choice.cost) choice = { cost, start };
    }
    best.push(choice);
  }
  const lines = [];
  for (let end = stop; end > first; end = best[end - first].start) {
    lines.push({ first: best[end - first].start, stop: end });
  }
  return lines.reverse();
}

/** Lines that start at each of the notes `openers`, and wherever else they must; and the width that they need. */
export function layOut(strip, openers, room) {
  const starts = [...new Set(openers.map((note) => strip.notes[note].opening))].sort((one, other) => one - other);
  const stretches = starts.map((start, index) => [start, starts[index + 1] ?? strip.slices.length]);
  // A slightly smaller staff is better than a broken phrase.
  const nearlyFitting = stretches.map((ends) => naturalWidth(strip, ...ends)).filter((width) => width < 1.15 * room);
  const limit = Math.max(room, ...nearlyFitting);
  const lines = stretches.flatMap((ends) => brokenLines(strip, ...ends, limit));
  const widest = Math.max(...lines.map(({ first, stop }) => naturalWidth(strip, first, stop)));
  const target = Math.min(1.35 * widest, limit);
  let note = 0;
  for (const line of lines) {
    const slices = strip.slices.slice(line.first, line.stop);
    const [indent, head] = strip.heads[slices[0].head];
    const [left, right] = [slices[0].left, slices.at(-1).right];
    const wanted = strip.roll ? 1 : Math.max((target - indent) / (right - left), 1);
    const stretch = wanted <= 1.8 ? wanted : 1.3;
    while (strip.notes[note]?.last < line.first) note++;
    const notes = [];
    while (strip.notes[note + notes.length]?.first < line.stop) notes.push(note + notes.length);
    const x = (place) => Math.round(indent + (place - left) * stretch);
    Object.assign(line, { slices, indent, head, left, right, notes, x });
  }
  // Short phrases are shown a little larger.
  return { lines, width: Math.max(0.8 * limit, target, widest) };
}
