"""Prints to the terminal. Users' text never reaches it as control codes or markup."""

import logging
import re
import sys
from collections.abc import Sequence

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def say(line: str = "", stderr: bool = False) -> None:
    stream = sys.stderr if stderr else sys.stdout
    encoding = stream.encoding or "utf-8"
    print(_CONTROLS.sub(" ", line).encode(encoding, "replace").decode(encoding), file=stream, flush=True)


def say_table(rows: Sequence[Sequence[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for first, *rest in rows:
        say("  " + "  ".join([first.ljust(widths[0]), *map(str.rjust, rest, widths[1:], strict=True)]))


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage(), stderr=True)


_NOTICES = _Notices()


def show_notices() -> None:
    for package in ("ctc_ray", "labeling"):
        logger = logging.getLogger(package)
        logger.setLevel(logging.INFO)
        logger.addHandler(_NOTICES)
        logger.propagate = False
