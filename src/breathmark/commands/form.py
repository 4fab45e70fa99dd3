from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import Literal, Unpack, get_args

from breathmark.analysis import Analysis, forms_by
from breathmark.analysis.batch import Inputs
from breathmark.batch.stream import Stream
from breathmark.commands import streaming
from breathmark.commands.options import SegmentOptions, batch_and_phrasing
from breathmark.errors import BreathmarkError
from breathmark.music.letters import plain
from breathmark.music.melody import Author
from breathmark.output import FilePath, Shareable
from breathmark.patterns.eventlog import Case, EventLog, case_of
from breathmark.patterns.form import Form
from breathmark.patterns.form.apriori import SUPPORT, apriori_form
from breathmark.patterns.form.census import Census
from breathmark.patterns.limits import MOST_NOTES, past_limits
from breathmark.phrases.segmenter import Segmenter

Method = Literal["imitation", "apriori"]


def _by_apriori(support: int, analyses: Sequence[Analysis]) -> Iterator[Form | BreathmarkError]:
    found = forms_by(lambda lines: (past_limits(one.melody) or apriori_form(one, support) for one in lines), analyses)
    return chain.from_iterable(found)


def _case(shareable: Shareable, result: Form) -> Case:
    """A phrase's activity is its letter without primes, or under Apriori its frequent set."""
    letters, sets = result.phrase_letters, result.note_sets
    activities = list(map(plain, letters)) if sets is None else [" ".join(notes) or "no set" for notes in sets]
    return case_of(result.melody, shareable, activities, letter=letters)


@streaming
def form(
    inputs: Inputs,
    *,
    method: Method = "imitation",
    support: int = SUPPORT,
    outline: bool = True,
    event_log: FilePath | None = None,
    force: bool = False,
    **options: Unpack[SegmentOptions],
) -> Stream[Form]:
    """Outline the form of files, folders or melodies, letter their phrases, and name the imitations among those.

    A melody's own phrases are used if it has any, and the model's otherwise. ``event_log`` names a
    ``.csv`` or ``.xes`` file to write. Without the ``outline``, the letters come sooner.
    ``form.stream`` gives the results one at a time.
    """
    if method not in get_args(Method):
        raise BreathmarkError(f"the method must be one of {', '.join(get_args(Method))}")
    if support < 2:
        raise BreathmarkError("the support must be 2 phrases or more")
    batch, phrasing = batch_and_phrasing(inputs, options)
    stage = Analysis.forms if outline else Analysis.letters
    task = stage.each if method == "imitation" else partial(_by_apriori, support)
    segmenter = Segmenter(keep=get_args(Author), **phrasing)
    whole = outline and method == "imitation"
    forms = Stream[Form](
        batch, partial(batch.map_analyses, task, segmenter=segmenter, most_notes=MOST_NOTES, whole=whole)
    )
    if event_log is None:
        return forms
    return forms.through(partial(_case, Shareable(batch.files)), EventLog(event_log, force, batch.files).logging)


def count_forms(forms: Iterable[Form]) -> Census:
    """How often each form, as played, occurs."""
    return Census(result.played.letters for result in forms)
