"""Limits of size, past which a job is refused at once."""

from mixcore.errors import LimitError

FILE_MEGABYTES = 500
UNPACKED_MEGABYTES = 2_000
ROWS = 5_000_000
COLUMNS = 2_000
PREDICTORS = 12
SMOOTHER_COMPONENTS = 200
REGRESSION_COMPONENTS = 6
FACTOR_LEVELS = 200
FORMULA_LENGTH = 10_000
FORMULA_COLUMNS = 300
DESIGN_MEGABYTES = 2_000
STEPWISE_COLUMNS = 60
GROUPS = 24
CHAINS = 64
DRAWS = 1_000_000
SWEEPS = 100_000_000
DRAW_MEGABYTES = 2_000
SAVED_MEGABYTES = 4_000
RESULT_ROWS = 50_000_000
PRIOR_DRAWS = 20_000
RECORDED_SWEEPS = 1_000
SWEEP_SETTINGS = 100


def refuse_past(limit: float, size: float, what: str, remedy: str) -> None:
    """Raise if `size` exceeds `limit`; `what` is the plural noun that both count."""
    if size > limit:
        raise LimitError(f"{size:,.0f} {what} is past the limit of {limit:,.0f}. {remedy}")
