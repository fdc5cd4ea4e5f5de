"""The data that a command analyses: a file or a bundled example."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import pcastat
from pcastat._errors import PcastatError
from pcastat._phrase import Phrase
from pcastat.cli._messages import BadValue, errors_spoken, tell
from pcastat.cli._options import read_names

if TYPE_CHECKING:
    import pandas as pd

    from pcastat.io._options import Options

Command = Callable[..., None]

_STREAMED_BYTES = 200 * 10**6
# Where the result needs no rows, chunks are quicker and take less memory from here on.
_QUICKER_IN_CHUNKS = 20 * 10**6
_GUESSES = {"none": False, "auto": "auto"}


def _header(text: str) -> object:
    if text in _GUESSES:
        return _GUESSES[text]
    if not all(map(str.isdecimal, read_names(text))):
        raise BadValue(
            Phrase(
                f"{text!r} is not a row's number, a list such as 2,3, or none.",
                f"{text!r} 不是行号、形如 2,3 的列表或 none。",
            )
        )
    return [int(row) for row in read_names(text)]


def _label(text: str) -> object:
    return _GUESSES.get(text, text)


def _missing_values(text: str) -> list[str]:
    return [] if text == "none" else read_names(text)


def _listed(read: Callable[[str], object], help: str, metavar: str = "LIST") -> dict[str, Any]:
    """Return the settings of a list's option. Repeating it adds to the list."""

    def join(context: click.Context, option: click.Parameter, texts: tuple[str, ...]) -> object:
        return read(",".join(texts)) if texts else None

    return {"multiple": True, "callback": join, "metavar": metavar, "help": help}


# Each is the keyword of `read_table` of that name.
_READER_OPTIONS: dict[str, dict[str, Any]] = {
    "sheet": {"metavar": "NAME", "help": "A workbook's sheet, by name or number."},
    "range": {"metavar": "A1:F20", "help": "The cells to read."},
    "skip_rows": _listed(read_names, "Rows to leave out, as in 2,15:17."),
    "header": _listed(_header, "The row or rows of names, or none.", "ROW"),
    "label": _listed(_label, "The columns of row labels, or none."),
    "columns": _listed(read_names, "The variables, as in GDP,Rent or B:E."),
    "transpose": {"is_flag": True, "help": "The file has one variable to a row."},
    "encoding": {"metavar": "NAME", "help": "A text file's encoding, such as gbk."},
    "delimiter": {"metavar": "MARK", "help": "What separates fields: a character, tab or space."},
    "decimal": {"metavar": "MARK", "help": "The decimal mark: a point or a comma."},
    "variable": _listed(read_names, "The arrays of a .mat or .rds file."),
    "missing_values": _listed(_missing_values, "Codes that mean missing, as in 9999,-99, or none."),
}
_MATRIX_OPTIONS = (
    click.option("--n-obs", type=float, metavar="N", help="The number of rows behind --corr."),
    click.option("--corr", is_flag=True, help="FILE is a correlation or covariance matrix."),
)
_GROUPS_OPTION = click.option(
    "--groups", metavar="COLUMN", help="Colour the report's plots by this column, and leave it out."
)
_STREAM_OPTIONS = (
    click.option("--scheduler", metavar="ADDRESS", help="A Dask cluster to read FILE and compute."),
    click.option(
        "--stream/--no-stream",
        default=None,
        help="Read a text or Parquet file in chunks (default: past 200 MB).",
    ),
)


def with_data(
    *,
    target: bool = False,
    streams: bool = False,
    matrix: bool = False,
    groups: bool = False,
    categories: bool = False,
) -> Callable[[Command], Command]:
    """Add FILE, --example and the reader's options to a command, and pass it the table first.

    With `target`, the table comes with its response columns. With `streams`, it may be an iterable
    of DataFrames or a Dask DataFrame. With `matrix`, it may be None, and `corr` and `n_obs` are
    passed. With `groups`, a column can be taken out for the report's plots. With `categories`,
    columns of words are variables too.
    """

    def decorate(command: Command) -> Command:
        @wraps(command)
        def run(file: str | None, example: str | None, **options: Any) -> None:
            click.get_current_context().meta["pcastat.lang"] = options.get("lang", "en")
            reading = {name: options.pop(f"read_{name}") for name in _READER_OPTIONS}
            given = {name: value for name, value in reading.items() if value is not None}
            stream, scheduler = options.pop("stream", False), options.pop("scheduler", None)
            with errors_spoken():
                named, grouping = _named_columns(options), options.pop("groups", None)

            def analyse(data: Any) -> None:
                data, own = _without_groups(data, grouping), dict(options)
                command(_as_matrix(data, own) if matrix else _numbered(data), **own)

            with errors_spoken():
                _require_one_source(file, example, stream, scheduler)
                if file is None:
                    if stream or scheduler is not None:
                        given["stream" if stream else "scheduler"] = True
                    return analyse(_load(str(example), given, target or categories, named))
                if categories:
                    given["categories"] = True
                if grouping is not None:
                    stream = _refuse_stream(stream, scheduler)
                if named and not given.get("transpose"):
                    given["keep"] = named
                return _analyse_file(Path(file), given, analyse, stream, scheduler, options)

        added = [*(_STREAM_OPTIONS if streams else ()), *(_MATRIX_OPTIONS if matrix else ())]
        for option in added + ([_GROUPS_OPTION] if groups else []):
            option(run)
        for name, settings in reversed(_READER_OPTIONS.items()):
            click.option(f"--{name.replace('_', '-')}", f"read_{name}", default=None, **settings)(
                run
            )
        click.option("--example", metavar="NAME", help="A bundled data set, in place of FILE.")(run)
        return click.argument("file", required=False, type=click.Path())(run)

    return decorate


def _named_columns(options: dict[str, Any]) -> list[str]:
    """Return the columns that a command's options name, variables or not. That of groups leads."""
    names = [options.get(option) for option in ("groups", "period", "row_weights")]
    found = [
        name
        for name in (*names, *options.get("target", ()), *options.get("categorical", ()))
        if isinstance(name, str)
    ]
    return found + (_model_columns(options["model"]) if "model" in options else [])


def _model_columns(path: str) -> list[str]:
    """Return the columns that a saved model reads. The model says which of them a table lacks."""
    from pcastat.io._options import IfPresent

    model: Any = pcastat.load(path)
    variables, period = model.state.variables, getattr(model.spec, "period", None)
    names = [*variables.levels, *(variables.labels if variables.named else ()), period]
    return [IfPresent(name) for name in names if isinstance(name, str)]


def _refusal(english: str, chinese: str) -> PcastatError:
    return PcastatError(Phrase(english, chinese))


def _require_one_source(
    file: str | None, example: str | None, stream: bool | None, scheduler: str | None
) -> None:
    if (file is None) == (example is None):
        raise _refusal(
            "Give either a FILE or --example NAME.", "请给出文件或 --example，二者选一。"
        )
    if scheduler is not None and stream is False:
        raise _refusal(
            "Give either --scheduler or --no-stream.", "--scheduler 与 --no-stream 不能同时使用。"
        )


def _refuse_stream(stream: bool | None, scheduler: str | None) -> bool:
    if stream or scheduler is not None:
        raise _refusal(
            "--groups needs the file read whole. Leave out --stream and --scheduler.",
            "--groups 需要整体读取文件。请去掉 --stream 和 --scheduler。",
        )
    return False


def _analyse_file(
    path: Path,
    given: dict[str, Any],
    analyse: Callable[[Any], None],
    stream: bool | None,
    scheduler: str | None,
    asked: dict[str, Any],
) -> None:
    from pcastat.io._options import check_options

    options = check_options(**given)
    if scheduler is not None:
        from pcastat.cli._scheduler import connected
        from pcastat.io._cluster import on_workers

        with _opened(path, options, stream=True) as data, connected(scheduler):
            return analyse(on_workers(data))
    size = _size(path) if stream is None else 0
    if size > min(_STREAMED_BYTES, _QUICKER_IN_CHUNKS):
        from pcastat.io._open import can_stream

        stream = can_stream(path, options) and (size > _STREAMED_BYTES or _needs_no_rows(asked))
    if not stream:
        with _opened(path, options, stream=False) as data:
            return analyse(data)
    from pcastat._core.parallel import one_blas_thread
    from pcastat.io._table import ReadAgain

    advice = Phrase(" --no-stream reads the file whole.", "可用 --no-stream 整体读取文件。")
    with (
        _opened(path, options, stream=True) as data,
        errors_spoken(advice if size else ""),
        # Between chunks, BLAS's threads would spin on the cores that parse the file.
        one_blas_thread(len(data.columns)),
    ):
        try:
            return analyse(data)
        except ReadAgain as again:
            tell(again)
            return analyse(data)


def _size(path: Path) -> int:
    files = path.rglob("*.parquet") if path.is_dir() else [path]
    return sum(file.stat().st_size for file in files if file.is_file())


def _needs_no_rows(asked: dict[str, Any]) -> bool:
    """Say whether the command prints a PCA that the rows' moments settle."""
    is_plain = not any(asked.get(name) for name in ("out", "as_json", "robust", "corr"))
    is_plain = is_plain and asked.get("correlation", "pearson") == "pearson"
    is_counted = not isinstance(asked.get("n_components"), str)
    is_pca = click.get_current_context().command.name == "pca"
    return is_pca and is_plain and is_counted and asked.get("missing") in ("refuse", "drop")


@contextmanager
def _opened(path: Path, options: Options, *, stream: bool) -> Iterator[Any]:
    """Yield a file's table, and print the reader's notes. Chunks add theirs as they are read."""
    from pcastat.io._notes import Doubt
    from pcastat.io._table import Table

    data: Any = Table(path, options, stream=stream)
    notes: list[Phrase] = data.notes
    if not stream:
        from pcastat.io._read import read_whole

        data = read_whole(data)
    told = list(notes)
    for note in told:
        tell(note, is_warning=isinstance(note, Doubt))
    yield data
    for note in dict.fromkeys(notes):
        if note not in told:
            tell(note, is_warning=isinstance(note, Doubt))


def _load(example: str, given: dict[str, Any], target: bool, named: list[str]) -> pd.DataFrame:
    from pcastat import datasets

    for name in sorted(given.keys() - {"columns"}):
        flag = "--" + name.replace("_", "-")
        raise _refusal(
            f"{flag} says how to read a FILE. Leave it out with --example.",
            f"{flag} 用于读取文件，不能与 --example 同时使用。",
        )
    frame = datasets.load(example)
    if target or not set(named) <= set(frame.columns):
        with suppress(PcastatError):  # Without a target, the analysis says which column is unknown.
            frame = datasets.load(example, target=True)
    if not given:
        return frame
    from pcastat.io.detect.columns import select

    return frame.iloc[:, select(given["columns"], list(frame.columns))]


def _numbered(data: Any) -> Any:
    from pcastat._inputs.labels import numbered_from_one

    return numbered_from_one(data)


def _without_groups(data: Any, column: str | None) -> Any:
    """Take the column of groups out of a table, and leave it where the report finds it."""
    if column is None:
        return data
    from pcastat.io.detect.columns import select

    data = _numbered(data)
    names = data.attrs.get("kept") or data.columns[select(column, list(data), option="groups")]
    click.get_current_context().meta["pcastat.groups"] = data[names[0]]
    return data.drop(columns=names[0])


def _as_matrix(data: Any, options: dict[str, Any]) -> Any:
    """Move a table that is a correlation matrix into the options, and return what is left."""
    attrs = getattr(data, "attrs", {})
    if not (options.pop("corr") or attrs.get("is_matrix")):
        return _numbered(data)
    options["corr"] = data
    if options["n_obs"] is None:
        options["n_obs"] = attrs.get("n_obs")
    return None
