"""One reading of an MEI document: editorial alternatives decided, and copies filled in."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

from lxml import etree

from breathmark import limits
from breathmark.formats.xmltree import Element, fault, name_of

XML_ID = "{http://www.w3.org/XML/1998/namespace}id"

# Of alternatives, these are taken if present, and else the first.
_PREFERRED = {"app": ("lem",), "rdgGrp": ("lem",), "choice": ("corr", "reg", "expan")}
_EDITORIAL = {*_PREFERRED, "lem", "rdg", "corr", "sic", "reg", "orig", "expan", "abbr", "add", "subst"}
_EDITORIAL |= {"supplied", "unclear", "damage", "restore", "ossia"}
# Comments and deletions; and, to save time, the commonest of what never bears on a melody.
_PASSED_OVER = {"", "del", "artic", "dynam", "hairpin", "pedal", "clef", "harm", "fing", "pgHead"}
_COPIED_ELEMENTS = 2 * limits.NOTES


@dataclass(slots=True)
class Node:
    name: str
    attributes: dict[str, str]
    element: Element
    content: Element  # whose children it has: its own, or those of what it copies
    copied: bool  # inside a copy, so that its element stands for other music too
    depth: int


def attributes_of(element: Element) -> dict[str, str]:
    return dict(element.items())  # type: ignore[arg-type]


class Edition:
    def __init__(self, root: Element) -> None:
        self.root = Node(name_of(root), {}, root, root, False, 0)
        self._copies = 0

    @cached_property
    def ids(self) -> dict[str, Element]:
        return {id: element for element in self.root.element.iter(etree.Element) if (id := element.get(XML_ID))}

    def target(self, reference: str | None) -> Element | None:
        """The element that a pointer such as ``#n1`` names."""
        return self.ids.get(reference.strip().removeprefix("#")) if reference else None

    def count_copies(self, count: int, element: Element) -> None:
        """Copies of copies can make a small file endless."""
        self._copies += count
        if self._copies > _COPIED_ELEMENTS:
            raise fault(element, f"over the limit of {_COPIED_ELEMENTS:,} copied elements")

    def _original(self, element: Element, attributes: dict[str, str]) -> tuple[Element, dict[str, str]]:
        """Follow ``copyof`` and ``sameas`` to the element with the content, gathering attributes on the way."""
        content = link = element
        for _ in range(limits.NESTING):
            copyof = link.get("copyof")
            original = self.target(copyof or link.get("sameas"))
            if original is None and copyof and not len(link) and "pname" not in attributes:
                raise fault(link, f"copyof names {copyof[:40]!r}, which is not in the file")
            if original is None or original is element:
                return content, attributes
            link = original
            attributes = attributes_of(link) | attributes
            # Phrases, breaths and directions in a copied measure are additions, and not its content.
            if all(name_of(child) in ("", "phrase", "breath", "dir") for child in content):
                content = link
        raise fault(element, f"over the limit of {limits.NESTING} copies of a copy")

    def children(self, parent: Node) -> list[Node]:
        """What an element holds, with editorial wrappers replaced by the reading that counts."""
        if parent.depth > limits.NESTING:
            raise fault(parent.element, f"over the limit of {limits.NESTING} levels of nesting, with copies")
        if parent.content is parent.element:
            return self._nodes(parent.element, parent.copied, parent.depth + 1)
        copies = self._nodes(parent.content, True, parent.depth + 1)
        return copies + self._nodes(parent.element, parent.copied, parent.depth + 1)

    def _nodes(self, elements: Element | list[Element], copied: bool, depth: int) -> list[Node]:
        if copied and len(elements):
            self.count_copies(len(elements), elements[0])
        nodes = []
        for element in elements:
            name = _name(element.tag)
            if name in _PASSED_OVER:
                continue
            if name in _EDITORIAL:
                nodes += self._nodes(_reading(element), copied, depth + 1)
                continue
            attributes = attributes_of(element)
            content = element
            if "copyof" in attributes or "sameas" in attributes:
                content, attributes = self._original(element, attributes)
            nodes.append(Node(name, attributes, element, content, copied, depth))
        return nodes


@lru_cache(maxsize=1024)
def _name(tag: object) -> str:
    return tag.rpartition("}")[2] if isinstance(tag, str) else ""


def _reading(wrapper: Element) -> list[Element]:
    """The children of an editorial element that count."""
    kind = name_of(wrapper)
    children = list(wrapper.iterchildren(etree.Element))
    if kind in _PREFERRED:
        return ([child for child in children if name_of(child) in _PREFERRED[kind]] or children)[:1]
    if kind == "restore":
        return [kept for child in children for kept in (child if name_of(child) == "del" else [child])]
    return children
