"""What the reader refuses: files that are too big, and files that a library cannot parse."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pcastat._document.phrase import Phrase
from pcastat._errors import PcastatError
from pcastat.io._notes import refusal

MOST_BYTES, MOST_UNPACKED_BYTES, MOST_LINE_BYTES = 2 * 10**9, 10**9, 20_000_000
# Cells that pass through Python one by one take some ten times the memory of an array's.
MOST_CELLS, MOST_SHEET_CELLS = 250_000_000, 25_000_000
_CELLS = Phrase("cells in the table", "个单元格")


def require_file(path: Path, most_bytes: int | None = MOST_BYTES) -> None:
    """Refuse a path unless it is an ordinary file that is neither empty nor too big."""
    if not path.is_file():
        english = f"There is no file {str(path)!r}. Check the name and the folder."
        raise refusal(english, f"找不到文件 {str(path)!r}。请检查文件名和文件夹。")
    if not (size := path.stat().st_size):
        english = f"{path.name} is empty. Save or download it again."
        raise refusal(english, f"{path.name} 是空文件。请重新保存或下载。")
    require_within(size, most_bytes or size, Phrase(f"bytes in {path.name}", "字节"))


def require_within(found: int, most: int | None = None, what: Phrase = _CELLS) -> None:
    """Refuse a size past its limit, which is by default that of cells."""
    if found > (most := most or MOST_CELLS):
        raise refusal(
            f"There are at least {found:,} {what.en}, and the limit is {most:,}. "
            "Save just the table that you need in a file of its own.",
            f"至少有 {found:,} {what.zh}，上限为 {most:,}。请把所需的表格单独保存为一个文件。",
        )


def require_unpacked(path: Path, size: int, most: int | None = None) -> None:
    what = Phrase(f"bytes in {path.name} unpacked", f"字节（{path.name} 解压后）")
    require_within(size, most or MOST_UNPACKED_BYTES, what)


def encrypted(path: Path) -> PcastatError:
    english = f"{path.name} is encrypted. Open it with its password and save a copy without one."
    return refusal(english, f"{path.name} 已加密。请用密码打开，另存一份不带密码的副本。")


@contextmanager
def parsing(path: Path, kind: str) -> Iterator[None]:
    """Turn whatever a library raises into one refusal. The file itself may well be sound."""
    try:
        yield
    except (PcastatError, PermissionError, KeyboardInterrupt, SystemExit, GeneratorExit):
        raise
    except BaseException as error:  # A panic in a Rust library is no Exception.
        cause = " ".join(str(error).split())[:120] or type(error).__name__
        raise refusal(
            f"{path.name} cannot be read as {kind} ({cause}). If the program that wrote it still "
            "opens it, save the table from there as .csv or .xlsx. If not, it may be truncated.",
            f"无法读取 {path.name}（{cause}）。若生成它的软件仍能打开，请将表格另存为 .csv 或 "
            ".xlsx；否则文件可能不完整。",
        ) from error
