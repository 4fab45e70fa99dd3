// From boundaries to phrases, with their letters and relatives.

import { wholePhrases } from "page/endings.js";
import { endOf, startOf } from "page/labels.js";
import { report } from "page/report.js";
import { NEAR } from "page/time.js";
import { unprimed } from "page/words.js";

const spansOf = (ends) => ends.map((last, index) => ({ first: index ? ends[index - 1] + 1 : 0, last }));
const spanName = ({ first, last }) => `${first}-${last}`;
const plain = (letter) => letter.replace(/'+$/, "");
const familyOf = (phrase) => plain(phrase.letter);

/** The twin of `colours_of` in sheet.py. */
export function coloursOf(letters) {
  const counts = new Map();
  for (const family of letters.map(plain).filter(Boolean)) counts.set(family, (counts.get(family) ?? 0) + 1);
  const commonest = [...counts.keys()]
    .sort((one, other) => counts.get(other) - counts.get(one))
    .slice(0, report.colours.length);
  const coloured = [...counts.keys()].filter((family) => commonest.includes(family));
  return letters.map((letter) => report.colours[coloured.indexOf(plain(letter))] ?? report.grey);
}

/** Letters cannot be worked out here, so they come from whichever known phrasing has most of these phrases. */
function closestPhrasing(melody, spans) {
  const matches = [...melody.phrasings, ...melody.levels, melody.corrected].filter(Boolean).map((phrasing) => {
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

/** The twin of `overruled` in form/overruling.py. */
function addCorrectedLetters({ notes }, phrases, labels) {
  for (const phrase of phrases) {
    const [start, end] = [notes[phrase.heardFrom ?? phrase.first].start, notes[phrase.last].end];
    const following = notes[phrase.last + 1]?.start ?? end;
    const holds = (own) => {
      const [from, to] = [startOf(own), endOf(own)];
      if (own.by === "model")
        return Math.abs(from - start) < NEAR && (from === to || (to > end - NEAR && to < following + NEAR));
      return from === to
        ? from > start - NEAR && from < end - NEAR
        : from <= (start + end) / 2 && (start + end) / 2 < to;
    };
    const label = labels.find((own) => own.by !== "model" && holds(own)) ?? labels.find(holds);
    const leading = phrase.lead?.phrase;
    if (label) Object.assign(phrase, { letter: unprimed(label.text), by: label.by, found: phrase.letter });
    else if (leading && leading.letter !== (leading.found ?? leading.letter)) phrase.letter = leading.letter;
  }
}

export const countOf = (phrases) => phrases.filter((phrase) => !phrase.lead).length;

/** `letters` are the labels that correct them. */
export function phrasesOf(melody, ends, letters = []) {
  const phrases = wholePhrases(melody, ends);
  const { phrasing, known } = closestPhrasing(melody, phrases);
  for (const phrase of phrases)
    Object.assign(phrase, { letter: phrasing.letters[known[phrase.number]] ?? "", relatives: [] });
  for (const phrase of phrases) phrase.letter ||= phrase.lead?.phrase.letter ?? "";
  if (letters.length) addCorrectedLetters(melody, phrases, letters);
  for (const [number, colour] of coloursOf(phrases.map(({ letter }) => letter)).entries())
    phrases[number].colour = colour;
  if (phrasing.relations)
    addRelatives(phrases, new Map(known.map((old, number) => [old, phrases[number]])), phrasing.relations);
  else addNamesakes(phrases);
  return phrases;
}
