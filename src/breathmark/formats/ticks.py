"""The sign after a word by which one verse takes a breath, and which such signs of a score annotate wrote."""

from collections import defaultdict

from breathmark.formats.labels import Text, noted_among
from breathmark.music.provenance import noted_labels
from breathmark.music.score import Note, Score, Syllable

TICKS = "ticks"  # the kind of label, in the file's note


def tick_text(part: int, head: Note, verse: int) -> Text:
    """What the note keeps of a sign."""
    syllable = head.syllable(verse)
    return Text(f"{verse} {syllable and syllable.text}", part, head.onset)


def ticks_in(score: Score) -> dict[Text, list[tuple[Note, int, Syllable]]]:
    """Each with the heads that have it, which may be all of a chord's, and its verse and syllable."""
    ticks = defaultdict(list)
    for number, part in enumerate(score.parts, 1):
        for head in (head for voice in part.voices for head in voice.notes):
            for verse, syllable in enumerate(head.lyrics, 1):
                if syllable and syllable.breath:
                    ticks[tick_text(number, head, verse)].append((head, verse, syllable))
    return ticks


def credit_ticks(score: Score) -> None:
    """Those that the file's note lists are added ones. Any other is a person's."""
    if noted := noted_labels(score.comments).get(TICKS):
        texts = list(ticks := ticks_in(score))
        for index in noted_among(texts, noted, score.timeline.end):
            for head, verse, syllable in ticks[texts[index]]:
                head.sing(verse, syllable._replace(breath="added"))
