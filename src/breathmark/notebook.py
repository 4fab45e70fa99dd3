"""Results that Jupyter shows as music, though they know nothing of drawing."""

from collections.abc import Callable, Sequence
from typing import ClassVar


class Illustrated:
    draw: ClassVar[Callable[[Sequence[object]], str | None]]  # the package sets this when it is imported

    def _repr_svg_(self) -> str | None:
        return Illustrated.draw(self if isinstance(self, list) else [self])
