"""SPSS's .sav and Stata's .dta files."""

import re
import struct
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pcastat._document.phrase import Phrase
from pcastat._errors import import_extra
from pcastat.io import _limits
from pcastat.io._notes import Notes, Suspicion, named, refusal
from pcastat.io._options import Options
from pcastat.io.detect import words
from pcastat.io.detect.codes import DATES, SAVED, WEIGHTS

# The formats of dates that the library leaves as numbers.
_DATE_FORMAT = re.compile(r"QYR|MOYR|WKYR|WKDAY|MONTH|[AEJS]?DATE|YMDHMS|%-?t[cCdwmqhy]")
_SAVED_LABEL = re.compile(r"Unstandardized (Predicted Value|Residual)")
_HEADER_BYTES = 176
_NO_ANSWERS = Suspicion(
    "The file's labels say that {codes} stands for no answer, but do not make it missing. Give "
    "missing_values=[{codes}] to do so, or missing_values=[] not to.",
    "文件的值标签表明 {codes} 代表未作答，但未将其定义为缺失值。若按缺失值处理，请指定 "
    "missing_values=[{codes}]；否则请指定 missing_values=[]。",
)
_NOMINAL = Suspicion("The file's labels make class codes of {names}", "值标签表明{names}是类别代码")
_WEIGHTED = Phrase("The file weights its cases by {name!r}", "文件按“{name}”对个案加权")


def read_statistical(path: Path, options: Options, notes: Notes) -> pd.DataFrame:
    """Return the columns, with NaN for the values that the file declares missing."""
    options.require_only("an SPSS or Stata file", "encoding")
    library, is_stata = import_extra("pyreadstat", "formats"), path.suffix.lower() == ".dta"
    read = library.read_dta if is_stata else library.read_sav
    with _limits.parsing(path, "a Stata file" if is_stata else "an SPSS file"):
        with path.open("rb") as file:
            if b"ENCRYPTED" in file.read(20):
                raise _limits.encrypted(path)
        about = read(str(path), metadataonly=True, encoding=options.encoding)[1]
        _limits.require_within((about.number_rows or 0) * about.number_columns)
        frame: pd.DataFrame = read(str(path), encoding=options.encoding)[0]
        weight = None if is_stata else _weight_variable(path, about)
    if "ROWTYPE_" in frame and "VARNAME_" in frame:
        return _correlations(path, frame)
    for name, levels in about.variable_value_labels.items() if options.categories else ():
        if is_stata or about.variable_measure[name] == "nominal":
            frame[name] = (
                frame[name].map(lambda v, named=levels: named.get(v, v)).astype("category")
            )
    _doubt_labelled(frame, about, options, notes)
    formats, labels = about.original_variable_types, about.column_names_to_labels
    typed = {name: DATES for name in formats if _DATE_FORMAT.match(formats[name] or "")}
    typed |= {name: SAVED for name in labels if _SAVED_LABEL.match(labels[name] or "")}
    if weight is not None:
        frame.attrs["weight"], typed[weight] = weight, WEIGHTS
        notes.add(_WEIGHTED, name=weight)
    frame.attrs["reasons"] = typed
    return frame


def _doubt_labelled(frame: pd.DataFrame, about: Any, options: Options, notes: Notes) -> None:
    """Doubt what the values' labels show to be no answers, or no amounts."""
    codes, scales, nominal = set(), Counter(map(str, about.variable_value_labels.values())), []
    named_columns = [*(options.keep or ()), *np.ravel(options.label)]
    for name, levels in about.variable_value_labels.items():
        values = set(frame[name].dropna()) if frame[name].dtype.kind in "fi" else set()
        codes |= {code for code in values & set(levels) if levels[code].strip() in words.NO_ANSWER}
        # SPSS calls a questionnaire's items nominal too, but they share their labels.
        is_coded = len(values) > 2 and values <= set(levels) and scales[str(levels)] < 3
        is_settled = options.columns or name in words.CLASS or name in named_columns
        if is_coded and not is_settled and about.variable_measure[name] in ("nominal", "unknown"):
            nominal.append(name)
    if options.missing_values != [] and (codes := codes - set(options.missing_values or ())):
        notes.append(_NO_ANSWERS.format(codes=", ".join(f"{code:g}" for code in sorted(codes))))
    if nominal:
        notes.add(_NOMINAL, "columns", names=named(nominal))


def _weight_variable(path: Path, about: Any) -> str | None:
    """Find the variable of WEIGHT BY. The header gives its place among a row's 8-byte slots."""
    with path.open("rb") as file:
        header = file.read(_HEADER_BYTES)
    order = "<" if struct.unpack_from("<i", header, 64)[0] in (2, 3) else ">"
    (wanted,), slot = struct.unpack_from(f"{order}i", header, 76), 1
    for name in about.column_names if wanted > 0 else ():
        if slot >= wanted and about.readstat_variable_types[name] != "string":
            return str(name)
        width = about.variable_storage_width[name]
        # Text of over 255 bytes is stored 252 to a segment of 256.
        segments = (width - 1) // 252 if width > 256 else 0
        slot += 32 * segments + -(-(width - 252 * segments) // 8)
    return None


def _correlations(path: Path, frame: pd.DataFrame) -> pd.DataFrame:
    """Return the correlations of a matrix file, with its number of cases in `attrs["n_obs"]`."""
    kinds = frame["ROWTYPE_"].str.strip().str.upper()
    kind = "CORR" if (kinds == "CORR").any() else "COV"
    names = [name.strip() for name in frame.loc[kinds == kind, "VARNAME_"]]
    if not names or len(set(names)) < len(names) or not set(names) <= set(frame.columns):
        raise refusal(
            f"{path.name} is a matrix file without exactly one correlation or covariance "
            "matrix. Save one group's matrix, or the cases themselves.",
            f"{path.name} 是矩阵文件，但其中并非恰好有一个相关或协方差矩阵。请只保存一组。",
        )
    matrix = frame.loc[kinds == kind, names].set_axis(names)
    counts = frame.loc[kinds == "N", names].to_numpy()
    matrix.attrs = {"is_matrix": True, "n_obs": int(counts.min()) if counts.size else None}
    return matrix
