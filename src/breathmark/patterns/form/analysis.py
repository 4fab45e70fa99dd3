"""From phrased melodies to their forms."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from breathmark.errors import BreathmarkError
from breathmark.music.labels import Label
from breathmark.music.melody import Melody
from breathmark.patterns.compare.imitation import Imitation, imitations
from breathmark.patterns.form.letters import Pair
from breathmark.patterns.form.overruling import overruled
from breathmark.patterns.form.relations import Phrases
from breathmark.patterns.form.result import Form, Levels
from breathmark.patterns.limits import past_limits
from breathmark.repeats.themes import Repeats


def _compared(batch: Sequence[Phrases], pairs: Sequence[list[Pair]], related: bool) -> Iterator[dict[Pair, Imitation]]:
    """The imitations among each melody's pairs. All are compared together, which is faster."""
    passages = [(phrases.passages[a], phrases.passages[b]) for phrases, own in zip(batch, pairs) for a, b in own]
    found = iter(imitations(passages, related))
    return ({pair: imitation for pair, imitation in zip(own, found) if imitation} for own in pairs)


class Phrased(NamedTuple):
    melody: Melody  # with its phrases
    repeats: Repeats
    levels: Levels = ()  # any that lie round the phrases
    letters: Sequence[Label] | None = None  # as the user has corrected them


def find_forms(melodies: Sequence[Phrased]) -> list[Form | BreathmarkError]:
    """A melody that is `past_limits` has an error in its place."""
    errors = [past_limits(melody) for melody, *_ in melodies]
    fitting = [phrased for phrased, error in zip(melodies, errors) if not error]
    batch = [Phrases(melody, repeats) for melody, repeats, *_ in fitting]
    for phrases, found in zip(batch, _compared(batch, [phrases.pairs for phrases in batch], related=False)):
        phrases.group(found)
    for phrases, found in zip(batch, _compared(batch, [phrases.wanting for phrases in batch], related=True)):
        phrases.found |= found
    forms = (
        overruled(Form(melody, repeats, phrases.letters, phrases.relations, None, levels), letters)
        for (melody, repeats, levels, letters), phrases in zip(fitting, batch)
    )
    return [error or next(forms) for error in errors]
