"""Letters for the levels below the phrase. Ideas are many and short, so they are compared only by their steps."""

from collections.abc import Hashable, Sequence

from breathmark.music.heard import whole_phrases
from breathmark.music.letters import lettered
from breathmark.patterns.compare.opening import shared_opening
from breathmark.patterns.compare.passage import Line, Passage
from breathmark.patterns.form.relations import heard

_SAME_STEPS, _SAME_MOVES = 70, 80  # per cent in common
_FEWEST_MOVED = 4  # notes; fewer are found at some other pitch by chance


def idea_letters(line: Line, ends: Sequence[int]) -> tuple[str, ...]:
    """An idea has the letter of an earlier one with much the same notes, at any pitch, or of one that it answers."""
    from rapidfuzz.fuzz import ratio
    from rapidfuzz.process import extractOne

    family: dict[Hashable, Hashable] = {}
    steps: dict[Hashable, bytes] = {}  # of the first idea of each letter
    moves: dict[Hashable, bytes] = {}
    ideas: list[Passage] = []

    def model_of(idea: Passage) -> Hashable:
        own = bytes([step % 7 for step in idea.steps])
        if found := extractOne(own, steps, scorer=ratio, score_cutoff=_SAME_STEPS) or (
            len(idea) >= _FEWEST_MOVED and extractOne(idea.moves, moves, scorer=ratio, score_cutoff=_SAME_MOVES)
        ):
            return found[2]
        if ideas and shared_opening(ideas[-1], idea):
            return family[ideas[-1].identity]
        steps[len(ideas)], moves[len(ideas)] = own, idea.moves
        return len(ideas)

    for phrase in whole_phrases(line.melody, ends):
        idea = heard(line, phrase)
        if idea.identity not in family:
            completed = phrase.completes
            family[idea.identity] = model_of(idea) if completed is None else family[ideas[completed].identity]
        ideas.append(idea)
    return lettered((family[idea.identity], idea.identity) for idea in ideas)
