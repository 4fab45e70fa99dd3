"""The method of Henel et al. (2023): phrases as sets of notes, grouped by their longest frequent set."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations

from breathmark.errors import BreathmarkError
from breathmark.music.letters import lettered
from breathmark.patterns.form.analysis import Phrased
from breathmark.patterns.form.result import Form

SUPPORT = 2
# Apriori visits every subset of a frequent set, so each note more doubles its work.
MOST_SHARED_NOTES = 16


def longest_frequent_sets(phrases: Sequence[frozenset[str]], support: int = SUPPORT) -> list[frozenset[str]]:
    """For each phrase, the longest set of its notes that at least ``support`` phrases hold; the commonest of equals."""
    from efficient_apriori import itemsets_from_transactions  # type: ignore[import-untyped]

    if len(phrases) < support:
        return [frozenset()] * len(phrases)
    # Notes that always come together are one item: the longest sets are the same, and the work far less.
    together = defaultdict(list)
    for name in sorted(frozenset().union(*phrases)):
        together[tuple(name in phrase for phrase in phrases)].append(name)
    items = [names for held, names in together.items() if sum(held) >= support]
    baskets = [tuple(item for item, names in enumerate(items) if names[0] in phrase) for phrase in phrases]
    if any(len(one & other) > MOST_SHARED_NOTES for one, other in combinations(map(set, baskets), 2)):
        raise BreathmarkError(f"over Apriori's limit of {MOST_SHARED_NOTES} independent notes shared by two phrases")
    by_length, _ = itemsets_from_transactions(baskets, (support - 0.5) / len(baskets), MOST_SHARED_NOTES + 1)
    frequent = [
        (sorted(name for item in itemset for name in items[item]), count)
        for itemsets in by_length.values()
        for itemset, count in itemsets.items()
    ]
    frequent.sort(key=lambda found: (-len(found[0]), -found[1], found[0]))
    return [frozenset(next((names for names, _ in frequent if phrase.issuperset(names)), ())) for phrase in phrases]


def apriori_form(phrased: Phrased, support: int = SUPPORT) -> Form | BreathmarkError:
    """Phrases share a letter if they have the same longest frequent set. The method names no imitations."""
    melody, repeats, levels, _ = phrased
    names, spans = melody.note_names, melody.spans
    try:
        sets = longest_frequent_sets([frozenset(names[first : last + 1]) for first, last in spans], support)
    except BreathmarkError as error:
        return BreathmarkError(error.cause, melody.id, melody.source)
    letters = lettered((notes or first, names[first : last + 1]) for notes, (first, last) in zip(sets, spans))
    pitch_of = dict(zip(names, melody.pitch))
    ordered = [sorted(notes, key=lambda name: (pitch_of[name], name)) for notes in sets]
    return Form(melody, repeats, letters, [], ordered, levels)
