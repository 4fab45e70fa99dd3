"""Making room for phrases and labels in music that is written once and then copied with ``copyof``.

A copy may hold nothing of its own, and whatever is put into an original shows in its copies too. So such a copy is
opened: it holds a copy of each of its original's children instead, beside which there is room.
"""

from collections.abc import Iterator

from lxml import etree

from breathmark.formats.labels import holds_label
from breathmark.formats.mei.edition import Edition, Node
from breathmark.formats.mei.editor import Editor
from breathmark.formats.xmledit import tag
from breathmark.formats.xmltree import Element, fault, name_of, text_of

_LINKS = ("copyof", "sameas")
_ABOVE_STAVES = ("mei", "music", "group", "body", "mdiv", "score", "parts", "part", "section", "ending")


def _copies(edition: Edition, parent: Node) -> Iterator[Node]:
    """The copies of measures and of all that holds them."""
    for node in edition.children(parent):
        if node.content is not node.element:
            yield node
        elif node.name in _ABOVE_STAVES:
            yield from _copies(edition, node)


def in_the_way(editor: Editor) -> list[Node]:
    """The copies among the measures that get something, and those of the measures in which it is placed by time."""
    edition, filled = editor.edition, editor.filled
    if not edition.root.element.xpath("boolean(//@copyof | //@sameas)"):
        return []
    originals = {holder for measure in editor.timed for holder in (measure, *measure.iterancestors())}
    return [node for node in _copies(edition, edition.root) if node.element in filled or node.content in originals]


def _holds_in_copies(element: Element) -> bool:
    """A sign that names its notes is for those of the original, and so are phrases and labels."""
    if name_of(element) == "phrase" or (name_of(element) == "dir" and holds_label(text_of(element))):
        return False
    return "startid" not in element.attrib and "plist" not in element.attrib


def open_copy(editor: Editor, copy: Node) -> None:
    """No line is added, so that the places of the heads stay as they are."""
    read = {node.element for node in editor.edition.children(copy)}
    links = []
    for child in copy.content.iterchildren(etree.Element):
        # Of an editor's alternatives, the one that is read.
        for member in filter(_holds_in_copies, [each for each in child.iter() if each in read] or [child]):
            if (target := editor.pointer(member)) is None:
                raise fault(member, "a copied bar cannot be marked, because its xml:id is used twice")
            name = f"{member.prefix}:{name_of(member)}" if member.prefix else name_of(member)
            links.append(tag(name, ({"n": number} if (number := member.get("n")) else {}) | {"copyof": target}))
    editor.insert_at_start(copy.element, "".join(links))
    for name, value in copy.attributes.items():
        if name in _LINKS:
            editor.remove_attribute(copy.element, name)
        elif name not in copy.element.attrib and not name.startswith("{"):
            editor.add_attribute(copy.element, name, value)
