"""The flags of each command. Its docstring is its help, and it returns what runs it and prints the results.

Each imports what it alone needs, so that the others start no later.
"""

import sys
from argparse import ArgumentParser
from collections.abc import Callable, Iterable, Iterator
from operator import attrgetter
from typing import Any, get_args

import breathmark
from breathmark.cli.console import Console
from breathmark.cli.options import (
    add_force,
    add_inputs,
    add_labelling,
    add_output_forms,
    add_phrasing,
    add_seed,
    add_settings,
    operand,
)
from breathmark.display import table
from breathmark.errors import BreathmarkError
from breathmark.formats.jsonl import to_record

Options = dict[str, Any]  # the flags that were given, as keyword arguments for the command's function
Runner = Callable[[Options, Console], None]
_FORMS_SHOWN = 10


def segment(parser: ArgumentParser) -> Runner:
    """Find the phrases of each melody."""
    from breathmark.phrases.segmentation import CSV_COLUMNS

    parser.epilog = "breathmark segment songs/ --json > phrases.jsonl"
    add_output_forms(parser, "a melody a line", "a phrase a row")
    parser.add_argument("--replace", action="store_true", help="give the model's phrases in place of your corrections")
    parser.add_argument("--keep-phrases", action="store_true", help="give a melody's own phrases, whoever marked them")
    parser.add_argument("--explain", action="store_true", help="give each boundary's reasons")
    parser.add_argument("--sections", action="store_true", help="also group the phrases into longer sections")
    parser.add_argument("--levels", action="store_true", help="print every level, from sections to short ideas")
    parser.add_argument("--sort", choices=["doubt"], help="list first the melodies whose correction helps most")
    parser.add_argument("--phrases-to", metavar="DIR", help="also write each phrase there as a melody of its own")
    parser.add_argument("--phrases-as", choices=["jsonl", "midi"], help="the format of those files (default: jsonl)")
    parser.add_argument("--all-tracks", action="store_true", help="put the accompaniment into MIDI clips too")
    parser.add_argument("--clip", choices=["phrases", "sections"], help="what each file holds (default: phrases)")
    add_force(parser)
    add_phrasing(parser)
    add_inputs(parser)

    def run(options: Options, console: Console) -> None:
        results = breathmark.segment.stream(**options, letters=console.shape == "csv")
        # A clip gets its name only here, where it is written.
        console.show(iter(results) if "phrases_to" in options else results, CSV_COLUMNS)

    return run


def notes(parser: ArgumentParser) -> Runner:
    """Show each melody as it is read, with the file's own phrase marks.

    A note is shown as name:length in quarter notes, and } closes a phrase.
    """
    from breathmark.commands.notes import CSV_COLUMNS, csv_rows

    parser.epilog = "breathmark notes hymn.musicxml --part alto"
    add_output_forms(parser, "a melody a line", "a note a row")
    add_inputs(parser)
    return lambda options, console: console.show(
        breathmark.notes.stream(**options), CSV_COLUMNS, record=to_record, rows=csv_rows
    )


def annotate(parser: ArgumentParser) -> Runner:
    """Write copies of score files with their phrases marked.

    A copy differs from its original only by the marks and a note of where they came from.
    To resume an interrupted run, give the same command again. With --corrections, PATH may be left out.
    """
    parser.epilog = "breathmark annotate songs/ -o phrased/"
    parser.add_argument("-o", "--output", required=True, metavar="DIR", help="the folder for the copies")
    parser.add_argument("--replace", action="store_true", help="also mark melodies that have phrases already")
    parser.add_argument(
        "--with",
        dest="with_labels",
        action="append",
        metavar="LABELS",
        help="also write any of cadences,keys,letters,sections,form as text; add no-breaths to write only those",
    )
    add_force(parser)
    add_phrasing(parser)
    add_inputs(parser, "*")

    def run(options: Options, console: Console) -> None:
        for annotation in breathmark.annotate.stream(**options):  # type: ignore[attr-defined]
            console.blocks([annotation])

    return run


def form(parser: ArgumentParser) -> Runner:
    """Outline the form of each piece, letter its phrases (A B A' C), and name the imitations among them.

    A melody's own phrases are used if it has any, and the model's otherwise. A prime marks a changed version.
    """
    from breathmark.commands.form import Method
    from breathmark.patterns.form.census import Census
    from breathmark.patterns.form.result import CSV_COLUMNS

    parser.epilog = "breathmark form reels.abc"
    add_output_forms(parser, "a melody a line", "a phrase a row")
    parser.add_argument("--count", action="store_true", help="print only how often each form occurs")
    parser.add_argument("--method", choices=get_args(Method), help="apriori groups phrases by their sets of notes")
    parser.add_argument("--support", type=int, metavar="N", help="phrases that make a set frequent (default: 2)")
    parser.add_argument("--event-log", metavar="FILE", help="also write a .csv or .xes log for process mining")
    add_force(parser)
    add_phrasing(parser, keep_marks=False)
    add_inputs(parser)

    def run(options: Options, console: Console) -> None:
        census, played = Census(), attrgetter("played.letters")

        def counting(results: Iterable[tuple[str, tuple[str, ...]]]) -> Iterator[str]:
            for text, letters in results:
                census.add(letters)
                yield text
            if census.total > 1:
                yield census.describe(_FORMS_SHOWN)

        if options.pop("count", False):
            census = Census(breathmark.form.stream(outline=False, **options).map(played))
            if census.total:
                console.show(census.to_records() if console.shape == "json" else [census], Census.COLUMNS, record=dict)
        elif console.shape == "text":
            console.show(breathmark.form.stream(**options).through(played, counting))
        else:
            console.show(breathmark.form.stream(**options), CSV_COLUMNS)

    return run


def cadences(parser: ArgumentParser) -> Runner:
    """Find the cadences and keys of each score, from all its parts.

    The number after a cadence is the probability that an analyst would mark one there.
    """
    from breathmark.harmony.result import CSV_COLUMNS, EXPLAINED_COLUMNS

    parser.epilog = "breathmark cadences sonata.mscz --explain"
    add_output_forms(parser, "a piece a line", "a cadence a row")
    parser.add_argument("--explain", action="store_true", help="give the chords, bass and top voice of each cadence")
    parser.add_argument("--tempo", type=float, metavar="BPM", help="for corrections that are timed in seconds")
    add_inputs(parser)
    return lambda options, console: console.show(
        breathmark.cadences.stream(**options), EXPLAINED_COLUMNS if options.get("explain") else CSV_COLUMNS
    )


def labels(parser: ArgumentParser) -> Runner:
    """Give each piece's phrases, breaths, letters, form, cadences and keys on one timeline.

    With --as and -o, write a file for each piece in another tool's format. --corrections reads those back.
    """
    from breathmark.commands.labels import CSV_COLUMNS
    from breathmark.exchange import ENDINGS

    parser.epilog = "breathmark labels sonatas/ --as jams -o labels/"
    add_output_forms(parser, "a piece a line", "a label a row")
    parser.add_argument(
        "--as", dest="as_format", type=str.lower, choices=ENDINGS, help="JAMS, Dezrann, DCML or Audacity"
    )
    parser.add_argument("-o", "--output", metavar="DIR", help="the folder for those files")
    parser.add_argument("--replace", action="store_true", help="give the model's phrases in place of a melody's own")
    add_force(parser)
    add_phrasing(parser)
    add_inputs(parser)
    return lambda options, console: console.show(breathmark.labels.stream(**options), CSV_COLUMNS)


def motifs(parser: ArgumentParser) -> Runner:
    """Find the recurring motifs of each piece, in all of its voices. In a fugue the first is the subject.

    With --across, group like phrases from different melodies instead.
    """
    parser.epilog = "breathmark motifs fugue.krn --top 2"
    add_output_forms(parser, "a piece or a cluster a line")
    parser.add_argument("--subject", metavar="NOTES", help="the subject, as a file or as notes in ABC")
    parser.add_argument("--top", type=int, metavar="N", help="motifs a piece (default: 10), or clusters (default: all)")
    parser.add_argument("--across", action="store_true", help="group like phrases from different melodies")
    parser.add_argument("--event-log", metavar="FILE", help="with --across, also write a .csv or .xes log of them")
    add_force(parser)
    add_phrasing(parser, keep_marks=False)
    add_inputs(parser)
    return lambda options, console: console.show(breathmark.motifs.stream(**options))


def search(parser: ArgumentParser) -> Runner:
    """Rank a collection's melodies by their likeness to a phrase or tune, in any key and note value.

    QUERY is a file, or notes typed in ABC: CDEF are eighth notes from middle C, cdef an octave higher,
    ^F is sharp, _B is flat, G2 is twice as long, G/ half as long, and z is a rest.
    """
    from breathmark.searching.ranking import Scope

    parser.epilog = "breathmark search 'CC GG AA G2' songs/ --index songs.index"
    parser.add_argument("query", type=operand, metavar="QUERY", help="a score file, or notes in ABC")
    add_output_forms(parser, "a query melody a line")
    parser.add_argument("--top", type=int, metavar="N", help="how many matches to give (default: 10)")
    parser.add_argument("--index", metavar="FILE", help="keep an index here; PATH may be left out once it exists")
    parser.add_argument("--phrase", type=int, metavar="N", help="seek only this phrase of the query, from 1")
    parser.add_argument("--scope", choices=get_args(Scope), help="seek the query inside melodies, or as a whole tune")
    parser.add_argument("--ignore-rhythm", action="store_true", help="compare the pitches alone")
    parser.add_argument("--query-part", metavar="PART", help="the query's part, where it is not the one of --part")
    add_force(parser)
    add_phrasing(parser, keep_marks=False)
    add_inputs(parser, "*")
    return lambda options, console: console.show(breathmark.search.stream(**options))


def families(parser: ArgumentParser) -> Runner:
    """Group the melodies that are versions of one tune, and say in which bars they differ.

    Key, note values, written-out repeats and the order of parts do not matter.
    """
    from breathmark.patterns.families.result import CSV_COLUMNS, described

    parser.epilog = "breathmark families reels.abc"
    add_output_forms(parser, "a melody a line", "a melody a row")
    add_inputs(parser, corrections=False)

    def run(options: Options, console: Console) -> None:
        found = breathmark.families.stream(**options)
        console.show(described(list(found)) if console.shape == "text" else found, CSV_COLUMNS)

    return run


def open(parser: ArgumentParser) -> Runner:
    """See, hear and correct scores in the browser, and save them with their marks.

    The page is served to this computer alone. Drop scores into it, or name files and folders here.
    """
    parser.epilog = "breathmark open hymns/"
    parser.add_argument("--port", type=int, metavar="N", help="to listen on (default: any that is free)")
    parser.add_argument("--no-browser", dest="browser", action="store_false", help="only print the address")
    parser.add_argument("--corrections", metavar="FILE", help="where to keep them (default: in your folder for data)")
    add_phrasing(parser, several_models=True)
    add_inputs(parser, "*", corrections=False)
    return lambda options, _: breathmark.open(**options)


def report(parser: ArgumentParser) -> Runner:
    """Write an offline page to see, hear and correct phrases, or a figure for a paper."""
    parser.epilog = "breathmark report songs/ -o report.html"
    parser.add_argument("-o", "--output", required=True, metavar="FILE", help="an .html page, or an .svg figure")
    add_force(parser)
    add_phrasing(parser, several_models=True)
    add_inputs(parser)

    def run(options: Options, console: Console) -> None:
        written = breathmark.report(**options)
        if written.melodies:
            console.remark(str(written))

    return run


def features(parser: ArgumentParser) -> Runner:
    """Export the note features of van Kranenburg (2020), a row for each note.

    Without -o, the table is printed as CSV. --list shows the features and subsets.
    """
    from breathmark.descriptors.table import FEATURES, SUBSETS, choose_features
    from breathmark.descriptors.table_files import TABLE_FORMATS

    parser.epilog = "breathmark features songs/ --features el-nolyr -o features.parquet"
    parser.add_argument("-o", "--output", metavar="FILE", help="a .csv, .parquet or .arff file to write")
    parser.add_argument("--to", type=str.lower, choices=TABLE_FORMATS, help="where the output's name does not tell")
    parser.add_argument(
        "--features", dest="names", metavar="NAMES", help="subsets or features, with commas between (default: all)"
    )
    parser.add_argument("--list", action="store_true", help="describe the features, and export nothing")
    parser.add_argument("--paper-rows", action="store_true", help="leave out each melody's first two notes and last")
    parser.add_argument("--language", help="of the lyrics: nl, en or de (default: a guess for each melody)")
    parser.add_argument("--idyom", metavar="FILE", help="an idyom model of your own, for information content")
    parser.add_argument("--trust-model-phrases", action="store_true", help="accept phrases that a model marked")
    add_force(parser)
    add_inputs(parser, "*")

    def run(options: Options, console: Console) -> None:
        if options.get("list"):
            chosen = (FEATURES[name] for name in choose_features(options.get("names", list(FEATURES))))
            rows = [(f.name, f.group, " ".join(f.values or ["number"]), f.wording) for f in chosen]
            subsets = ", ".join(f"{name} ({len(members)})" for name, members in SUBSETS.items())
            console.blocks([table([("feature", "group", "values", "meaning"), *rows]), f"Subsets: {subsets}"])
        elif not options["inputs"]:
            raise BreathmarkError("give the files or folders to read, or --list")
        else:
            options.setdefault("output", sys.stdout.buffer)
            breathmark.features(**options)

    return run


def rules(parser: ArgumentParser) -> Runner:
    """Print a rule set in the paper's form and in plain English, with each rule's coverage.

    The first PATH is the rule set (default: the shipped one, ripper). Any more are labelled melodies on which
    to count the coverage afresh. What is printed is itself a rule set: save it, edit it, and give it to --model.
    """
    parser.epilog = "breathmark rules > mine.rules; breathmark rules mine.rules songs/"
    add_output_forms(parser, "a rule a line")
    parser.add_argument("--model", help="the rule set, so that every PATH holds melodies")
    group = add_labelling(parser)
    group.add_argument("--split", help="count only on this split, such as test")
    group.add_argument("--language", help="of the lyrics (default: guessed for each melody)")
    add_inputs(parser, "*")

    def run(options: Options, console: Console) -> None:
        if "model" not in options and options["inputs"]:
            options["model"], *options["inputs"] = options["inputs"]
        options.pop("seed", None)  # nothing here is random
        found = breathmark.rules(**options)
        if console.shape == "json":
            console.show(found)
        else:
            console.data([f"{found}\n"])

    return run


def train(parser: ArgumentParser) -> Runner:
    """Fit a model to labelled melodies, or adapt the default model to your own idea of a phrase.

    With --splits, it learns from the train split and is calibrated and scored on dev.
    If training of the default model is interrupted, the same command resumes it.
    """
    from breathmark.models import MODELS

    parser.epilog = "breathmark train --from default corrected/ -o mine.npz"
    parser.add_argument("-o", "--output", required=True, metavar="FILE", help="where to write the model")
    parser.add_argument("--model", choices=MODELS, metavar="NAME", help=", ".join(MODELS))
    parser.add_argument("--from", dest="start_from", metavar="MODEL", help="adapt this model: default, or a file")
    parser.add_argument(
        "--card", metavar="FILE", help="text to store in the model: what it learned from, and its terms"
    )
    add_force(parser)
    add_settings(parser)
    group = add_labelling(parser)
    group.add_argument("--sample", type=int, metavar="N", help="learn from so many melodies, evenly over the styles")
    add_inputs(parser)

    def run(options: Options, console: Console) -> None:
        options["progress"] = True  # a log file should show it too
        console.show([breathmark.train(**options)])

    return run


def evaluate(parser: ArgumentParser) -> Runner:
    """Score models on labelled melodies: precision, recall and F1 by style.

    Only the exact note counts, and each melody's last note is left out. Models never see the labels.
    To score against files of other tools, give those as --corrections, --cadences or --form.
    """
    from breathmark.models.conditions import CONDITIONS

    parser.epilog = "breathmark evaluate essen/ --splits splits.csv --split test --model default --model grouper"
    add_output_forms(parser, "a score a line", "a score a row")
    group = add_labelling(parser)
    group.add_argument("--split", help="score only this split, such as test")
    group.add_argument("--tolerance", type=float, metavar="SECONDS", help="by which a boundary may be off")
    group.add_argument("--hide", metavar="A,B", help=f"evidence to take away: {', '.join(CONDITIONS)}")
    group.add_argument("--folds", type=int, metavar="N", help="train and score by grouped cross-validation")
    group.add_argument("--train-on", action="append", metavar="PATH", help="train on these files first")
    group.add_argument("--cadences", metavar="LABELS", help="score cadences and keys against these labels instead")
    group.add_argument("--form", metavar="LABELS", help="score the outlines of form against these labels instead")
    add_phrasing(parser, several_models=True, keep_marks=False)
    add_inputs(parser)

    def run(options: Options, console: Console) -> None:
        evaluation = breathmark.evaluate(**options)
        if console.shape == "text":
            console.show([evaluation])
        else:
            records = evaluation.to_records()
            console.show(records, list(records[0]), record=dict, rows=lambda record: [record.values()])

    return run


def reproduce(parser: ArgumentParser) -> Runner:
    """Reproduce Tables 1 to 4 of van Kranenburg (2020) and the F1 of Henel et al. (2023).

    Our figures stand beside the papers', under their protocol and under ours. On one core, the four tables take about
    a quarter of an hour, and the network's 30 epochs about 50 minutes. A stopped run goes on where it was.
    """
    from breathmark.reproduction.results import TABLES

    parser.epilog = "breathmark reproduce corpora/ --tables 1,3"
    parser.add_argument(
        "corpora", type=operand, metavar="CORPORA", help="the folder of the unpacked corpora, with splits.csv"
    )
    add_output_forms(parser, "a row of a table a line")
    parser.add_argument("--tables", metavar="A,B", help=f"some of: {', '.join(TABLES)} (default: all)")
    parser.add_argument("--cache", metavar="DIR", help="for finished cells (default: ~/.cache/breathmark/reproduce)")
    add_settings(parser)
    add_seed(parser)
    parser.add_argument("-j", "--jobs", type=int, metavar="N", help="cores to use (default: all)")

    def run(options: Options, console: Console) -> None:
        reproduction = breathmark.reproduce(**options)
        console.show(reproduction.rows if console.shape == "json" else [reproduction])

    return run


def rebuild(parser: ArgumentParser) -> Runner:
    """Make the shipped models again from the corpora, and print how accurate they are.

    A stopped run goes on where it was. To start afresh, name a new folder.
    """
    parser.epilog = "breathmark rebuild corpora/ -o models/ --model cadences"
    parser.add_argument("corpora", type=operand, metavar="CORPORA", help="the folder of the unpacked corpora")
    parser.add_argument("-o", "--output", required=True, metavar="DIR", help="the folder for the models")
    parser.add_argument(
        "--model", dest="models", action="append", metavar="NAME", help="make only this; may be repeated"
    )
    parser.add_argument("--split", metavar="NAME", help="score them on dev or test (default: test)")
    add_seed(parser)
    parser.add_argument("-j", "--jobs", type=int, metavar="N", help="cores to use (default: all)")

    def run(options: Options, console: Console) -> None:
        options["progress"] = True  # a log file should show it too
        console.show([breathmark.rebuild(**options)])

    return run
