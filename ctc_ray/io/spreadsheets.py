"""Writes CSV that a spreadsheet shows as text."""

import csv
import io
import json
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from ctc_ray.io.atomic import replacing

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_NUMBER = re.compile(r"[+-]?[\d.,]+")


def _as_text(cell: Any) -> Any:
    """An apostrophe keeps a spreadsheet from running a cell as a formula."""
    if isinstance(cell, list | tuple | dict):
        return json.dumps(cell, ensure_ascii=False, default=str)
    return "'" + cell if type(cell) is str and _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(_as_text, header))
    writer.writerows(map(_as_text, row) for row in rows)
    content = text.getvalue()
    with replacing(path) as file:  # Excel reads UTF-8 only after a byte-order mark
        file.write(content.encode("utf-8" if content.isascii() else "utf-8-sig", "replace"))
