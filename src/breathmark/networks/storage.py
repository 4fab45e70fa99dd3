"""Model files: a NumPy ``.npz`` archive of plain arrays and a JSON header. Opening one never runs code."""

import io
import json
import zipfile
import zlib
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from breathmark import limits
from breathmark.errors import BreathmarkError
from breathmark.networks.recurrence import Array

FORMAT = 2  # the newest that can be read; 2 is for the default model, which names its features
_HEADER = "header.json"


class Stored(NamedTuple):
    kind: str  # the name of the model whose module opens it
    header: dict[str, Any]
    arrays: dict[str, Array]

    def check_finite(self) -> None:
        if not all(np.isfinite(array).all() for array in self.arrays.values()):
            raise ValueError("the weights are not finite")


def pack(kind: str, header: Mapping[str, Any], arrays: Mapping[str, Array]) -> bytes:
    """The same contents always give the same bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        text = json.dumps({"format": 1, **header, "kind": kind}, indent=1)
        archive.writestr(zipfile.ZipInfo(_HEADER), text, zipfile.ZIP_DEFLATED)
        for name, array in arrays.items():
            member = io.BytesIO()
            np.save(member, array, allow_pickle=False)
            archive.writestr(zipfile.ZipInfo(f"{name}.npy"), member.getvalue(), zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def unpack(data: bytes) -> Stored:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            limits.check(sum(item.file_size for item in archive.infolist()), limits.MODEL_BYTES, "bytes unpacked")
            header = json.loads(archive.read(_HEADER))
            if header["format"] > FORMAT:
                raise BreathmarkError(f"the file has format {header['format']}, which needs a newer breathmark")
            arrays = {
                name.removesuffix(".npy"): np.lib.format.read_array(archive.open(name), allow_pickle=False)
                for name in archive.namelist()
                if name != _HEADER
            }
            return Stored(str(header["kind"]), header, arrays)
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        LookupError,
        ValueError,
        TypeError,
        RuntimeError,
        MemoryError,
    ):
        raise BreathmarkError("the file is damaged, or was not written by breathmark") from None
