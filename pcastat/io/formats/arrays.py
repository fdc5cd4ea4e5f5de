"""The named arrays of a MATLAB or R file. Nothing in them is run."""

import math
import struct
import warnings
import zlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pcastat._document.phrase import Advice, Phrase
from pcastat._errors import import_extra
from pcastat.io import _limits
from pcastat.io._notes import Doubt, Notes, Suspicion, refusal
from pcastat.io._options import Options
from pcastat.io.formats import MATLAB
from pcastat.io.formats.r import load_r

Array = np.ndarray[Any, Any] | pd.DataFrame

_COMPRESSED = 15
_OCTAVE = b"Octave-1", b"\x89HDF", b"\x1f\x8b"  # save -binary, -hdf5 and -z.
_ARRAYS = Advice("The arrays read are {names}", "读取的数组：{names}")
_OTHER_ARRAYS = Phrase("Set aside {names}", "未读取 {names}")


def read_arrays(path: Path) -> dict[str, Array]:
    """Return the real arrays and data frames of a .mat, .rds or .RData file, by name.

    A field of a struct or list is named "outer.inner". The one object of an .rds file has no
    name: a list, such as a saved prcomp result, gives its fields ("sdev", "rotation", ...), and
    anything else is "x". What has row or column names is a DataFrame. Vectors are 1-D, scalars
    0-D, and everything else is left out.
    """
    _limits.require_file(path)
    in_matlab = path.suffix.lower() in MATLAB
    with _limits.parsing(path, "a MAT-file" if in_matlab else "R data"), warnings.catch_warnings():
        # The libraries warn of every class that they leave as a plain list.
        warnings.simplefilter("ignore")
        content = _load_matlab(path) if in_matlab else load_r(path)
        return dict(_flatten(content if isinstance(content, Mapping) else {"x": content}))


def _load_matlab(path: Path) -> Any:
    from scipy.io import matlab

    with path.open("rb") as file:
        if file.read(8).startswith(_OCTAVE):
            raise refusal(
                f"{path.name} is in a format of Octave's own. Save it there with save -v7.",
                f"{path.name} 是 Octave 自有的格式。请在 Octave 中用 save -v7 重新保存。",
            )
    version = matlab.matfile_version(str(path))[0]
    if version == 1:
        _limits.require_unpacked(path, sum(_unpacked_sizes(path)), _limits.MOST_BYTES)
    if version < 2:
        content = matlab.loadmat(str(path), simplify_cells=True)
        # Tables, strings and other objects are kept in this part, which SciPy leaves packed.
        if "__function_workspace__" not in content:
            return content
    else:
        with import_extra("h5py", "formats").File(path, "r") as file:
            sizes: list[int] = []
            file.visititems(lambda _, item: sizes.append(getattr(item, "size", 0) or 0))
        _limits.require_within(sum(sizes))
    content = import_extra("matio", "formats").load_from_mat(str(path))
    return {name: _simplified(value) for name, value in content.items()}


def _simplified(value: Any) -> Any:
    """Make a dictionary of a struct, and drop the axes of length 1, as SciPy does."""
    if not isinstance(value, np.ndarray):
        return value
    if value.dtype.names and value.size == 1:
        return {name: _simplified(value[name].item()) for name in value.dtype.names}
    return value.squeeze()


def _unpacked_sizes(path: Path) -> Iterator[int]:
    """Yield the bytes of each variable of a level 5 MAT-file, with all its fields and cells."""
    with path.open("rb") as file:
        tag = struct.Struct("<II" if file.read(128).endswith(b"IM") else ">II")
        while len(head := file.read(tag.size)) == tag.size:
            kind, size = tag.unpack(head)
            end = file.tell() + size
            if kind == _COMPRESSED:
                _, size = tag.unpack(zlib.decompressobj().decompress(file.read(4096), tag.size))
            yield size
            file.seek(end)


def _flatten(content: Mapping[Any, Any], prefix: str = "") -> Iterator[tuple[str, Array]]:
    for key, value in content.items():
        if str(key).startswith("__"):
            continue
        if isinstance(value, Mapping):
            yield from _flatten(value, f"{prefix}{key}.")
        elif (array := _as_array(value)) is not None:
            yield f"{prefix}{key}", array


def _as_array(value: Any) -> Array | None:
    if isinstance(value, pd.DataFrame):
        return value
    if hasattr(value, "toarray"):
        _limits.require_within(math.prod(value.shape))
        value = value.toarray()
    is_array = isinstance(value, int | float | np.ndarray | np.generic)
    if not is_array or np.asarray(value).dtype.kind not in "fiub":
        return None
    # MATLAB stores whole numbers in as little as a byte each.
    _limits.require_within(np.size(value))
    return np.array(value, dtype=float)


def _listed(arrays: Mapping[str, Array]) -> str:
    shown = list(arrays.items())[:20]
    return ", ".join(f"{name} ({'x'.join(map(str, a.shape)) or 1})" for name, a in shown)


def read_variables(path: Path, options: Options, notes: Notes) -> pd.DataFrame:
    """Return the chosen arrays of a MATLAB or R file, side by side."""
    options.require_only("a MATLAB or R file", "variable")
    if not (arrays := read_arrays(path)):
        raise refusal(
            "The file holds no real matrix or table; cell arrays, arrays of structs and R's S4 "
            "objects are not read. Save the numbers as a matrix, or as .csv or .xlsx.",
            "文件中没有实数矩阵或表格（不读取元胞数组、结构体数组和 R 的 S4 对象）。请将数值保存为"
            "矩阵，或另存为 .csv 或 .xlsx。",
        )
    names = list(dict.fromkeys(options.variable or _obvious(arrays)))
    are_tables = all(name in arrays and arrays[name].ndim in (1, 2) for name in names)
    if not are_tables or len({len(arrays[name]) for name in names}) != 1:
        raise refusal(
            f"{path.name} has {_listed(arrays)}. Say which to read with variable=, naming one "
            "matrix or vector, or several with equally many rows.",
            f"{path.name} 中有 {_listed(arrays)}。请用 variable= 指定一个或行数相同的几个数组。",
        )
    # Beside a square matrix, a vector is more likely its means or a right-hand side. A table with
    # named columns is complete without one.
    first = arrays[names[0]]
    is_complete = isinstance(first, pd.DataFrame) or first.shape == (len(first), len(first))
    is_doubt = names[1:] and not options.variable and is_complete
    read = _listed({name: arrays[name] for name in names})
    notes.add(
        Suspicion(*_ARRAYS) if is_doubt else _ARRAYS, "variable" if names[1:] else "", names=read
    )
    if others := {name: array for name, array in arrays.items() if name not in names}:
        is_doubt = not options.variable and sum(array.size for array in others.values()) > 2
        phrase = Doubt(*_OTHER_ARRAYS) if is_doubt else _OTHER_ARRAYS
        notes.add(phrase, "variable", names=_listed(others))
    frames = [_as_frame(name, arrays[name], alone=len(names) == 1) for name in names]
    index = max(frames, key=lambda frame: frame.shape[1]).index
    return pd.concat([frame.set_axis(index) for frame in frames], axis=1)


def _obvious(arrays: dict[str, Array]) -> list[str]:
    """Return the only matrix with the vectors as long as it, or else all the vectors."""
    matrices = [name for name, array in arrays.items() if array.ndim == 2 and array.size]
    vectors = [name for name, array in arrays.items() if array.ndim == 1 and array.size > 1]
    if len(outer := [name for name in matrices if "." not in name]) == 1 < len(matrices):
        return outer  # The others are parts of fitted models and the like.
    if len(matrices) == 1:
        return matrices + [v for v in vectors if len(arrays[v]) == len(arrays[matrices[0]])]
    return [] if matrices else vectors


def _as_frame(name: str, array: Array, *, alone: bool) -> pd.DataFrame:
    frame = pd.DataFrame(array)
    if array.ndim == 1:
        return frame.set_axis([name], axis=1)
    if isinstance(frame.columns, pd.RangeIndex):
        frame = frame.set_axis(["" if alone else f"{name}{j + 1}" for j in frame.columns], axis=1)
    # R numbers the rows of a data frame that has no names for them.
    numbered = np.array_equal(frame.index, np.arange(1, len(frame) + 1))
    return frame.reset_index(drop=True) if numbered else frame
