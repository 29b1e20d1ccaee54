"""Read the rows of an xlsx or xls worksheet, and reject one whose stored cells differ from those displayed."""

import io
import logging
import zipfile
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from python_calamine import CalamineError, CalamineWorkbook, CellError, PasswordError, SheetTypeEnum, SheetVisibleEnum

from scm import limits
from scm.errors import InputError, format_list, format_suggestion
from scm.io.layout import Row, find_header, format_cell
from scm.io.sheet_state import SheetState, read_xls_state, read_xlsx_state

log = logging.getLogger(__name__)


class Sheet(NamedTuple):
    """A worksheet's non-empty rows, with what is needed to check that they are the rows displayed."""

    rows: list[Row]
    state: SheetState
    spanned_rows: set[int]  # numbers of the rows with a cell merged across columns


def read_sheet(
    content: bytes, source: object, expected_names: Collection[str], sheet_name: str | None, sheet_setting: str | None
) -> tuple[list[Row], set[int]]:
    """Return the non-empty rows and hidden column numbers of `sheet_name`, or of the only candidate sheet."""
    try:
        sheets = _load_sheets(content, source, sheet_name)
    except InputError:
        raise
    except PasswordError:
        raise InputError(f"{source} is password-protected. Save a copy without the password.") from None
    except Exception as error:  # a damaged workbook raises many types
        raise InputError(f"{source} cannot be read as an xlsx or xls workbook: {error}.") from None
    sheets = {name: sheet for name, sheet in sheets.items() if sheet.rows or sheet.state.uncomputed_cells}
    if not sheets:
        return [], set()
    matching_names = [
        name for name, sheet in sheets.items() if sheet.rows and find_header(sheet.rows, expected_names).is_recognized
    ]
    name, *alternatives = matching_names or sheets
    if alternatives:
        remedy = f"Name one with {sheet_setting}, or save it" if sheet_setting else "Save the right one"
        raise InputError(
            f"{source} has several sheets that could be meant: {format_list([name, *alternatives])}. "
            f"{remedy} as a file of its own."
        )
    if skipped_names := [other for other in sheets if other != name]:
        log.warning("%s: read the sheet '%s', and not %s.", source, name, format_list(skipped_names))
    _check_sheet(sheets[name], source, expected_names)
    return sheets[name].rows, sheets[name].state.hidden_columns


def lacks_sheet(path: Path, sheet_name: str) -> bool:
    """Return whether `path` is a readable workbook without the sheet `sheet_name`."""
    try:
        with CalamineWorkbook.from_path(path) as workbook:
            return sheet_name.casefold() not in map(str.casefold, workbook.sheet_names)
    except CalamineError:
        return False


def _load_sheets(content: bytes, source: object, sheet_name: str | None) -> dict[str, Sheet]:
    """Load the worksheet `sheet_name`, or all visible worksheets if it is None."""
    is_xlsx = content.startswith(b"PK")
    if is_xlsx:
        unpacked_size = sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(content)).infolist())
        if unpacked_size > limits.TABLE_BYTES:
            raise ValueError(f"it unpacks to more than the limit of {limits.TABLE_BYTES // 10**6} MB")
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
    worksheets = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    if sheet_name is None:
        names = [sheet.name for sheet in worksheets if sheet.visible == SheetVisibleEnum.Visible]
    else:
        names = [sheet.name for sheet in worksheets if sheet.name.casefold() == sheet_name.casefold()]
        if not names:
            suggestion = format_suggestion(sheet_name, workbook.sheet_names)
            raise InputError(f"{source} has no sheet '{sheet_name}'. {suggestion}")
    read_state = read_xlsx_state if is_xlsx else read_xls_state
    return {name: _load_sheet(workbook, name, read_state(content, name)) for name in names}


def _load_sheet(workbook: CalamineWorkbook, name: str, state: SheetState) -> Sheet:
    sheet = workbook.get_sheet_by_name(name, load_merged_cells=True)
    grid = [
        [value.value if isinstance(value, CellError) else format_cell(value) for value in values]
        for values in sheet.to_python(skip_empty_area=False, preserve_errors=True)
    ]
    spanned_rows = set()
    for (top, left), (bottom, right) in sheet.merged_cell_ranges:
        if top < len(grid) and left < len(grid[top]) and grid[top][left]:
            for cells in grid[top + 1 : bottom + 1]:  # the value is displayed across all of the range's rows
                cells[left] = grid[top][left]
            if right > left:
                spanned_rows.add(top + 1)
    return Sheet([(number, cells) for number, cells in enumerate(grid, start=1) if any(cells)], state, spanned_rows)


def _check_sheet(sheet: Sheet, source: object, expected_names: Collection[str]) -> None:
    if cells := sheet.state.uncomputed_cells:
        raise InputError(
            f"{source}: the formulas in {format_list(cells, 3)} have no stored value. "
            "Open the workbook in Excel or LibreOffice, and save it."
        )
    table_rows = {number for number, _ in sheet.rows[find_header(sheet.rows, expected_names).row_index :]}
    if hidden_rows := sorted(sheet.state.hidden_rows & table_rows):
        raise InputError(
            f"{source} has rows that are hidden or filtered out: {format_list(hidden_rows)}. "
            "Show them to include them, or delete them."
        )
    if spanned_rows := sheet.spanned_rows & table_rows:
        raise InputError(
            f"{source}, row {min(spanned_rows)} has cells merged across columns. Unmerge them, or delete the row."
        )
