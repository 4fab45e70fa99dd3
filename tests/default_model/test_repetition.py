from hypothesis import given
from hypothesis import strategies as st

from breathmark.models.default.notes import gather_notes
from breathmark.repeats.links import RUN_LENGTHS, find_links
from support import tune


def level(matches):
    return sum(map(matches, RUN_LENGTHS))


@given(
    st.lists(
        st.tuples(st.lists(st.integers(60, 62), min_size=1, max_size=14), st.integers(1, 3)), min_size=1, max_size=3
    )
)
def test_hashing_finds_what_comparing_every_pair_finds(patterns):
    tunes = [[*pattern * times, *pattern[1:]] for pattern, times in patterns]
    notes = gather_notes([tune(pitch) for pitch in tunes])
    repeats = find_links(notes, notes.pitch)
    for pitch, start in zip(tunes, notes.starts):
        for note in range(len(pitch)):
            row, before, after = start + note, pitch[: note + 1], pitch[note + 1 :]

            def occurs(run, length, firsts, pitch=pitch):
                return len(run) == length and any(pitch[first : first + length] == run for first in firsts)

            ending = level(lambda n, before=before: occurs(before[-n:], n, range(len(before) - n)))
            starting = level(lambda n, after=after, note=note: occurs(after[:n], n, range(note + 2, note + 99)))
            opening = level(lambda n, after=after: occurs(after[:n], n, [0]))
            assert repeats.ending_earlier.level[row] == ending
            assert repeats.starting_later.level[row] == starting
            assert repeats.opening[row] == opening
            assert notes.pitch[repeats.ending_earlier.partner[row]] == pitch[note]
