"""pcastat show, and the reader's options on the command line."""

import json

import pytest
from click.testing import CliRunner

from pcastat.cli import main
from tests.support import FIXTURES, correlated

BOOK = FIXTURES / "files" / "towns.xlsx"


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def bare(tmp_path):
    rows = ("\t".join(f"{value:.3f}" for value in row) for row in correlated(20, 4))
    (tmp_path / "data.txt").write_text("\n".join(rows))
    return tmp_path / "data.txt"


def test_the_table_is_printed_and_the_notes_go_to_standard_error():
    result = run("show", BOOK)
    assert ["York", "271.9", "1050", "2.25"] in map(str.split, result.stdout.splitlines())
    assert "Missing values (1): C4." in result.stderr
    assert "C4" not in result.stdout
    assert "缺失值（1 个）：C4。" in run("show", BOOK, "--lang", "zh").stderr


def test_options_reach_the_reader(bare):
    assert "3 rows of 2 variables" in run("show", BOOK, "--range", "C5:D7").stdout
    assert "6 rows of 2 variables" in run("show", BOOK, "--columns", "面积，growth").stdout
    assert "4 rows of 20 variables" in run("show", bare, "--transpose").stdout
    assert "19 rows of 3 variables" in run("show", bare, "--header", 1, "--label", "A").stdout


def test_json(bare):
    assert "x4" in json.dumps(json.loads(run("show", bare, "--json").stdout))


def test_a_refusal_is_one_line_that_names_flags(bare):
    bare.write_text("a,b\n1,2\n3,4o\n5,6\n")
    result = run("show", bare)
    assert result.exit_code == 1
    assert len(result.stderr.splitlines()) == 1
    assert "Cell B3" in result.stderr
    assert "--columns or --range" in result.stderr


@pytest.mark.parametrize("arguments", [("pcr", "--target", "x4"), ("rank", "--cost", "x2")])
def test_the_variables_of_a_file_without_a_header_have_names(bare, arguments):
    result = run(*arguments, bare)
    assert result.exit_code == 0
    assert "named x1, x2" in result.stderr
    assert arguments[-1] in result.stdout


@pytest.mark.parametrize(
    ("option", "first", "second"),
    [
        ("--label", "town", "year"),
        ("--columns", "a", "c"),
        ("--missing-values", "7", "8"),
        ("--skip-rows", "2", "4"),
    ],
)
def test_a_repeated_option_adds_to_its_list(tmp_path, option, first, second):
    path = tmp_path / "towns.csv"
    path.write_text(
        "town,year,a,b,c\nEly,2020,1,7,3\nRye,2021,4,5,8\nAyr,2020,2,6,1\nEye,2021,5,2,4"
    )
    repeated = run("show", path, option, first, option, second).stdout
    assert repeated == run("show", path, option, f"{first},{second}").stdout
    assert repeated != run("show", path, option, second).stdout
