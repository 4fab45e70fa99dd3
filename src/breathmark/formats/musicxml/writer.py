"""Phrases into MusicXML, as a breath mark on the last head of each."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from breathmark.formats.musicxml.reader import read_piece
from breathmark.formats.source import ReadOptions
from breathmark.formats.xmledit import XmlEditor
from breathmark.formats.xmltree import Element
from breathmark.lines import melodies_of
from breathmark.music.melody import Melody
from breathmark.music.provenance import noted_part, write_note

_ARTICULATIONS = ("<articulations>", "\t<breath-mark/>", "</articulations>")
_NOTATIONS = ("<notations>", *(f"\t{line}" for line in _ARTICULATIONS), "</notations>")
_AFTER_NOTATIONS = ("lyric", "play", "listen")


def _own_heads(melodies: Iterable[Melody]) -> set[int]:
    """Which notes of the file carry a phrase's end that is not one of the user's breath marks."""
    return {
        melody.place[end][-1]
        for melody in melodies
        for end in set(melody.phrase_ends or ()) - set(melody.breaths)
        if melody.place
    }


def _add_breath(editor: XmlEditor, note: Element) -> None:
    # Some programs look only at a note's first <notations>, and at the first <articulations> in it.
    notations = next((n for n in note.iterfind("notations") if len(n) and n.get("print-object") != "no"), None)
    if notations is not None:
        articulations = notations.find("articulations")
        if articulations is not None and len(articulations):
            editor.append(articulations, ["<breath-mark/>"])
        else:
            editor.append(notations, _ARTICULATIONS)
    elif (later := next(note.iterchildren(*_AFTER_NOTATIONS), None)) is not None:
        editor.insert_before(later, _NOTATIONS)
    else:
        editor.append(note, _NOTATIONS)


def _remove_breath(editor: XmlEditor, note: Element) -> None:
    """Take the mark away, with the elements that were there only to hold it."""
    for mark in note.findall("notations/articulations/breath-mark")[-1:]:
        editor.remove(next(e for e in (mark, *mark.iterancestors()) if e.getparent() is note or _has_siblings(e)))


def _has_siblings(element: Element) -> bool:
    return element.getprevious() is not None or element.getnext() is not None


def with_breaths(data: bytes, root: Element, melodies: Sequence[Melody], options: ReadOptions) -> bytes:
    piece = read_piece(root)
    noted = set(map(noted_part, piece.comments))
    # The file itself says which breath marks are the user's: --labels may have hidden them from the melodies.
    before = {melody.part_number: melody for melody in melodies_of(piece, "all")}
    marked = {m.part_number: replace(m, breaths=before[m.part_number].breaths) for m in melodies if m.phrase_ends}
    old = {number: melody for number, melody in before.items() if number in noted}
    old_heads, new_heads = _own_heads(old.values()), _own_heads((old | marked).values())

    editor = XmlEditor(data, root, options.encoding)
    notes = list(root.iter("note"))
    for number in old_heads - new_heads:
        _remove_breath(editor, notes[number - 1])
    for number in new_heads - old_heads:
        _add_breath(editor, notes[number - 1])
    editor.set_notes(root, {number: write_note(melody, as_breaths=True) for number, melody in marked.items()})
    return editor.result()
