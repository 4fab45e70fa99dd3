"""One pass over a MusicXML tree that picks out what bears on the music.

Touching an element from Python is most of the cost of reading, so lxml passes over all the others.
"""

from typing import Any

from breathmark.formats.xmltree import Element, fault

SIGNS = "signs"
# The text of each of an item's `_VALUES`, and under `SIGNS` a list of its other elements.
Fields = dict[str, Any]
Item = tuple[str, Element, Fields, int]  # its tag, itself, what it holds, and how many notes there are up to it

_KINDS_OF_NOTE = ("chord", "rest", "grace", "cue", "notehead", "actual-notes")
_VALUES = frozenset(("step", "alter", "octave", "duration", "voice", "staff", *_KINDS_OF_NOTE))
_SIGNS = frozenset(("lyric", "slur", "tie", "tied", "fermata", "breath-mark", "caesura", "trill-mark"))
_ITEMS = frozenset(("note", "backup", "forward", "attributes", "barline"))
_DIRECTIONS = frozenset(("words", "symbol", "segno", "coda", "sound", "rehearsal"))
_HOLDERS = frozenset(("measure", "part"))
_OTHER_OWNERS = ("direction", "harmony", "figured-bass")  # of a <staff>, <voice> or <duration>


def items_by_measure(root: Element) -> dict[Element, list[Item]]:
    """The items of each ``<measure>``; in a timewise score, of each ``<part>`` of one."""
    measures: dict[Element, list[Item]] = {}
    items: list[Item] = []
    fields: Fields = {}
    holder, notes = None, 0
    for element in root.iter(*_VALUES, *_SIGNS, *_ITEMS, *_DIRECTIONS, *_HOLDERS, *_OTHER_OWNERS):
        tag = element.tag
        if tag in _VALUES:
            fields[tag] = element.text
        elif tag == "note" and element.getparent() is holder:
            notes += 1
            items.append(("note", element, fields := {}, notes))
        elif tag in _SIGNS:
            fields.setdefault(SIGNS, []).append(element)
        elif tag in _DIRECTIONS:
            items.append((tag, element, {}, notes))
        elif tag in _HOLDERS:
            holder, items, fields = element, [], {}
            measures[holder] = items
            if (parent := holder.getparent()) is not root and (parent is None or parent.getparent() is not root):
                raise fault(holder, f"<{tag}> is out of place")
        elif element.getparent() is not holder:
            raise fault(element, f"<{tag}> is out of place: it must stand directly in a measure")
        else:
            fields = {}
            if tag in _ITEMS:
                items.append((tag, element, fields, notes))
    return measures
