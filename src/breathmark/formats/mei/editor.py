"""Changes to an MEI file: ids for what is pointed at, additions to measures, and annotate's notes."""

from collections.abc import Mapping
from itertools import count

from lxml import etree

from breathmark.formats.mei.edition import XML_ID, Edition
from breathmark.formats.xmledit import XmlEditor, tag
from breathmark.formats.xmltree import Element, own_comments
from breathmark.music.provenance import renewed, subject_of


class Editor(XmlEditor):
    def __init__(self, data: bytes, root: Element, encoding: str | None) -> None:
        super().__init__(data, root, encoding)
        self.edition = Edition(root)
        self.filled: set[Element] = set()  # the measures that get something
        self.timed: set[Element] = set()  # those of them in which it is placed by time
        self._given: dict[Element, str] = {}
        self._unused = (id for number in count(1) if (id := f"breathmark-{number}") not in self.edition.ids)

    def pointer(self, element: Element | None) -> str | None:
        """An element that has no id is given one. None for one inside a copy, or one whose id another has too."""
        if element is None:
            return None
        if (id := element.get(XML_ID)) is not None:
            return f"#{id}" if self.edition.ids.get(id) is element and id.split() == [id] else None
        if element not in self._given:
            self._given[element] = next(self._unused)
            self.add_attribute(element, "xml:id", self._given[element])
        return f"#{self._given[element]}"

    def add_to_measure(self, measure: Element, name: str, attributes: dict[str, str], text: str | None = None) -> None:
        self.filled.add(measure)
        if attributes.keys() & {"tstamp", "tstamp2"}:
            self.timed.add(measure)
        self.append(measure, [tag(f"{measure.prefix}:{name}" if measure.prefix else name, attributes, text)])

    def set_notes(self, score: Element, notes: Mapping[str, str]) -> None:
        """Put the notes, by subject, after the first child of ``score``, in place of older ones."""
        missing = dict(notes)
        for comment in own_comments(score):
            part = subject_of(comment.text or "")
            if part is not None and part in notes:
                self.set_text(comment, renewed(comment.text or "", missing.pop(part, "")))
        # Verovio cannot open a <score> that starts with a comment.
        self.insert_after(next(score.iterchildren(etree.Element)), [f"<!-- {note} -->" for note in missing.values()])
