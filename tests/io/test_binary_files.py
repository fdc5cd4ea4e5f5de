"""Workbooks, and MATLAB, R, SPSS and Parquet files: sound, damaged and oversized."""

import datetime
import gzip
import sys
import zipfile

import numpy as np
import pandas as pd
import pytest
import xlsxwriter
from numpy.testing import assert_array_equal
from scipy.io import savemat

from pcastat import PcastatError, PcastatWarning, read_table
from tests.support import FIXTURES

FILES = FIXTURES / "files"
TOWNS = pd.DataFrame(
    {
        "面积": [1551.7, 271.9, 29, 71.5, 78.1, 59.2],
        "rent": [820, 1050, np.nan, 560, 690, 940],
        "growth": [-1.5, 2.25, 0.5, -0.75, 1, 3.5],
    },
    ["北京", "York", "Bath", "Hull", "Derby", "Ely"],
)
NEEDS = {
    "towns.xlsx": None,
    "towns.xls": None,
    "towns.ods": None,
    "v5.mat": None,
    "v73.mat": "matio",
    "towns.sav": "pyreadstat",
    "frame.rds": "rdata",
    "matrix.rds": "rdata",
    "frame.RData": "rdata",
    "towns.parquet": None,
}


@pytest.fixture(params=NEEDS)
def sample(request, tmp_path):
    pytest.importorskip(NEEDS[request.param] or "pcastat")
    if request.param != "towns.parquet":
        return FILES / request.param
    TOWNS.to_parquet(tmp_path / request.param)
    return tmp_path / request.param


def assert_towns(table):
    assert_array_equal(table, TOWNS)
    assert (list(table.columns), list(table.index)) == (list(TOWNS.columns), list(TOWNS.index))


def workbook(path, **sheets):
    with xlsxwriter.Workbook(path, {"default_date_format": "yyyy-mm-dd"}) as book:
        for name, cells in sheets.items():
            sheet = book.add_worksheet(name)
            for address, row in cells.items():
                sheet.write_row(address, row)
    return path


def rewritten(source, path, member, change):
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            new.writestr(name, change(old.read(name)) if name == member else old.read(name))
    return path


@pytest.mark.filterwarnings("ignore:Set aside .Zgrowth")
def test_every_format_gives_the_same_table(sample):
    table = read_table(sample)
    if sample.suffix == ".mat":
        assert_array_equal(table, TOWNS)
        assert list(table.columns) == ["x1", "x2", "y"]
    else:
        assert_towns(table)


@pytest.mark.parametrize("share", [0.02, 0.5, 0.8])
def test_a_truncated_file_is_refused(sample, tmp_path, share):
    content, path = sample.read_bytes(), tmp_path / f"cut{sample.suffix}"
    path.write_bytes(content[: int(share * len(content))])
    with pytest.raises(PcastatError, match="truncated"):
        read_table(path)


def test_a_missing_extra_is_named(sample, monkeypatch):
    if NEEDS[sample.name] is None:
        assert len(read_table(sample)) == 6
        return
    monkeypatch.setitem(sys.modules, NEEDS[sample.name], None)
    with pytest.raises(PcastatError, match="'formats' extra"):
        read_table(sample)


@pytest.mark.parametrize(
    "write",
    [
        lambda path: TOWNS.to_excel(path, startrow=3, startcol=2),
        lambda path: TOWNS.reset_index().to_excel(path),
        lambda path: pd.concat({"2020年": TOWNS}, axis=1).to_excel(path),
        lambda path: TOWNS.astype(str).to_excel(path),
    ],
)
def test_workbooks_that_pandas_writes(tmp_path, write):
    write(tmp_path / "book.xlsx")
    assert_towns(read_table(tmp_path / "book.xlsx"))


def test_sheets_dates_and_addresses(tmp_path):
    days = [datetime.date(2020, 1, day) for day in (1, 2, 3)]
    rows = {f"B{i + 4}": [day, i + 0.5, i * i] for i, day in enumerate(days)}
    sheets = {"说明": {"A1": ["Notes", 1]}, "数据": {"B3": ["day", "a", "b"], **rows}}
    path = workbook(tmp_path / "book.xlsx", **sheets, slip=sheets["数据"] | {"D5": ["1O"]})
    assert read_table(path).loc["2020-01-03"].to_dict() == {"a": 2.5, "b": 4}
    assert_array_equal(read_table(path, 2, "C5:D6"), [[1.5, 1], [2.5, 4]])
    with pytest.raises(PcastatError, match="Cell D5 "):
        read_table(path, sheet="slip")
    with pytest.raises(PcastatError, match="'说明', '数据', 'slip'"):
        read_table(path, sheet="Sheet1")


def test_a_sheet_of_numbers_that_is_passed_over_is_named(tmp_path):
    sheets = {"weights": {"A1": [0.2, 0.3, 0.5]}, "data": {"A1": [1.5, 7], "A2": [2.5, 4]}}
    with pytest.warns(PcastatWarning, match="numbers on 'weights'.*sheet="):
        assert read_table(workbook(tmp_path / "book.xlsx", **sheets)).shape == (2, 2)


def test_text_saved_under_a_workbook_name(tmp_path):
    TOWNS.to_csv(tmp_path / "export.xls", sep="\t")
    assert_towns(read_table(tmp_path / "export.xls"))


def test_a_workbook_whose_zip_headers_differ_in_their_times(tmp_path):
    content = bytearray((FILES / "towns.xlsx").read_bytes())
    with zipfile.ZipFile(FILES / "towns.xlsx") as archive:
        content[archive.getinfo("xl/styles.xml").header_offset + 10] ^= 1
    (tmp_path / "t.xlsx").write_bytes(content)
    assert_towns(read_table(tmp_path / "t.xlsx"))


@pytest.mark.parametrize("start", [b"Octave-1-L", b"\x89HDF\r\n", b"\x1f\x8b\x08"])
def test_octaves_own_formats_are_named(tmp_path, start):
    (path := tmp_path / "a.mat").write_bytes(start + bytes(200))
    with pytest.raises(PcastatError, match="Octave's own.*save -v7"):
        read_table(path)


def test_several_matrices_need_a_choice(tmp_path):
    savemat(tmp_path / "two.mat", {"a": np.eye(3), "b": np.arange(6.0).reshape(3, 2)})
    with pytest.raises(PcastatError, match=r"a \(3x3\), b \(3x2\).*variable="):
        read_table(tmp_path / "two.mat")
    assert_array_equal(read_table(tmp_path / "two.mat", variable="b"), [[0, 1], [2, 3], [4, 5]])


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.xlsx", b"\xd0\xcf\x11\xe0" + bytes(600) + "EncryptedPackage".encode("utf-16-le")),
        ("a.sav", b"\x1c" + bytes(7) + b"ENCRYPTEDSAV" + bytes(600)),
    ],
    ids=["workbook", "SPSS"],
)
def test_an_encrypted_file_is_refused(tmp_path, name, content):
    pytest.importorskip("pyreadstat")
    (tmp_path / name).write_bytes(content)
    with pytest.raises(PcastatError, match="encrypted"):
        read_table(tmp_path / name)


def test_the_unpacked_size_is_limited(tmp_path, monkeypatch):
    monkeypatch.setattr("pcastat.io._limits.MOST_UNPACKED_BYTES", 10**6)
    path = tmp_path / "packed.xlsx"
    rewritten(FILES / "towns.xlsx", path, "xl/sharedStrings.xml", lambda s: s + b" " * 10**6)
    with pytest.raises(PcastatError, match="unpacked, and the limit is 1,000,000"):
        read_table(path)
    pytest.importorskip("rdata")
    (tmp_path / "packed.rds").write_bytes(gzip.compress(bytes(2 * 10**6)))
    with pytest.raises(PcastatError, match="unpacked, and the limit is 1,000,000"):
        read_table(tmp_path / "packed.rds")


def test_a_far_cell_is_refused_whatever_size_the_sheet_states(tmp_path):
    honest = workbook(tmp_path / "far.xlsx", s={"A1": [1, 2], "XFD1048576": [3]})
    path = tmp_path / "understated.xlsx"
    rewritten(honest, path, "xl/worksheets/sheet1.xml", lambda s: s.replace(b":XFD1048576", b":B2"))
    for each in (honest, path):
        with pytest.raises(PcastatError, match="1,048,576 rows by 16,384 columns"):
            read_table(each)


def test_repeated_cells_of_an_open_document_count(tmp_path):
    many = (
        b'<table:table-row table:number-rows-repeated="1000000"><table:table-cell '
        b'table:number-columns-repeated="16000" office:value-type="float" office:value="1"/>'
        b"</table:table-row></table:table>"
    )
    path = tmp_path / "many.ods"
    rewritten(
        FILES / "towns.ods", path, "content.xml", lambda s: s.replace(b"</table:table>", many)
    )
    with pytest.raises(PcastatError, match="limit"):
        read_table(path)


@pytest.mark.parametrize("compressed", [False, True])
def test_a_huge_array_in_a_struct_is_refused_before_it_is_loaded(tmp_path, monkeypatch, compressed):
    content = {"n": 1, "s": {"x": np.zeros((500, 100))}}
    savemat(tmp_path / "big.mat", content, do_compression=compressed)
    assert read_table(tmp_path / "big.mat").shape == (500, 100)
    monkeypatch.setattr("pcastat.io._limits.MOST_BYTES", 100_000)
    monkeypatch.delattr("scipy.io.matlab.loadmat")
    with pytest.raises(PcastatError, match="400,... bytes in big.mat" + " unpacked" * compressed):
        read_table(tmp_path / "big.mat")
