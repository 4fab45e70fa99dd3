"""The libraries that only some work needs, and how to get them."""

from importlib.util import find_spec

from breathmark.errors import BreathmarkError


def require(extra: str, work: str, *modules: str) -> None:
    """Refuse ``work`` in one line, unless these modules of the extra are installed."""
    if not all(map(find_spec, modules)):
        raise BreathmarkError(f'{work} needs an extra: pip install "breathmark[{extra}]"')
