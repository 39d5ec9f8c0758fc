"""The choices that decide which of a fit's numbers are shown."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from mixcore.analysis.curves import CENTILES
from mixcore.analysis.reference import RANGE, places, reference_ranges
from mixcore.sampling.fit import Fit


@dataclass(frozen=True, kw_only=True)
class View:
    """Curves of `probs` run `along` one predictor, with the others `held`, as in `mixcore.grid`.

    The reference ranges have the `limits` given, `at` some values of that predictor or else at
    round ones. `level` is that of every credible interval.
    """

    probs: Sequence[float] = CENTILES
    level: float = 0.9
    along: str | None = None
    held: Mapping[str, Any] = field(default_factory=dict)
    at: Sequence[Any] | None = None
    limits: Sequence[float] = RANGE

    def places(self, fit: Fit) -> pd.DataFrame:
        return places(fit, self.at, along=self.along, held=self.held)

    def ranges(self, fit: Fit) -> pd.DataFrame:
        return reference_ranges(fit, self.places(fit), probs=self.limits, level=self.level)
