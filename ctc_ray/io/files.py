"""Bytes, text and JSON from a user's file."""

import gzip
import json
import re
import zlib
from pathlib import Path
from typing import Any

import charset_normalizer

from labeling.errors import InputError

MAX_BYTES = 4_000_000_000
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # what editors and Excel write; left free, the guess is often wrong


def kind_of(path: Path) -> str:
    """The extension, in lower case and past any .gz."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def read_bytes(path: Path) -> bytes:
    if not path.is_file():
        raise InputError(f"{path}: no such file")
    blocks, size = [], 0 if path.stat().st_size <= MAX_BYTES else MAX_BYTES + 1
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            while size <= MAX_BYTES and (block := file.read(1 << 26)):
                blocks.append(block)
                size += len(block)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{path} is not a whole gzip file") from error
    if size > MAX_BYTES:
        raise InputError(f"{path} is larger than the limit of {MAX_BYTES // 10**9} GB")
    return b"".join(blocks)


def read_text(path: Path, encoding: str | None = None) -> str:
    """Without the fence of a block that was pasted from Markdown."""
    text = _decode(read_bytes(path), path, encoding).removeprefix("\ufeff").replace("\0", "")
    fenced = re.fullmatch(r"```\w*\r?\n(.*)```\s*", text, re.DOTALL)
    return fenced[1] if fenced and "```" not in fenced[1] else text


def _decode(data: bytes, path: Path, encoding: str | None) -> str:
    if encoding:
        try:
            return data.decode(encoding)
        except (LookupError, UnicodeError) as error:
            raise InputError(f"{path} cannot be read as {encoding}: {error}") from error
    match = charset_normalizer.from_bytes(data, cp_isolation=_ENCODINGS, preemptive_behaviour=False).best()
    if match is None or str(match)[:200].count("\0") > 20:
        raise InputError(f"{path} is not UTF-8, UTF-16 or Windows-1252 text; if it is text, pass --encoding")
    return str(match)


def parse_json(text: str, where: object, line: int = 0) -> Any:
    try:
        return json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        raise InputError(f"{where}, line {line or error.lineno}: not valid JSON ({error.msg})") from error
    except (RecursionError, ValueError) as error:
        raise InputError(f"{where}: the JSON is nested too deeply, or holds an endless number") from error


def read_object(path: Path) -> dict[str, Any]:
    stored = parse_json(read_text(path), path)
    if not isinstance(stored, dict):
        raise InputError(f"{path} must hold a JSON object")
    return stored
