"""The errors a user can cause. Each message names the cause and the remedy."""


class MixcoreError(Exception):
    """The base of every error a user can cause."""


class DataError(MixcoreError):
    """A file, table or column cannot be used as it stands."""


class FormulaError(MixcoreError):
    """A formula is malformed, not allowed, or does not suit the table."""


class SettingError(MixcoreError):
    """An option or prior has a value that makes no sense."""


class LimitError(MixcoreError):
    """The job is past a stated limit of size."""


class ConvergenceWarning(UserWarning):
    """An open-ended run spent its sweeps before its curves converged."""
