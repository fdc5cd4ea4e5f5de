"""R's .rds and .RData files. The library parses them, and the types are read here."""

import bz2
import gzip
import lzma
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pcastat._errors import import_extra
from pcastat.io import _limits

_OPENERS: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"BZ": bz2.open, b"\xfd7": lzma.open}


def load_r(path: Path) -> Any:
    """Return a file's vectors, matrices, data frames and lists. Functions and the like are None."""
    rdata = import_extra("rdata", "formats")
    with path.open("rb") as file:
        opener = _OPENERS.get(file.read(2), open)
    with opener(path, "rb") as file:
        content = file.read(_limits.MOST_UNPACKED_BYTES + 1)
    _limits.require_unpacked(path, len(content))
    suffix = ".rds" if path.suffix.lower() == ".rds" else ".rda"
    parsed = rdata.parser.parse_data(content, extension=suffix)
    encoding = parsed.extra.encoding or "utf-8"
    return _read(parsed.object, partial(rdata.conversion.convert_char, default_encoding=encoding))


def _read(node: Any, decode: Callable[[Any], str]) -> Any:
    node = node.referenced_object or node
    kind = node.info.type.name
    if kind == "CHAR":
        return decode(node)
    if kind == "SYM":
        return _read(node.value, decode)
    if kind == "LIST":
        return _pairs(node, decode)
    if kind == "STR":
        return np.array([_read(item, decode) for item in node.value], dtype=object)
    if kind == "VEC":
        items = [_read(item, decode) for item in node.value]
        return _as_list(items, _pairs(node.attributes, decode))
    is_numeric = kind in ("LGL", "INT", "REAL")
    return _as_vector(node.value, _pairs(node.attributes, decode)) if is_numeric else None


def _pairs(node: Any, decode: Callable[[Any], str]) -> dict[str, Any]:
    found = {}
    while node is not None and node.info.type.name == "LIST":
        found[str(node.tag and _read(node.tag, decode))] = _read(node.value[0], decode)
        node = node.value[1]
    return found


def _as_vector(stored: Any, attributes: dict[str, Any]) -> Any:
    classes = set(attributes.get("class", ()))
    values = np.ma.filled(stored.astype(float), np.nan)
    if "integer64" in classes:  # The bits of a whole number, with the least one for NA.
        whole = values.view(np.int64)
        values = np.where(whole == np.iinfo(np.int64).min, np.nan, whole)
    if "factor" in classes:
        levels = np.r_[[None], attributes["levels"]]
        return pd.Categorical(levels[np.nan_to_num(values).astype(int)])
    if classes & {"Date", "POSIXct"}:
        return pd.to_datetime(values, unit="D" if "Date" in classes else "s")
    # haven keeps the values that an SPSS file declares missing.
    low, high = attributes.get("na_range", (np.inf, -np.inf))
    values[(low <= values) & (values <= high)] = np.nan
    values[np.isin(values, attributes.get("na_values", ()))] = np.nan
    if "dim" in attributes:
        values = values.reshape(attributes["dim"].astype(int), order="F")
    names = attributes.get("dimnames")
    if values.ndim == 2 and names:
        return pd.DataFrame(values, *(names.values() if isinstance(names, dict) else names))
    return values


def _as_list(items: list[Any], attributes: dict[str, Any]) -> Any:
    names = list(attributes.get("names", ()))
    if "data.frame" not in attributes.get("class", ()):
        return dict(zip(names, items, strict=True)) if len(set(names)) == len(items) else items
    columns: list[pd.Series] = []
    for name, item in zip(names, items, strict=True):
        if getattr(item, "ndim", None) == 2:  # A matrix in one column, as scale() leaves.
            part = pd.DataFrame(item).reset_index(drop=True)
            parts = [f"{name}.{k + 1 if isinstance(k, int) else k}" for k in part.columns]
            parts = parts if len(parts) > 1 else [name]
            columns += [part.iloc[:, j].rename(each) for j, each in enumerate(parts)]
        elif hasattr(item, "ndim"):
            columns.append(pd.Series(item, name=name))
    frame = pd.concat(columns, axis=1) if columns else pd.DataFrame()
    rows = np.asarray(attributes.get("row.names", ()))
    # Rows without names are stored as NA and their count.
    if len(rows) != len(frame) or pd.isna(rows).any():
        return frame
    return frame.set_axis(rows if rows.dtype == object else rows.astype(int))
