"""JAMS (Humphrey et al. 2014): an annotation for each kind, part, depth and verse, in seconds.

An observation has no place for its author. So each annotation's sandbox lists those that we wrote, with theirs.
"""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from breathmark.exchange.frame import Fields, Frame, check, qualifiers
from breathmark.music.labels import Label, cadence_in
from breathmark.music.pitch import MAJOR_MODES
from breathmark.music.score import QUARTER
from breathmark.version import VERSION

_NAMESPACES = {"key": "key_mode", "cadence": "tag_open", "breath": "tag_open"}
_GROUPED_BY = "kind", "part", "depth", "verse"


def _value(label: Label) -> str:
    if label.kind != "key":
        return label.text or label.kind
    tonic, mode = label.text.split()
    return f"{tonic}:{mode}"


def _check(observation: Fields) -> str:
    return check(str(observation["value"]), observation["duration"])


def _annotation(labels: Sequence[Label], frame: Frame) -> dict[str, Any]:
    data = [
        {"time": start, "duration": round(end - start, 6), "value": _value(label), "confidence": label.confidence}
        for label, (start, end) in zip(labels, map(frame.seconds, labels))
    ]
    written = [{"time": own["time"], "check": _check(own), **qualifiers(label)} for own, label in zip(data, labels)]
    group = {name: value for name in _GROUPED_BY if (value := getattr(labels[0], name)) is not None}
    whole = labels[0].kind == "form" and not labels[0].depth
    return {
        "namespace": "tag_open" if whole else _NAMESPACES.get(labels[0].kind, "segment_open"),
        "annotation_metadata": {"annotation_tools": f"breathmark {VERSION}", "data_source": labels[0].kind},
        "data": data,
        "sandbox": group | {"written": written},
    }


def write(labels: Sequence[Label], frame: Frame) -> str:
    """The phrases come first, for tools that take the first segmentation."""
    groups = defaultdict(list)
    for label in sorted(labels, key=lambda label: label.kind != "phrase"):
        groups[tuple(getattr(label, name) for name in _GROUPED_BY)].append(label)
    duration = max([float(frame.clock.seconds(frame.end / QUARTER))] + [frame.seconds(each)[1] for each in labels])
    about = {
        "title": frame.score.title or "",
        "duration": duration,
        "identifiers": {"id": frame.score.id},
        "jams_version": "0.3.5",
    }
    annotations = [_annotation(own, frame) for own in groups.values()]
    return json.dumps(
        {"file_metadata": about, "annotations": annotations, "sandbox": {"breathmark_tempo": frame.tempo}},
        indent=1,
        ensure_ascii=False,
    )


def _kind(annotation: dict[str, Any]) -> str | None:
    """Of an annotation from elsewhere."""
    namespace, values = annotation["namespace"], [str(each["value"]) for each in annotation["data"]]
    if namespace == "key_mode":
        return "key"
    if values and all(map(cadence_in, values)):
        return "cadence"
    return "phrase" if namespace.startswith("segment_") else None


def read(text: str, frame: Frame) -> Iterator[Fields]:
    """Of several annotations of one kind from elsewhere, the first is taken."""
    taken, whole = set(), json.loads(text)
    frame.timed_at((whole.get("sandbox") or {}).get("breathmark_tempo"))
    for annotation in whole["annotations"]:
        sandbox = annotation.get("sandbox") or {}
        group = {name: sandbox.get(name) for name in _GROUPED_BY} | {"kind": sandbox.get("kind") or _kind(annotation)}
        if not group["kind"] or (name := tuple(group.values())) in taken:
            continue
        taken.add(name)
        written = {(own["time"], own["check"]): own for own in sandbox.get("written", ())}
        for each in annotation["data"]:
            start, length, value = each["time"], each["duration"], str(each["value"])
            if group["kind"] == "key":
                tonic, _, mode = value.partition(":")
                value = f"{tonic} {'major' if mode in ('', *MAJOR_MODES) else 'minor'}"
            if value != "N major":
                times = {"onset": frame.at_seconds(start), "end": frame.at_seconds(start + length)}
                yield written.get((start, _check(each)), {}) | group | times | {"text": value}
