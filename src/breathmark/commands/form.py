from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Literal, Unpack, get_args

from breathmark.batch import Inputs
from breathmark.batch.stream import Stream
from breathmark.commands import streaming
from breathmark.commands.options import SegmentOptions, batch_and_phrasing
from breathmark.errors import BreathmarkError
from breathmark.music.melody import Author, Melody
from breathmark.output import FilePath
from breathmark.patterns.form import Form, analyse_forms, eventlog
from breathmark.patterns.form.apriori import SUPPORT, apriori_form
from breathmark.patterns.form.census import Census
from breathmark.patterns.phrasing import MOST_NOTES, within_limits
from breathmark.phrases.segmentation import Segmentation
from breathmark.phrases.segmenter import PhraseOptions, Segmenter

Method = Literal["imitation", "apriori"]


class FormFinder:
    """A task for `Batch.map`: melodies in, forms out."""

    def __init__(self, method: Method = "imitation", support: int = SUPPORT, **options: Unpack[PhraseOptions]) -> None:
        if method not in get_args(Method):
            raise BreathmarkError(f"the method must be one of {', '.join(get_args(Method))}")
        if support < 2:
            raise BreathmarkError("the support must be 2 phrases or more")
        self.method, self.support = method, support
        self.segmenter = Segmenter(keep=get_args(Author), **options)

    def _by_apriori(self, phrased: Segmentation) -> Form | BreathmarkError:
        try:
            return apriori_form(phrased.melody, self.support, phrased.levels)
        except BreathmarkError as error:
            return error

    def __call__(self, melodies: Sequence[Melody]) -> list[Form | BreathmarkError]:
        items = within_limits(self.segmenter, melodies)
        phrased = [item for item in items if isinstance(item, Segmentation)]
        forms: Iterator[Form | BreathmarkError] = map(self._by_apriori, phrased)
        if self.method == "imitation":
            forms = iter(analyse_forms([item.melody for item in phrased], [item.levels for item in phrased]))
        return [next(forms) if isinstance(item, Segmentation) else item for item in items]


@streaming
def form(
    inputs: Inputs,
    *,
    method: Method = "imitation",
    support: int = SUPPORT,
    event_log: FilePath | None = None,
    force: bool = False,
    **options: Unpack[SegmentOptions],
) -> Stream[Form]:
    """Letter the sections and phrases of files, folders or melodies, and name their imitations and their form.

    A melody's own phrases are used if it has any, and the model's otherwise. ``event_log`` names a
    ``.csv`` or ``.xes`` file to write. ``form.stream`` gives the results one at a time.
    """
    batch, phrasing = batch_and_phrasing(inputs, options)
    batch.reading = replace(batch.reading, most_notes=MOST_NOTES)
    forms = Stream[Form](batch, partial(batch.map, FormFinder(method, support, **phrasing)))
    return forms if event_log is None else eventlog.with_event_log(forms, event_log, force)


def count_forms(forms: Iterable[Form]) -> Census:
    """How often each form, as played, occurs."""
    return Census(result.played.letters for result in forms)
