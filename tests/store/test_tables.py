import csv
import io
import subprocess
import sys
import unicodedata
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from support import shared

from earbench import EarbenchError
from earbench.store import _grid
from earbench.store.tables import Table, read_table, write_csv

CLEAN = "listener,isi,frequency_hz\nZoë,0.5,250\nL2,-1.25,1000\n"
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("données") / "table.csv"

    def read(content, **options):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(path, **options)

    return read


SAVED = {
    "clean": CLEAN,
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "semicolons and decimal commas": EUROPEAN,
    "tabs and decimal commas": EUROPEAN.replace(";", "\t"),
    "declared separator": "sep=|\n" + CLEAN.replace(",", "|"),
    "quoted decimal commas": 'listener,isi,frequency_hz\nZoë,"0,5",250\nL2, "-1,250",1000',
    "headings": CLEAN.replace("listener,isi,frequency_hz", "LISTENER, ISI (s),Fréquency [Hz]"),
    "spaces": CLEAN.replace(",", " , "),
    "empty rows": "\n" + CLEAN.replace("\n", "\n,,\n \n"),
    "title": "Pitch, booth 2\n\n" + CLEAN,
    "padded title": "Pitch;;\nBooth;2;\n;;\n" + EUROPEAN,
    "trailing commas": CLEAN.replace("\n", ",\n"),
    "joined files": CLEAN.replace("L2", "listener,isi,frequency_hz\nL2"),
    "units": "listener,isi,frequency_hz\nZoë,500ms,250 Hz\nL2,−1.25 s,1 kHz\n",
    "unit in the heading": "listener,isi (ms),frequency_hz\nZoë,500,250\nL2,-1250,1000\n",
    "grouped thousands": EUROPEAN.replace("1000", "1.000,0"),
    "spaced thousands": CLEAN.replace("1000", "1\xa0000"),
    "decomposed accent": unicodedata.normalize("NFD", CLEAN),
}


@pytest.mark.parametrize("expect", [(), ("listener", "isi")])
@pytest.mark.parametrize("form", SAVED)
def test_a_file_as_people_save_it_gives_the_clean_result(read, form, expect):
    table = read(SAVED[form], expect=expect)
    assert table.text("listener") == ["Zoë", "L2"]
    assert table.numbers("isi", unit="s").tolist() == [0.5, -1.25]
    assert table.numbers("frequency_hz", unit="Hz").tolist() == [250, 1000]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "the file is empty"),
        ("a,b\n", "no rows under the header"),
        ("a,b\né,1\n".encode("cp1252"), "line 2: this is not UTF-8"),
        ("a,b\n\nx,1,5\n", "line 3: the row has 3 cells.*decimal comma"),
        ("a,b,\nx,1,5,\n", "line 2: the row has 3 cells"),
        ("a,b\nx,1\ny", "line 3: the row has 1 cell,"),
        ('a,b\n"x,1\ny,2\n', "line 2: .*quotation marks"),
        ('a,b\n"x\ny",1\nz,\n', "line 4, column 'b': the cell is empty"),
        ("a,B\nx,1\ny,NaN\n", "line 3, column 'B': 'NaN' is not a number"),
        ("a,b\nx,1e999\n", "too large"),
        ("a;b\nx;1,250\n", "could mean 1250 or 1.2500"),
        ("a;b\nx;1.000\ny;0,5\n", "could mean 1000"),
        ("a,b\nx,1 s\ny,5 ms\n", "line 3.*Use one unit"),
        ("a,b,b\nx,1,2\n", "columns 2 and 3 are both called 'b'"),
        ("a,c\nx,1\n", "no column 'b'.*The columns are: a, c"),
        ("x,1\na,b\ny,2\n", "line 1: this looks like data"),
        ("a,b\nx,1\nTotal,1\n", "line 3: the last row is a summary"),
    ],
)
def test_a_doubtful_file_gets_its_line_and_cause(read, content, message):
    with pytest.raises(EarbenchError, match=f"table.csv.*{message}"):
        read(content, expect=["a", "b"]).numbers("b")


def test_a_wrong_unit_is_refused_and_empty_cells_are_kept_on_request(read):
    with pytest.raises(EarbenchError, match=r"is in ms\. Give it in Hz"):
        read("a\n5 ms\n").numbers("a", unit="Hz")
    assert read("a\n0.12 st\n5\n").numbers("a", unit="cents").tolist() == [12, 5]
    found = read("a,b\nx,\ny,None\nz,TRUE\n").numbers("b", empty=True)
    np.testing.assert_array_equal(found, [np.nan, np.nan, 1])


@pytest.mark.parametrize("limit", ["MAX_MEGABYTES", "MAX_ROWS", "MAX_COLUMNS"])
def test_limits_are_stated(read, monkeypatch, limit):
    monkeypatch.setattr(_grid, limit, 0)
    with pytest.raises(EarbenchError, match="may have at most 0"):
        read(CLEAN)


def test_renamed_and_selected_rows_keep_their_lines_and_headings(read):
    table = read("delta,Step,task\n9,1,A\n\n9,x,B\n9,2.0,b\n", columns={"delta": "step"})
    assert table.where({"task": "B", "delta": "2"}).lines.tolist() == [5]
    with pytest.raises(EarbenchError, match="line 4, column 'Step'"):
        table.where([False, True, True]).numbers("delta")
    with pytest.raises(EarbenchError, match=r"no row has 'C'\. Its values include: A, B, b"):
        table.where({"task": "C"})


def test_a_file_without_a_header_keeps_its_first_row():
    table = read_table(shared("data/psignifit/pooling_example_data.csv"), columns={"right": "2"})
    assert (len(table), table.numbers("right").sum(), len(set(table.text("1")))) == (400, 314, 320)


def test_a_number_in_the_data_is_not_taken_for_the_name_of_a_column(read):
    assert read("0.5,0\n0.7,1\n", expect=["1", "2"]).numbers("1").tolist() == [0.5, 0.7]


def test_a_psychopy_builder_file():
    path = shared("data/psychopy_builder/_lab10_2022-10-03_06h51.55.200.csv")
    main = read_table(path).where({"trials.thisN": "*"})
    assert (main.names[0], len(main), main.numbers("key_resp.corr").sum()) == ("cond", 8, 7)


def test_a_frame_reads_like_a_file():
    table = Table.from_frame(pd.DataFrame({"ID": ["a", None], "x": [0.1 + 0.2, np.nan]}))
    assert list(map(table.text, table.names)) == [["a", ""], ["0.30000000000000004", ""]]
    with pytest.raises(EarbenchError, match=r"^row 2, column 'x'"):
        table.numbers("x")


def test_reading_does_not_import_pandas():
    code = "import sys, earbench.store.tables; sys.exit('pandas' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@given(st.lists(st.text("=+-@'\",;\t\n aé1.").map(str.strip), min_size=1, max_size=6))
@example(["=1+1", "'=1", "-1.5", "@a", "-a"])
def test_written_text_is_no_formula_and_reads_back(read, cells):
    frame = pd.DataFrame({"trial": range(len(cells)), "=note": cells, "x": -1 / 3})
    text = write_csv(frame)
    for cell in (cell for row in csv.reader(io.StringIO(text)) for cell in row):
        assert not cell.lstrip().startswith(tuple("=+-@")) or np.isfinite(float(cell))
    table = read(text)
    assert table.text("=note") == cells
    assert set(table.numbers("x")) == {-1 / 3}


@given(
    st.lists(st.floats(-1e5, 1e5).map(lambda x: round(x, 2)), min_size=1, max_size=5),
    st.sampled_from([",.", ";.", ";,", "\t.", "\t,"]),
    st.sampled_from(["", "Title\n", "A title, with; marks\n\n"]),
    st.sampled_from(["\n", "\r\n", "\n\n"]),
)
def test_numbers_survive_any_mix_of_dialects(read, values, marks, title, newline):
    rows = ["a,b", *(f"{value},{-value}" for value in values)]
    text = title + newline.join(rows).translate(str.maketrans(",.", marks))
    assert read(text, expect=["a", "b"]).numbers("a").tolist() == values


@settings(max_examples=400)
@given(
    st.lists(st.sampled_from([*',;\t\n\r" .-e1\0éa', "sep=", "a,b\n", "000", "ms"])).map("".join)
)
def test_any_text_gives_a_table_or_one_clear_error(read, text):
    with suppress(EarbenchError):
        table = read(text, expect=["a"])
        for name in table.names:
            assert len(table.text(name)) == len(table) > 0
            assert not np.isinf(table.numbers(name, empty=True)).any()


def test_a_frames_text_keeps_its_apostrophe():
    assert Table.from_frame(pd.DataFrame({"listener": ["'=x"]})).text("listener") == ["'=x"]


def test_a_table_that_is_too_wide_is_not_taken_for_one_column(tmp_path):
    (path := tmp_path / "wide.csv").write_text("a," * 2100 + "b\n" + "1," * 2100 + "1", "utf-8")
    with pytest.raises(EarbenchError, match="at most 2,000 columns"):
        read_table(path)
