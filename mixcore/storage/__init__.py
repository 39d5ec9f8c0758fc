"""Saving a fit, with the data that it was fitted to, and loading it again."""

from mixcore.storage.archive import SUFFIX, from_bytes, load, save, to_bytes
from mixcore.storage.atomic import replacing

__all__ = ["SUFFIX", "from_bytes", "load", "replacing", "save", "to_bytes"]
