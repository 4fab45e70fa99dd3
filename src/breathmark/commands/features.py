import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, Unpack, overload

import numpy as np

from breathmark.analysis.batch import Batch, BatchOptions, Inputs
from breathmark.descriptors import export
from breathmark.descriptors.export import Block
from breathmark.descriptors.idyom import Listener
from breathmark.descriptors.lyrics import LANGUAGES, language_code, reading_of
from breathmark.descriptors.table import FEATURES, choose_features, feature_table
from breathmark.descriptors.table_files import TABLE_FORMATS, TEXT_FORMATS, write_parquet
from breathmark.display import counted
from breathmark.errors import BreathmarkError
from breathmark.extras import require
from breathmark.models import ModelSpec, load_model
from breathmark.models.idyom import Idyom
from breathmark.music.melody import Melody
from breathmark.output import FilePath, Kind, Output, Shareable

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(repr=False)
class Export:
    """What was written, and what was assumed about the lyrics."""

    rows: int = 0
    melodies: int = 0
    languages: Counter[str] = field(default_factory=Counter)  # melodies, by the language of their lyrics
    words: int = 0
    unlisted: int = 0  # words that no dictionary has
    guessed: bool = True
    problems: list[BreathmarkError] = field(default_factory=list)

    def add(self, other: "Export") -> None:
        for name in ("rows", "melodies", "languages", "words", "unlisted"):
            setattr(self, name, getattr(self, name) + getattr(other, name))

    @property
    def about_lyrics(self) -> str:
        """Empty if no lyrics were used."""
        if not self.words:
            return ""
        counts = self.languages.most_common()
        read = ", ".join(f"{LANGUAGES[code].name} in {counted(count, 'melody', 'melodies')}" for code, count in counts)
        guess = " (a guess; --language sets it)" if self.guessed else ""
        by_rule = f"{self.unlisted:,} of {counted(self.words, 'word')} had no dictionary entry and went by rule"
        return f"lyrics were read as {read}{guess}; {by_rule}"

    def __repr__(self) -> str:
        size = f"{counted(self.rows, 'row')} from {counted(self.melodies, 'melody', 'melodies')}"
        return "; ".join(filter(None, [size, self.about_lyrics]))


class Tabulator:
    """A task for `Batch.map`, with one result for all the melodies it is given. It refuses bad options at once."""

    def __init__(
        self,
        names: str | Iterable[str] | None = None,
        paper_rows: bool = False,
        language: str | None = None,
        idyom: ModelSpec | None = None,
        trust_model_phrases: bool = False,
    ) -> None:
        self.names = tuple(FEATURES) if names is None else choose_features(names)
        self.paper_rows, self.language, self.idyom = paper_rows, language_code(language), idyom
        self.trusting = trust_model_phrases
        self.render: Callable[[Block], str] | None = None
        self.shareable = Shareable([])
        self.summary = Export(guessed=self.language is None)
        self._listener()

    def _listener(self) -> Listener | None:
        if self.idyom is None:
            return None
        if isinstance(model := load_model(self.idyom), Idyom):
            return model.listener
        raise BreathmarkError("this is not an idyom model", source=model.name)

    def __call__(self, melodies: Sequence[Melody]) -> list[tuple[Export, Block | str]]:
        if not self.trusting:
            melodies = [m.unmarked() if m.phrases_from == "model" else m for m in melodies]
        table = feature_table(
            melodies, self.names, paper_rows=self.paper_rows, language=self.language, idyom=self._listener()
        )
        summary = Export(len(table), len(melodies))
        languages: list[str | None] = [None] * len(melodies)
        if any(FEATURES[name].group == "lyrics" for name in self.names):
            for place, melody in enumerate(melodies):
                if reading := reading_of(melody, self.language):
                    language, words, unlisted = reading
                    summary.add(Export(languages=Counter([language]), words=words, unlisted=unlisted))
                    languages[place] = language
        about = [
            (m.id, self.shareable(m.source), m.part, language, m.phrases_from)
            for m, language in zip(melodies, languages)
        ]
        bars = [melodies[melody].bar[note] for melody, note in zip(table.melody.tolist(), table.note.tolist())]
        marked = np.array([melody.phrase_ends is not None for melody in melodies])[table.melody]
        boundary = np.where(marked, table.labels, np.nan)
        block = Block(self.names, table.values, about, table.melody, table.note, bars, boundary)
        return [(summary, self.render(block) if self.render else block)]

    def blocks(self, batch: Batch) -> Iterator[Any]:
        """Stream a batch's blocks, and keep `summary` up to date."""
        self.shareable = Shareable(batch.files)
        for summary, block in batch.map(self, cadences=False):
            self.summary.add(summary)
            yield block
        if remark := self.summary.about_lyrics:
            batch.remark(remark)
        batch.finish()

    def texts(self, batch: Batch, format: str) -> Iterator[str]:
        """The pieces of a CSV or ARFF file; none if no melody could be read."""
        header, self.render = TEXT_FORMATS[format]
        for count, text in enumerate(self.blocks(batch)):
            yield text if count else header(self.names) + text

    def write(self, batch: Batch, output: FilePath | BinaryIO, format: str | None, force: bool) -> None:
        """Writes nothing if no melody could be read."""
        if not isinstance(output, str | os.PathLike):
            if (format := (format or "csv").lower()) not in TEXT_FORMATS:
                raise BreathmarkError("only CSV and ARFF can be printed: name a file with -o")
            output.writelines(text.encode(errors="replace") for text in self.texts(batch, format))
            return
        format = (format or Path(output).suffix[1:]).lower()
        if format not in TABLE_FORMATS:
            cause = "the table must be csv, parquet or arff: end its name so, or give --to"
            raise BreathmarkError(cause, source=os.fspath(output))
        if format == "parquet":
            require("research", "writing Parquet", "pandas", "pyarrow")
        inputs = [*batch.files, *([self.idyom] if isinstance(self.idyom, str | Path) else [])]
        target = Output(output, Kind("a table of features"), force=force, inputs=inputs)
        pieces: Iterator[Any] = self.blocks(batch) if format == "parquet" else self.texts(batch, format)
        if (first := next(pieces, None)) is not None:
            with target.open() as file:
                if format == "parquet":
                    write_parquet(file, chain([first], pieces))
                else:
                    file.writelines(text.encode(errors="replace") for text in chain([first], pieces))


class FeatureOptions(BatchOptions, total=False):
    names: str | Iterable[str] | None
    paper_rows: bool
    language: str | None
    idyom: ModelSpec | None
    trust_model_phrases: bool


@overload
def features(inputs: Inputs, output: None = None, **options: Unpack[FeatureOptions]) -> "DataFrame": ...
@overload
def features(
    inputs: Inputs,
    output: FilePath | BinaryIO,
    *,
    to: str | None = None,
    force: bool = False,
    **options: Unpack[FeatureOptions],
) -> Export: ...
def features(
    inputs: Inputs,
    output: FilePath | BinaryIO | None = None,
    *,
    to: str | None = None,
    force: bool = False,
    names: str | Iterable[str] | None = None,
    paper_rows: bool = False,
    language: str | None = None,
    idyom: ModelSpec | None = None,
    trust_model_phrases: bool = False,
    **options: Unpack[BatchOptions],
) -> "DataFrame | Export":
    """The features of van Kranenburg (2020) as a pandas DataFrame, with a row for each note.

    ``names`` chooses features or subsets; by default, all 162. With ``output``, the table is streamed to a CSV,
    Parquet or ARFF file instead. The language of lyrics is guessed for each melody unless it is given.
    """
    tabulator = Tabulator(names, paper_rows, language, idyom, trust_model_phrases)
    batch = Batch(inputs, **options)
    if output is not None:
        tabulator.write(batch, output, to, force)
        batch.collect([tabulator.summary] if batch.results else [])
        return replace(tabulator.summary, problems=batch.problems)
    require("research", "a DataFrame", "pandas")
    blocks = batch.collect(tabulator.blocks(batch))
    if not blocks:
        raise batch.problems[0] if batch.problems else BreathmarkError("there are no melodies")
    return export.data_frame(blocks)
