"""The file: a zip of JSON, NumPy arrays and Parquet, none of which can hold code.

docs/saving.md describes it. Any change to its layout, or to the meaning of a model's arrays,
needs a new `FORMAT`.
"""

import io
import json
import os
from importlib.metadata import version
from pathlib import Path
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import numpy as np

from mixcore import limits
from mixcore.errors import DataError, LimitError
from mixcore.models.base import Arrays
from mixcore.sampling.fit import ChainState, Fit, require_fit
from mixcore.storage import columns, consistency, specification
from mixcore.storage.atomic import replacing

FORMAT = 1
SUFFIX = ".mixcore"

_MANIFEST = "fit.json"
_KIND = "mixcore fit"
_COUNTS = ("seed", "warmup", "thin", "sweeps")
_MANIFEST_MEGABYTES = 10
_ZIP_SIGNATURE = b"PK\x03\x04"
_FIRST_NAME_OFFSET = 30


def save(fit: Fit, path: str | os.PathLike[str]) -> None:
    """Write a fit to a file, whole or not at all, replacing any file of that name.

    The file holds the data: every row of the columns that the model uses, and the index.
    """
    with replacing(path) as file:
        _write(fit, file)


def load(path: str | os.PathLike[str]) -> Fit:
    """Read a saved fit. It predicts and extends exactly as the original does."""
    try:
        with Path(path).expanduser().open("rb") as file:
            return _read(file, f"'{path}'")
    except OSError as error:
        raise DataError(f"Cannot open '{path}': {error.strerror}. Check the path.") from None


def to_bytes(fit: Fit) -> bytes:
    """What `save` would write."""
    file = io.BytesIO()
    _write(fit, file)
    return file.getvalue()


def from_bytes(content: bytes) -> Fit:
    """`load`, from a file's content."""
    return _read(io.BytesIO(content), "The file")


def _write(fit: Fit, file: IO[bytes]) -> None:
    kinds, tables = columns.pack(require_fit(fit).model)
    folders = {"draws": fit.draws, "learned": getattr(fit.model, "learned", {})}
    folders |= {f"states/{chain}": state.arrays for chain, state in enumerate(fit.states)}
    manifest = {
        "kind": _KIND,
        "format": FORMAT,
        "mixcore": version("mixcore"),
        "model": specification.encode(fit.model),
        "columns": kinds,
        **{name: getattr(fit, name) for name in _COUNTS},
        "generators": [state.generator for state in fit.states],
        # Arrays are filed by number, since their names may hold a user's group labels.
        "arrays": {folder: list(arrays) for folder, arrays in folders.items()},
    }
    with ZipFile(file, "w") as archive:
        # A bare ZipInfo has a fixed date, so one fit always gives the same bytes.
        archive.writestr(ZipInfo(_MANIFEST), json.dumps(manifest, indent=1), ZIP_DEFLATED)
        for name, content in tables.items():
            archive.writestr(ZipInfo(name), content)
        for folder, arrays in folders.items():
            for number, values in enumerate(arrays.values()):
                with archive.open(f"{folder}/{number}.npy", "w", force_zip64=True) as member:
                    np.lib.format.write_array(member, values, allow_pickle=False)


def _read(file: IO[bytes], name: str) -> Fit:
    opening = file.read(_FIRST_NAME_OFFSET + len(_MANIFEST))
    try:
        archive = ZipFile(file)
    except Exception:  # A zip's index is at its end, so only its opening tells whose it was.
        if opening.startswith(_ZIP_SIGNATURE) and opening.endswith(_MANIFEST.encode()):
            raise DataError(f"{name} is cut short or damaged. Save or copy it again.") from None
        raise _foreign(name) from None
    with archive:
        try:
            fit = _assemble(archive, _manifest(archive, name))
            consistency.check(fit)
        except (LimitError, _Unsuitable):
            raise
        except Exception as error:  # Each reader fails on a damaged part in ways of its own.
            known = isinstance(error, consistency.Inconsistent)
            fault = str(error) if known else "a part of it is missing or cannot be read"
            raise DataError(f"{name} is damaged: {fault}. Save or copy it again.") from error
    return fit


class _Unsuitable(DataError):
    """A file may be sound, but is not one that this release reads."""


def _foreign(name: str) -> DataError:
    return _Unsuitable(
        f"{name} is not a saved mixcore fit. Choose a {SUFFIX} file, as written by mixcore.save, "
        "by --save or by the dashboard."
    )


def _manifest(archive: ZipFile, name: str) -> dict[str, Any]:
    if _MANIFEST not in archive.namelist():
        raise _foreign(name)
    remedy = "mixcore writes no such file; check where it came from."
    unpacked = sum(member.file_size for member in archive.infolist()) / 1e6
    limits.refuse_past(limits.SAVED_MEGABYTES, unpacked, "unpacked megabytes", remedy)
    settings = archive.getinfo(_MANIFEST).file_size / 1e6
    limits.refuse_past(_MANIFEST_MEGABYTES, settings, "megabytes of settings", remedy)
    manifest = json.loads(archive.read(_MANIFEST))
    if not isinstance(manifest, dict) or manifest.get("kind") != _KIND:
        raise _foreign(name)
    if manifest["format"] > FORMAT:
        raise _Unsuitable(
            f"{name} was saved by a newer mixcore, in format {manifest['format']:d}; this one "
            f"({version('mixcore')}) reads up to format {FORMAT}. Upgrade mixcore."
        )
    return manifest


def _assemble(archive: ZipFile, manifest: dict[str, Any]) -> Fit:
    def arrays(folder: str) -> Arrays:
        found = {}
        for number, name in enumerate(manifest["arrays"][folder]):
            with archive.open(f"{folder}/{number}.npy") as member:
                found[name] = np.lib.format.read_array(member, allow_pickle=False)
                member.read()  # The checksum is tested only at the end.
        return found

    bulky: dict[str, Any] = {"data": columns.unpack(manifest["columns"], archive.read)}
    if learned := arrays("learned"):
        bulky["learned"] = learned
    states = tuple(
        ChainState(arrays(f"states/{chain}"), generator)
        for chain, generator in enumerate(manifest["generators"])
    )
    model = specification.decode(manifest["model"], **bulky)
    return Fit(model, arrays("draws"), states, **{name: manifest[name] for name in _COUNTS})
