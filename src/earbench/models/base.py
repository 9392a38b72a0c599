"""The `model` section of an experiment file."""

from collections.abc import Mapping, Sequence, Set

from earbench.core.settings import Kind


class Model(Kind):
    """A model's settings.

    Each kind has a module of its own name in three higher layers: `analysis` fits it, `simulation`
    has a listener who behaves like it, and `report` describes the fit.
    """

    def check(
        self, factors: Mapping[str, Sequence[str | float]], unit: str, paradigm_kinds: Set[str]
    ) -> None:
        """Raise SettingError if the model does not suit the design. `unit` is the unit of Δ."""
