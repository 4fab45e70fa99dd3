"""The settings with which the attention network is trained."""

from dataclasses import dataclass

from breathmark.errors import BreathmarkError

_WIDEST = 2048


@dataclass(frozen=True)
class Recipe:
    """The defaults are those of the published run, but for the cleaning, which is off."""

    epochs: int = 30
    embedding: int = 42
    hidden: int = 256
    batch: int = 100
    learning_rate: float = 0.001
    aided: bool = False  # the same network, taught faster: see `breathmark.training.attention.aided_weights`
    clean: bool = False
    k: float = 2.0
    p: float = 3.5

    def __post_init__(self) -> None:
        if min(self.epochs, self.batch) < 1 or not 0 < self.learning_rate < 1:
            raise BreathmarkError("epochs and batch must be 1 or more, and learning_rate between 0 and 1")
        if not (1 <= self.embedding <= _WIDEST and 1 <= self.hidden <= _WIDEST):
            raise BreathmarkError(f"embedding and hidden must be from 1 to {_WIDEST:,}")
        if not (0 <= self.k <= 100 and 0 <= self.p <= 100):
            raise BreathmarkError("k and p are percentages, from 0 to 100")
