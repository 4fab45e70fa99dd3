import os
from collections.abc import Iterator
from typing import Unpack, get_args

from breathmark.analysis.batch import Batch, Inputs
from breathmark.batch.stream import Stream
from breathmark.commands import streaming
from breathmark.commands.options import SegmentOptions, batch_and_phrasing
from breathmark.display import counted
from breathmark.errors import BreathmarkError
from breathmark.inputs.typed import is_typed, typed_melody
from breathmark.music.heard import whole_phrases
from breathmark.music.melody import Melody
from breathmark.phrases.segmenter import Segmenter
from breathmark.searching.collection import read_collection
from breathmark.searching.indexing import indexed_collection
from breathmark.searching.ranking import SHORTEST_TUNE, Ranking, Scope, Searcher, unsearchable


class Search:
    """A collection that is read once and searched many times. It takes the options of `search`."""

    def __init__(
        self,
        inputs: Inputs = (),
        *,
        index: str | os.PathLike[str] | None = None,
        force: bool = False,
        **options: Unpack[SegmentOptions],
    ) -> None:
        self.batch, phrasing = batch_and_phrasing(inputs, options)
        self.segmenter = Segmenter(**phrasing)
        self.index = None if index is None else os.path.expanduser(index)
        self.force = force
        self.files_read = self.files_removed = 0  # what the index needed
        self._searcher: Searcher | None = None
        if index is None and not self.batch.inputs:
            raise BreathmarkError("name the files or folders to search, or an index of them")

    @property
    def searcher(self) -> Searcher:
        """Made on first use, so that a bad query is refused before an archive is read."""
        if self._searcher is None:
            if self.index is None:
                collection = read_collection(self.batch, self.segmenter)
            else:
                collection, self.files_read, self.files_removed = indexed_collection(
                    self.index, self.batch, self.segmenter, self.force
                )
            if self.files_read or self.files_removed:
                self.batch.remark(f"index: read {counted(self.files_read, 'file')}, removed {self.files_removed:,}")
            if not collection.files and not self.batch.problems:
                raise BreathmarkError("no melodies were found to search", source=", ".join(self.batch.paths))
            self._searcher = Searcher(collection)
        return self._searcher

    def _queries(self, query: Inputs, part: str | int | None) -> Iterator[Melody]:
        if is_typed(query):
            yield typed_melody(query)
            return
        options = self.batch.options.copy()
        options.update({"jobs": 1, "scheduler": None, "progress": False, "on_problem": self.batch.report})
        options.update({"on_remark": lambda _: None, "part": options.get("part") if part is None else part})
        batch = Batch(query, **options)
        yield from batch.map()
        if not batch.results and not batch.problems:
            raise BreathmarkError("the query holds no melody", source=", ".join(batch.paths))

    def _prepared(self, query: Melody, phrase: int | None) -> Melody:
        """The query with its phrases, or the one phrase that is asked for."""
        if phrase is None and (error := unsearchable(query)):
            raise error
        if phrase is None and len(query) < SHORTEST_TUNE:
            return query
        (phrased,) = self.segmenter.phrased([query])
        if isinstance(phrased, BreathmarkError):
            raise phrased
        if phrase is None:
            return phrased
        phrases = [whole for whole in whole_phrases(phrased) if whole.completes is None]
        if not 1 <= phrase <= len(phrases):
            raise BreathmarkError(f"there is no phrase {phrase}; they are 1 to {len(phrases)}", query.id, query.source)
        excerpt = phrases[phrase - 1].cut_from(phrased)
        if error := unsearchable(excerpt):
            raise error
        return excerpt

    def rankings(
        self,
        query: Inputs,
        *,
        top: int = 10,
        scope: Scope | None = None,
        phrase: int | None = None,
        query_part: str | int | None = None,
        ignore_rhythm: bool = False,
    ) -> Iterator[Ranking]:
        """A ranking for each melody of the query."""
        if top < 1:
            raise BreathmarkError("top must be 1 or more")
        if scope not in (None, *get_args(Scope)):
            raise BreathmarkError("the scope must be phrase or tune")
        for melody in self._queries(query, query_part):
            try:
                prepared = self._prepared(melody, phrase)
            except BreathmarkError as error:
                self.batch.report(error)
                continue
            if not self.searcher.collection.files:
                return
            yield self.searcher.rank(prepared, top, scope, not ignore_rhythm)


@streaming
def search(
    query: Inputs,
    inputs: Inputs = (),
    *,
    top: int = 10,
    scope: Scope | None = None,
    phrase: int | None = None,
    query_part: str | int | None = None,
    ignore_rhythm: bool = False,
    index: str | os.PathLike[str] | None = None,
    force: bool = False,
    **options: Unpack[SegmentOptions],
) -> Stream[Ranking]:
    """Rank the melodies of ``inputs`` by their likeness to a phrase or tune, in any key and note value.

    ``query`` is a file, a melody, or notes in ABC such as ``"G2 AB c2 B2"``; the result has a `Ranking` for each of
    its melodies. ``index`` names a file that keeps the collection between calls, and is renewed when files change.
    """
    prepared = Search(inputs, index=index, force=force, **options)
    rankings = prepared.rankings(
        query, top=top, scope=scope, phrase=phrase, query_part=query_part, ignore_rhythm=ignore_rhythm
    )
    return Stream.of(prepared.batch, rankings)
