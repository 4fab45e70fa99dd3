// A later ending completes the phrase that leads to it. This is the twin of `whole_phrases` in heard.py.

/** Each phrase's `first` and `last` notes and its `name`. A later ending has a `lead`: the notes that it shares. */
export function wholePhrases({ forks }, ends) {
  const holding = (note) => ends.findIndex((end) => end >= note);
  const closing = (fork) => {
    const index = holding(fork.first);
    return index + Number(index === holding(fork.before) && ends[index + 1] <= fork.inside);
  };
  const forked = new Map(forks.map((fork) => [closing(fork), fork]));
  const phrases = [];
  let count = 0;
  for (const [number, last] of ends.entries()) {
    const phrase = { number, first: number ? ends[number - 1] + 1 : 0, last };
    const fork = forked.get(number);
    const leading = fork && phrases[holding(fork.before)];
    if (leading && phrase.first >= fork.upbeat) phrase.heardFrom = Math.max(phrase.first, fork.first);
    if (leading && leading.last !== fork.before && last <= fork.reach) {
      phrase.lead = {
        phrase: leading,
        first: Math.max(leading.heardFrom ?? leading.first, fork.since),
        last: fork.before,
      };
      phrase.heardFrom = fork.first;
    }
    phrases.push({
      ...phrase,
      name: phrase.lead ? `${leading.name.split(",")[0]}, later ending` : `Phrase ${++count}`,
    });
  }
  return phrases;
}

/** The stretches that are played for a passage. One that holds two endings goes back to take the later. */
export function stretchesOf({ forks }, { start, end, lead }) {
  const stretches = [{ start, end }];
  for (const [since, left, later] of forks.map((fork) => fork.times).filter(Boolean)) {
    if (start >= left - 0.01 || end <= later + 0.01) continue;
    stretches.at(-1).end = later;
    stretches.push({ start: Math.max(start, since), end: left }, { start: later, end });
  }
  return lead ? [lead, ...stretches] : stretches;
}
