"""Results that Jupyter shows as music."""


class Illustrated:
    def _repr_svg_(self) -> str | None:
        # Jupyter asks the result itself for its picture, so this is the one import that goes up the layers.
        from breathmark.reporting.figure import notebook_figure

        return notebook_figure(self if isinstance(self, list) else [self])
