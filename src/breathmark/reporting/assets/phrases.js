// From boundaries to phrases, with their letters and relatives.

const UNLETTERED = "#8a8a8a";

const spansOf = (ends) => ends.map((last, index) => ({ first: index ? ends[index - 1] + 1 : 0, last }));
const spanName = ({ first, last }) => `${first}-${last}`;
export const familyOf = (phrase) => phrase.letter.replaceAll("'", "");

/** Letters cannot be worked out here, so they come from whichever known phrasing has most of these phrases. */
function closestPhrasing(melody, spans) {
  const matches = [...melody.phrasings, ...melody.levels].map((phrasing) => {
    const numbers = new Map(spansOf(phrasing.ends).map((span, number) => [spanName(span), number]));
    const known = spans.map((span) => numbers.get(spanName(span)));
    return { phrasing, known, count: known.filter((number) => number !== undefined).length };
  });
  return matches.reduce((best, match) => (match.count > best.count ? match : best));
}

function addRelatives(phrases, kept, relations) {
  for (const [from, to, wording, similarity, offsets] of relations) {
    const [source, target] = [kept.get(from), kept.get(to)];
    if (!source || !target) continue;
    const notes = offsets.flatMap(([before, after]) => [source.first + before, target.first + after]);
    source.relatives.push({ other: target, wording, similarity, notes });
    target.relatives.push({ other: source, wording, similarity, notes });
  }
  for (const phrase of phrases) phrase.relatives.sort((one, other) => one.other.number - other.other.number);
}

/** At a level that comes with letters alone, the relatives are the phrases that share one. */
function addNamesakes(phrases) {
  for (const phrase of phrases.filter(familyOf)) {
    phrase.relatives = phrases
      .filter((other) => other !== phrase && familyOf(other) === familyOf(phrase))
      .map((other) => ({ other, wording: other.letter === phrase.letter ? "repeated" : "varied", notes: [] }));
  }
}

/** A later ending completes a phrase, and has its number. Its `lead` is that phrase, as far as they share it. */
function addLeads(phrases, kept, { leads, starts }) {
  for (const [ending, first] of starts) if (kept.has(ending)) kept.get(ending).heardFrom = first;
  for (const [ending, completed, first, last] of leads) {
    const [phrase, leading] = [kept.get(ending), kept.get(completed)];
    if (phrase && leading) phrase.lead = { phrase: leading, first, last };
  }
  let count = 0;
  for (const phrase of phrases) {
    phrase.name = phrase.lead ? `${phrase.lead.phrase.name}, later ending` : `Phrase ${++count}`;
  }
}

export const countOf = (phrases) => phrases.filter((phrase) => !phrase.lead).length;

export function phrasesOf(melody, ends) {
  const spans = spansOf(ends);
  const { phrasing, known } = closestPhrasing(melody, spans);
  const phrases = spans.map((span, number) => ({
    ...span,
    number,
    letter: phrasing.letters[known[number]] ?? "",
    colour: phrasing.colours[known[number]] ?? UNLETTERED,
    relatives: [],
  }));
  const kept = new Map(known.map((old, number) => [old, phrases[number]]));
  addLeads(phrases, kept, phrasing);
  if (phrasing.relations) addRelatives(phrases, kept, phrasing.relations);
  else addNamesakes(phrases);
  return phrases;
}
