"""Split delimited text into rows, after detecting its separator."""

import csv
import io
import re
from collections.abc import Collection, Iterator
from itertools import islice, pairwise
from typing import NamedTuple

from scm.errors import InputError
from scm.io.layout import SAMPLE_ROW_COUNT, Row, find_header

_SEPARATORS = "\t;,| "  # in order of precedence among equal scores


class _SeparatorScore(NamedTuple):
    """How well a separator splits a text. Scores compare field by field, and the greatest wins."""

    has_expected_header: bool
    regularity: float  # 1 if most rows are as wide as the header, or else their fraction; -1 rules the separator out


def read_delimited_rows(
    text: str, source: object, expected_names: Collection[str], header_optional: bool = False
) -> list[Row]:
    """Return the non-empty rows of `text`, with whitespace stripped from each cell."""
    if declared := re.match(r'"?sep=([^"\r\n])"?[,;\t]*\n', text):  # Excel's declaration of the separator
        return _split_rows(text[declared.end() - 1 :], declared[1], source)
    try:
        separator = max(
            _SEPARATORS, key=lambda candidate: _score_separator(text, candidate, expected_names, header_optional)
        )
        return _split_rows(text, separator, source)
    except csv.Error as error:
        raise InputError(f"{source} is not a table: {error}.") from None


def _score_separator(
    text: str, separator: str, expected_names: Collection[str], header_optional: bool
) -> _SeparatorScore:
    lines = (line[0] for line in re.finditer(r"[^\n]*\n|[^\n]+", text))  # lazy, since only a sample is read
    sample = list(islice(_iterate_rows(lines, separator), SAMPLE_ROW_COUNT))
    if not sample:
        return _SeparatorScore(has_expected_header=False, regularity=0)
    header = find_header(sample, expected_names, header_optional)
    widths = [len(cells) for _, cells in sample[header.row_index :]]
    if separator == " " and widths[0] > 2 and set(widths[1:]) == {widths[0] + 1}:
        widths[0] += 1  # R writes no header cell for its row names
    regular_fraction = widths.count(widths[0]) / len(widths) if widths[0] > 1 else 0
    if separator == " " and (regular_fraction < 0.9 or re.search(r"[\t;]", text[:1000])):
        return _SeparatorScore(has_expected_header=False, regularity=-1)  # space is only a fallback separator
    return _SeparatorScore(header.is_recognized, regularity=1 if regular_fraction > 0.5 else regular_fraction)


def _iterate_rows(
    lines: Iterator[str], separator: str, is_strict: bool = False, has_quoting: bool = True
) -> Iterator[Row]:
    reader = csv.reader(
        lines,
        delimiter=separator,
        skipinitialspace=True,
        strict=is_strict,
        quoting=csv.QUOTE_MINIMAL if has_quoting else csv.QUOTE_NONE,
    )
    for raw_cells in reader:
        cells = list(map(str.strip, raw_cells))
        if any(cells):
            yield reader.line_num, cells


def _split_rows(text: str, separator: str, source: object) -> list[Row]:
    if separator != " " and not re.search(r'["\s]', text.replace(separator, "").replace("\n", "")):
        # Without quotes or padding, `str.split` gives the same rows faster.
        lines = enumerate(text.split("\n"), start=1)
        return [(number, line.split(separator)) for number, line in lines if line.strip(separator)]
    # Spaces after a closing quotation mark are harmless, but a strict reader rejects them.
    padding = rf'" +(?=[{re.escape(separator)}\n])' if separator != " " else r'" +(?=\n)'
    rows: list[Row] = []
    try:
        rows.extend(_iterate_rows(io.StringIO(re.sub(padding, '"', text)), separator, is_strict=True))
        invalid_row_number = _find_quoted_rows(rows, text, separator) if '"' in text else None
    except csv.Error:
        invalid_row_number = rows[-1][0] + 1 if rows else 1
    if invalid_row_number is None:
        return rows
    if separator in "\t ":  # these formats rarely quote cells, so treat quotes as literal characters
        return list(_iterate_rows(io.StringIO(text), separator, has_quoting=False))
    raise InputError(f"{source}, row {invalid_row_number}: a quotation mark is not closed where its cell ends.")


def _find_quoted_rows(rows: list[Row], text: str, separator: str) -> int | None:
    """Return the first line number of a record in which stray quotes enclose complete rows, or None."""
    lines = text.split("\n")
    for (start, _), (stop, cells) in pairwise([(0, [""]), *rows]):
        if stop > start + 1:
            record_lines = [line for line in lines[start:stop] if line.strip(f'{separator} "')]
            complete_count = sum(line.count(separator) >= len(cells) - 1 for line in record_lines)
            if 2 * complete_count > len(record_lines) > 1:
                return lines.index(record_lines[0], start) + 1
    return None
