"""Worksheet state that python-calamine omits: hidden rows and columns, and formulas without values."""

import io
import re
import zipfile
from typing import NamedTuple
from xml.etree import ElementTree

from scm import limits

_MAX_COLUMN_NUMBER = 2**14
# Regular expressions, because a second XML parse would take several times as long as calamine's whole read.
_HIDDEN = rb'[^>]*\b(?:hidden="(?:1|true)"|ht="0"|width="0")[^>]*>'
_FORMULA_CELL = (
    rb'<(?:\w+:)?c r="(\w+)"([^>]*)>\s*<(?:\w+:)?f\b[^>]*?(?:/>|>[^<]*</[\w:]+>)\s*(<(?:\w+:)?v\b[^>]*>[^<]*)?'
)


class SheetState(NamedTuple):
    """The parts of a worksheet whose stored values differ from what a spreadsheet program displays."""

    hidden_rows: set[int]  # numbered from 1
    hidden_columns: set[int]  # numbered from 1
    uncomputed_cells: list[str]  # such as B2


def read_xls_state(content: bytes, sheet_name: str) -> SheetState:
    """Read the hidden rows and columns of `sheet_name` in an xls workbook."""
    import xlrd

    workbook = xlrd.open_workbook(file_contents=content, formatting_info=True, on_demand=True, logfile=io.StringIO())
    sheet = workbook.sheet_by_name(sheet_name)
    hidden_rows = {index + 1 for index, row in sheet.rowinfo_map.items() if row.hidden}
    hidden_columns = {index + 1 for index, column in sheet.colinfo_map.items() if column.hidden}
    return SheetState(hidden_rows, hidden_columns, uncomputed_cells=[])


def read_xlsx_state(content: bytes, sheet_name: str) -> SheetState:
    """Read the hidden rows and columns, and the uncomputed formulas, of `sheet_name` in an xlsx workbook."""
    archive = zipfile.ZipFile(io.BytesIO(content))
    workbook_xml = archive.read("xl/workbook.xml")
    xml = archive.read(_find_sheet_path(archive, workbook_xml, sheet_name))
    _check_extent(xml)
    hidden_rows = {_parse_integer_attribute(tag, b"r") for tag in re.findall(rb"<(?:\w+:)?row\b" + _HIDDEN, xml)}
    return SheetState(hidden_rows, _find_hidden_columns(xml), _find_uncomputed_cells(xml, workbook_xml))


def _find_hidden_columns(sheet_xml: bytes) -> set[int]:
    numbers: set[int] = set()
    for tag in re.findall(rb"<(?:\w+:)?col\b" + _HIDDEN, sheet_xml.partition(b"sheetData")[0]):
        first_number = _parse_integer_attribute(tag, b"min")
        last_number = min(_parse_integer_attribute(tag, b"max"), _MAX_COLUMN_NUMBER)
        numbers.update(range(first_number, last_number + 1))
    return numbers


def _find_uncomputed_cells(sheet_xml: bytes, workbook_xml: bytes) -> list[str]:
    if not re.search(rb"</(?:\w+:)?f>", sheet_xml):
        return []
    # XlsxWriter stores 0 for every formula, and asks for recalculation on opening.
    has_placeholders = re.search(rb'fullCalcOnLoad="(1|true)"', workbook_xml)
    references = []
    for reference, attributes, value_element in re.findall(_FORMULA_CELL, sheet_xml):
        value = value_element.partition(b">")[2].strip()
        is_string_result = value_element and b't="str"' in attributes  # which may be empty
        is_missing = not value and not is_string_result
        if is_missing or (has_placeholders and value == b"0"):
            references.append(reference.decode())
    return references


def _find_sheet_path(archive: zipfile.ZipFile, workbook_xml: bytes, sheet_name: str) -> str:
    sheets = ElementTree.fromstring(workbook_xml).iterfind("{*}sheets/{*}sheet")
    attributes_by_sheet = {sheet.get("name"): sheet.attrib for sheet in sheets}
    # The namespace of the `id` attribute differs between strict and transitional xlsx.
    relation_ids = [value for key, value in attributes_by_sheet[sheet_name].items() if key.endswith("}id")]
    relations = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets_by_id = {relation.get("Id"): relation.attrib["Target"] for relation in relations}
    target = targets_by_id[relation_ids[0]]
    return target[1:] if target.startswith("/") else f"xl/{target}"


def _parse_integer_attribute(tag: bytes, attribute: bytes) -> int:
    if not (match := re.search(rb"\b" + attribute + rb'="(\d+)"', tag)):
        raise ValueError(f"it has hidden rows or columns without the XML attribute '{attribute.decode()}'")
    return int(match[1])


def _check_extent(xml: bytes) -> None:
    """Reject a sheet above `limits.SHEET_CELLS`: calamine allocates the bounding rectangle of the non-empty cells."""
    if not (columns := set(re.findall(rb'c r="([A-Z]{2,3})\d+"[^>/]*>', xml))):
        return
    column_count = max(map(_parse_column_name, columns))
    row_count = max(map(int, re.findall(rb'c r="[A-Z]+(\d+)"[^>/]*>', xml)))
    if row_count * column_count > limits.SHEET_CELLS:
        raise ValueError(f"a sheet spans more than the limit of {limits.SHEET_CELLS:,} cells")


def _parse_column_name(name: bytes) -> int:
    """Return the number of a column such as `AB`, counting from 1."""
    number = 0
    for code in name:
        number = 26 * number + code - ord("A") + 1
    return number
