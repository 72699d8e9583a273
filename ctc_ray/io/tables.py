"""Reads a file of any supported format as a table. A new format is one function and one entry in READERS."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from ctc_ray.io.files import kind_of, parse_json, read_bytes, read_text
from labeling.errors import InputError

type Table = dict[str, list[Any]]

TEXT_NAMES = frozenset(
    """abstract body content description document headline lead message question snippet subject summary text
    title""".split()
)
_SEPARATORS = ",;\t|"
_ROWS_EXAMINED, _MAX_TITLE_ROWS = 200, 20


def read_table(path: Path, encoding: str | None = None) -> Table:
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    reader = _folder if path.is_dir() else READERS.get(kind_of(path))
    if reader is None:
        raise InputError(f"{path}: cannot tell the format; use one of {' '.join(READERS)}, or a folder of .txt files")
    table = reader(path, encoding)
    if not any(table.values()):
        raise InputError(f"{path} holds no documents")
    return table


def _folder(path: Path, encoding: str | None) -> Table:
    names = sorted(file.relative_to(path) for file in path.rglob("*") if file.is_file())
    names = [name for name in names if kind_of(name) in (".txt", ".md", "") and "/." not in f"/{name.as_posix()}"]
    return {"id": [name.as_posix() for name in names], "text": [read_text(path / name, encoding) for name in names]}


def _split_lines(text: str) -> list[str]:
    return re.split(r"\r\n?|\n", text.rstrip("\x1a"))  # str.splitlines would also split at U+2028


def _lines(path: Path, encoding: str | None) -> Table:
    return {"text": [line for line in _split_lines(read_text(path, encoding)) if line.strip()]}


def _json_lines(path: Path, encoding: str | None) -> Table:
    text = read_text(path, encoding)
    if re.match(r"\s*\[", text):
        return _json(path, encoding)
    lines = enumerate(_split_lines(text), 1)
    return from_records([parse_json(line, path, number) for number, line in lines if line.strip()], path)


def _json(path: Path, encoding: str | None) -> Table:
    text = read_text(path, encoding)
    if re.match(r"\s*\{[^\r\n]*\}\s*[\r\n]\s*\{", text):
        return _json_lines(path, encoding)
    stored = parse_json(text, path)
    if isinstance(stored, dict):
        lists = [value for value in stored.values() if isinstance(value, list)]
        if lists and all(
            len(one) == len(lists[0]) and not any(isinstance(cell, dict) for cell in one) for one in lists
        ):
            return {name: value for name, value in stored.items() if isinstance(value, list)}
        if stored and all(isinstance(value, dict) for value in stored.values()):
            raise InputError(f'{path} is keyed by column or id; save it as a list of objects (orient="records")')
        stored = stored.get("documents", lists[0] if len(lists) == 1 else None)
    if not isinstance(stored, list):
        raise InputError(f"{path} must hold one list of documents")
    return from_records(stored, path)


def from_records(records: Iterable[Any], where: object) -> Table:
    """Keys that differ only in letter case or outer spaces are one column."""
    rows = [{"text": record} if isinstance(record, str) else record for record in records if record not in (None, {})]
    table: Table = {}
    column_of: dict[str, list[Any]] = {}
    for number, row in enumerate(rows):
        if not isinstance(row, dict):
            raise InputError(f"{where}: document {number + 1} is neither an object nor a text")
        for key, value in row.items():
            if key not in column_of:
                same = (name for name in table if name.casefold() == key.strip().casefold())
                column_of[key] = table.setdefault(next(same, key.strip()), [None] * len(rows))
            column_of[key][number] = value
    return table


def _parquet(path: Path, encoding: str | None) -> Table:
    import pyarrow
    from pyarrow import parquet

    try:
        return parquet.ParquetFile(pyarrow.BufferReader(read_bytes(path))).read().to_pydict()
    except (pyarrow.ArrowException, OSError) as error:
        raise InputError(f"{path} is not a readable Parquet file") from error


def _spreadsheet(path: Path, encoding: str | None) -> Table:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(read_bytes(path)))
        visible = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
        sheets = {name: book.get_sheet_by_name(name, load_merged_cells=False).to_python() for name in visible}
    except CalamineError as error:
        raise InputError(f"{path} is not a readable spreadsheet") from error
    largest = max(sheets, key=lambda name: len(sheets[name]))
    rivals = [name for name, rows in sheets.items() if len(rows) > max(5, len(sheets[largest]) / 4)]
    if len(rivals) > 1:
        raise InputError(f"{path} has several sheets of data ({', '.join(rivals)}); save the one to use on its own")
    rows = [[cell_text(cell) for cell in row] for row in sheets[largest]]
    return _below_header([row for row in rows if any(row)], path)


def cell_text(cell: Any) -> str:
    """A cell as a person reads it: 7.0 is 7, and a missing value is blank."""
    if isinstance(cell, str):
        return cell.strip()
    if isinstance(cell, list | tuple):
        return "\n\n".join(map(cell_text, cell))
    if cell is None or str(cell) in ("nan", "<NA>", "NaT"):
        return ""
    return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else str(cell)


def _delimited(path: Path, encoding: str | None) -> Table:
    text = read_text(path, encoding).rstrip("\x1a")
    csv.field_size_limit(2**31 - 1)
    opening = text[:2_000_000]
    fits = {separator: _fit(opening, separator) for separator in _SEPARATORS}
    separator = max(fits, key=fits.__getitem__) if max(fits.values()) > (0.0, 0) else "\x1f"  # else one column
    # Tab-separated files are often written with no quoting at all.
    unquoted = separator in "\t\x1f" and re.search(rf'(?m)(?:^|{separator})"[^"\n]*"[^"\r\n{separator}]', text)
    quoting: Any = csv.QUOTE_NONE if unquoted else csv.QUOTE_MINIMAL
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, quoting=quoting, skipinitialspace=True)
    rows = [row for row in reader if any(row)]
    if not unquoted and rows and "\n" in rows[-1][-1] and not text.rstrip().endswith('"'):
        line = reader.line_num - rows[-1][-1].rstrip().count("\n")
        raise InputError(f"{path}, line {line}: a quotation mark is opened and never closed")
    return _below_header(rows, path)


def _fit(opening: str, separator: str) -> tuple[float, int]:
    """How well a separator explains the first rows: the share that are as wide as the header, and that width."""
    reader = csv.reader(io.StringIO(opening, newline=""), delimiter=separator, skipinitialspace=True)
    rows = [row for row in islice(reader, _ROWS_EXAMINED) if any(row)]
    header = _header_row(rows)
    below = rows[header + 1 :] or rows
    if not rows or len(rows[header]) < 2 or sum(len(row) > 1 for row in below) < 0.8 * len(below):
        return 0.0, 0
    if header and rows[0][0].strip().casefold() in TEXT_NAMES and len(rows[0]) == 1:
        return 0.0, 0  # one column, whose texts happen to hold the separator
    return sum(len(row) == len(rows[header]) for row in below) / len(below), len(rows[header])


def _header_row(rows: Sequence[Sequence[str]]) -> int:
    """The first row about as full as the table's usual rows. Titles and notes above it are narrower."""
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows[:_ROWS_EXAMINED]]
    usual = sorted(filled)[len(filled) * 3 // 4] if filled else 0
    for number, row in enumerate(rows[:_MAX_TITLE_ROWS]):
        named = any(cell.strip().casefold() in TEXT_NAMES for cell in row)
        if named and filled[number] >= min(usual, max(usual - 1, 2 - (not row[0].strip()))):
            return number
    return next((number for number, count in enumerate(filled[:_MAX_TITLE_ROWS]) if count >= usual), 0)


def _below_header(rows: list[list[str]], path: Path) -> Table:
    if not rows:
        return {}
    start = _header_row(rows)
    header = rows[start]
    body, width = [row for row in rows[start + 1 :] if row != header], len(header)
    for row in body:
        if len(row) != width:
            if any(cell.strip() for cell in row[width:]):
                raise InputError(
                    f"{path}: the row starting {' '.join(row)[:40]!r} has {len(row)} cells, but the header has {width};"
                    " put quotation marks around a text that holds the separator"
                )
            row += [""] * (width - len(row))
    table: Table = {}
    for number, name in enumerate(header):
        column, name = [row[number] for row in body], name.strip()
        if name.casefold() in map(str.casefold, table):
            raise InputError(f"{path} has two columns named {name!r}; rename one")
        if name or any(column):
            table[name or f"column {number + 1}"] = column
    return table


READERS: dict[str, Callable[[Path, str | None], Table]] = {
    ".csv": _delimited,
    ".tsv": _delimited,
    ".jsonl": _json_lines,
    ".ndjson": _json_lines,
    ".json": _json,
    ".xlsx": _spreadsheet,
    ".xls": _spreadsheet,
    ".ods": _spreadsheet,
    ".parquet": _parquet,
    ".txt": _lines,
}
