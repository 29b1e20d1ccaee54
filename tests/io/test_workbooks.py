"""A workbook is read as it is displayed, or rejected with the cause."""

import datetime
import zipfile

import openpyxl
import pytest
import xlwt

from scm.errors import InputError
from scm.experiment.design import load_design
from scm.io.tables import read_table

ROWS = [
    ["target", "prime", "condition"],
    ["storm", "sotrm", "related"],
    ["brick", "birck", "related"],
    ["storm", "julep", "unrelated"],
    ["brick", "julep", "unrelated"],
]


@pytest.fixture
def sheet():
    sheet = openpyxl.Workbook().active
    for row in ROWS:
        sheet.append(row)
    return sheet


@pytest.fixture
def load_trials(tmp_path):
    def save_and_load_trials(sheet, xml_edit=(b"", b""), sheet_name=None, **settings):
        sheet.parent.save(tmp_path / "saved.xlsx")
        with zipfile.ZipFile(tmp_path / "saved.xlsx") as saved, zipfile.ZipFile(tmp_path / "t.xlsx", "w") as edited:
            for name in saved.namelist():
                edited.writestr(name, saved.read(name).replace(b"<v />", b"<v/>").replace(*xml_edit))
        return load_design({"stimuli": tmp_path / "t.xlsx", "sheet": sheet_name, **settings}).trials

    return save_and_load_trials


def test_a_hidden_sheet_is_read_only_when_named(sheet, load_trials):
    hidden = sheet.parent.create_sheet("Old", 0)
    hidden["A1"], hidden["A2"], hidden.sheet_state = "target", "plant", "hidden"
    sheet.parent.active = 1
    assert len(load_trials(sheet)) == 4
    assert load_trials(sheet, sheet_name="old")["target"].tolist() == ["plant"]
    sheet["A1"] = "entry"
    with pytest.raises(InputError, match="no column 'target'"):
        load_trials(sheet)


def test_a_skipped_sheet_is_reported(sheet, load_trials, caplog):
    sheet.parent.create_sheet("Fillers")["A1"] = "plant"
    load_trials(sheet)
    assert "and not Fillers" in caplog.text


def test_hidden_rows_are_rejected_unless_empty(sheet, load_trials):
    sheet.row_dimensions[9].hidden = True
    assert len(load_trials(sheet)) == 4
    sheet.row_dimensions[3].hidden = True
    with pytest.raises(InputError, match=r"hidden or filtered out: 3\."):
        load_trials(sheet)


def test_a_hidden_column_is_used_only_when_named(sheet, load_trials):
    sheet.column_dimensions["B"].hidden = True
    with pytest.raises(InputError, match="'prime' is hidden"):
        load_trials(sheet)
    assert load_trials(sheet, columns={"prime": "prime"})["prime"][0] == "sotrm"


def test_a_merged_cell_applies_to_all_its_rows(sheet, load_trials):
    sheet.merge_cells("B4:B5")
    sheet.merge_cells("C2:C3")
    assert load_trials(sheet)[ROWS[0]].to_numpy().tolist() == ROWS[1:]


def test_cells_merged_across_columns_are_accepted_only_in_a_title(sheet, load_trials):
    sheet.insert_rows(1)
    sheet["A1"] = "Experiment 1"
    sheet.merge_cells("A1:C1")
    assert len(load_trials(sheet)) == 4
    sheet.merge_cells("A3:B3")
    with pytest.raises(InputError, match="row 3 has cells merged"):
        load_trials(sheet)


@pytest.mark.parametrize("stored", [b"<v/>", b"", b"<v>0</v>"])
def test_a_formula_without_a_value_is_rejected(sheet, load_trials, stored):
    sheet["B3"] = "=LOWER(A3)"
    with pytest.raises(InputError, match=r"formulas in B3 have no stored value\. Open the workbook"):
        load_trials(sheet, (b"<v/>", stored))


@pytest.mark.parametrize("value", ["brick", ""])
def test_formula_cell_returns_cached_value(sheet, load_trials, value):
    sheet["D1"], sheet["D3"] = "remark", "=A3"
    xml_edit = b'r="D3"><f>A3</f><v/>', f'r="D3" t="str"><f>A3</f><v>{value}</v>'.encode()
    assert load_trials(sheet, xml_edit)["remark"][1] == value


@pytest.mark.parametrize(
    ("cell", "value", "message"),
    [
        ("B3", "#REF!", "row 3, column 'prime': '#REF!' is a spreadsheet's error"),
        ("B3", "#NULL!", "is a spreadsheet's error"),
        ("C3", "#N/A", "row 3, column 'condition': '#N/A' is a spreadsheet's error"),
        ("A2", datetime.date(2020, 3, 1), "row 2, column 'target': '2020-03-01' is a date"),
        ("B2", datetime.time(12, 30), "is a date"),
        ("B2", 0, "missing value"),
        ("XFD1000000", "x", "limit of 50,000,000 cells"),
    ],
)
def test_cells_that_are_not_text_are_rejected(sheet, load_trials, cell, value, message):
    sheet[cell] = value
    with pytest.raises(InputError, match=message):
        load_trials(sheet)


def test_boolean_cell_is_accepted_only_for_english_vocabulary(sheet, load_trials):
    sheet["A2"] = False
    assert load_trials(sheet)["target"][0] == "false"
    with pytest.raises(InputError, match=r"row 2, column 'target'.* Boolean"):
        load_trials(sheet, vocabulary="german")
    sheet["A2"] = "FALSE"
    assert load_trials(sheet, vocabulary="german")["target"][0] == "false"


def test_xls_is_read_and_checked_like_xlsx(tmp_path):
    workbook = xlwt.Workbook()
    sheet = workbook.add_sheet("List")
    for row_index, row in enumerate([*ROWS, ["café", 33, 1.5]]):
        for column_index, value in enumerate(row):
            sheet.write(row_index, column_index, value)
    workbook.save(path := tmp_path / "t.xls")
    assert read_table(path, ["target"]).frame.to_numpy().tolist() == [*ROWS[1:], ["café", "33", "1.5"]]
    sheet.col(1).hidden = True
    workbook.save(path)
    assert read_table(path).hidden_columns == ["prime"]
    sheet.row(2).hidden = True
    workbook.save(path)
    with pytest.raises(InputError, match="hidden or filtered out: 3"):
        read_table(path)
