"""The tables of the accuracy page that tell how good the shipped models are."""

from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

import numpy as np

from breathmark.analysis.examples import Examples
from breathmark.evaluation import forms
from breathmark.evaluation.cadences import CadenceEvaluation, compare
from breathmark.evaluation.corpus import Labelled
from breathmark.evaluation.families import b_cubed
from breathmark.evaluation.scoring import calibration_error, count, f1_interval, pooled
from breathmark.evaluation.trial import Accuracy, Evaluation, run_trial, score_of, scores_by_style
from breathmark.harmony import harmony_of
from breathmark.models.conditions import hiding
from breathmark.outline import outline_of
from breathmark.patterns.families import group
from breathmark.patterns.families.pairs import Tunes
from breathmark.phrases.segmentation import Segmentation
from breathmark.phrases.segmenter import Segmenter
from breathmark.training.outline import pieces
from breathmark.training.shipped import harmony, melodies
from breathmark.training.shipped.phrases import OTHERS

_POORER = [
    *(("dutch-vocal", "lyrics"), ("dutch-vocal", "typography"), ("hymn", "lyrics"), ("chorale", "setting")),
    *(("dutch-instrumental", "signs"), ("german", "rests"), ("german", "metre"), ("german", "notation")),
    *(("lied", "lyrics"), ("lied", "typography")),
]


def _phrased(items: Sequence[Labelled]) -> Iterator[Segmentation]:
    for result in Segmenter()([item.melody.unmarked() for item in items]):
        if not isinstance(result, Segmentation):
            raise result
        yield result


def _styles(folk: Sequence[Labelled], others: Sequence[Labelled]) -> Iterator[Accuracy]:
    outcomes = run_trial(Segmenter(), folk)
    yield from scores_by_style("as given", outcomes)
    yield from scores_by_style("as given", run_trial(Segmenter(), others))[:-1]
    for style in sorted({item.row.style for item in folk}):
        yield score_of(
            "told the style", style, run_trial(Segmenter(style=style), [i for i in folk if i.row.style == style])
        )
    best = []
    for outcome, result in zip(outcomes, _phrased(folk)):
        marked = outcome.item.melody.phrase_ends or ()
        nearest = result.levels[int(np.argmin([abs(len(level) - len(marked)) for level in result.levels]))]
        best.append(outcome._replace(counts=count(nearest, marked, len(result.melody))))
    yield from scores_by_style("best level", best)
    for style, hidden in _POORER:
        poorer = [Labelled(hiding(melody, [hidden]), row) for melody, row in (*folk, *others) if row.style == style]
        yield score_of(f"no {hidden}", style, run_trial(Segmenter(), poorer))


def _movements(corpora: Path, split: str) -> str:
    items, labels = zip(*melodies.analysed(corpora, split))
    counts = [melodies.analysts_counts(r.melody, own, r.phrase_ends) for own, r in zip(labels, _phrased(items))]
    low, high = f1_interval(counts, [item.row.group for item in items], 0)
    return f"The analysts' phrases in {len(counts)} movements: F1 {pooled(counts).f1:.3f} ({low:.3f}-{high:.3f})."


def _confidence(folk: Sequence[Labelled]) -> str:
    outcomes, doubt = run_trial(Segmenter(), folk), [result.doubt for result in _phrased(folk)]
    probability, truth = (np.concatenate([getattr(o, name) for o in outcomes]) for name in ("probability", "truth"))
    wrong = np.array([o.counts.found + o.counts.marked > 2 * o.counts.hits for o in outcomes])[np.argsort(doubt)]
    least, *_, most = (fifth.mean() for fifth in np.array_split(wrong, 5))
    return (
        f"Of the notes given 0.75 to 0.85, {truth[abs(probability - 0.8) <= 0.05].mean():.1%} end a phrase. "
        f"Of the fifth of melodies with most doubt, {most:.0%} have an error, and of the fifth with least {least:.0%}."
    )


def _forms(corpora: Path, split: str) -> Iterator[str]:
    analysed = list(pieces.analysed(corpora, split))
    yield str(forms.FormEvaluation.of([forms.compare(outline_of(*heard), labels) for heard, labels in analysed]))
    hidden = [outline_of(*heard.without_headings()).form for heard, labels in analysed if labels.form == "variations"]
    yield f"With their headings hidden, {hidden.count('variations')} of {len(hidden)} sets of variations are named."
    songs = list(pieces.pop_songs(corpora, split))
    counts = [
        forms.near([span.onset for span in outline_of(*heard).largest[1:]], [onset for onset, _ in sections[1:]], 4)
        for heard, sections in songs
    ]
    low, high = f1_interval(counts, [heard.tune.id for heard, _ in songs], 0)
    yield f"The sections of {len(songs)} pop songs: F1 {pooled(counts).f1:.3f} ({low:.3f}-{high:.3f})."


def _families(folk: Sequence[Labelled]) -> Iterator[str]:
    styles = {row.style for _, row in folk if row.family}
    if not (items := [item for item in folk if item.row.style in styles]):
        return
    grouping, named = group(Tunes.of(melody for melody, _ in items)), [row.family for _, row in items]
    precision, recall, f1 = b_cubed(grouping.families, named)
    nearest, family = grouping.nearest(), np.array(named)
    nearest = nearest.pick((family[nearest.ones] != "") & (family[nearest.twos] != ""))
    error = calibration_error(nearest.chances, family[nearest.ones] == family[nearest.twos])
    yield (
        f"The families of {np.sum(family != ''):,} melodies: B-cubed precision {precision:.3f}, recall {recall:.3f} "
        f"and F1 {f1:.3f}. The chance of the nearest has a calibration error of {error:.3f}."
    )


def _examples(items: Sequence[Labelled]) -> Iterator[Accuracy]:
    """Every other melody of a style is an example, and the rest are scored."""
    for style in sorted({item.row.style for item in items}):
        own = [item for item in items if item.row.style == style]
        if scored := own[1::2]:
            adviser = Examples([melody for melody, _ in own[::2]], Segmenter())
            yield score_of("alone", style, run_trial(Segmenter(), scored))
            yield score_of("with examples", style, run_trial(Segmenter(adviser=adviser), scored))


def tables(corpora: Path, split: str, models: Collection[str]) -> list[str]:
    """Those that bear on these models."""
    texts: list[str] = []
    folk = melodies.marked(corpora, split) if {"default", "families", *OTHERS} & {*models} else []
    if "default" in models:
        bands = [item for item, _ in melodies.band(corpora, split) if item.melody.phrase_ends]
        by_style = Evaluation(list(_styles(folk, melodies.marked(corpora, split, ["art-songs"]) + bands)), [])
        texts += str(by_style), _movements(corpora, split), _confidence(folk)
    if rows := [score_of(name, "all", run_trial(Segmenter(model=name), folk)) for name in OTHERS if name in models]:
        texts.append(str(Evaluation(rows, [])))
    if "cadences" in models:
        outcomes = [compare(harmony_of(score), labels) for score, labels in harmony.labelled(corpora, split)]
        texts.append(str(CadenceEvaluation.of(outcomes)))
    if "form" in models:
        texts += _forms(corpora, split)
    if "families" in models:
        songs = melodies.marked(corpora, split, ["art-songs"])
        texts += *_families(folk), str(Evaluation(list(_examples([*folk, *songs])), []))
    if "part" in models and (right := [right for _, right in melodies.band(corpora, split)]):
        texts.append(f"The sung part is chosen in {sum(right)} of {len(right)} band arrangements.")
    return texts
