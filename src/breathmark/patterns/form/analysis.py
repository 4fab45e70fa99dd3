"""From phrased melodies to their forms."""

from collections.abc import Iterator, Sequence

from breathmark.music.melody import Melody
from breathmark.patterns.compare.imitation import Imitation, imitations
from breathmark.patterns.form.letters import Pair
from breathmark.patterns.form.relations import Phrases
from breathmark.patterns.form.result import Form, Levels
from breathmark.patterns.phrasing import past_limits


def _compared(batch: Sequence[Phrases], pairs: Sequence[list[Pair]], related: bool) -> Iterator[dict[Pair, Imitation]]:
    """The imitations among each melody's pairs. All are compared together, which is faster."""
    passages = [(phrases.passages[a], phrases.passages[b]) for phrases, own in zip(batch, pairs) for a, b in own]
    found = iter(imitations(passages, related))
    return ({pair: imitation for pair, imitation in zip(own, found) if imitation} for own in pairs)


def analyse_forms(melodies: Sequence[Melody], levels: Sequence[Levels] | None = None) -> list[Form]:
    """The form of each melody, by its ``phrase_ends`` and any ``levels`` round them. Raises if one is `past_limits`."""
    for melody in melodies:
        if error := past_limits(melody):
            raise error
    batch = list(map(Phrases, melodies))
    for phrases, found in zip(batch, _compared(batch, [phrases.pairs for phrases in batch], related=False)):
        phrases.group(found)
    for phrases, found in zip(batch, _compared(batch, [phrases.wanting for phrases in batch], related=True)):
        phrases.found |= found
    return [
        Form(melody, phrases.letters, phrases.relations, None, nested)
        for melody, phrases, nested in zip(melodies, batch, levels or [()] * len(batch))
    ]
