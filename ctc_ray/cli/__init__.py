"""The ctc-ray command. Commands import their work late, so that --help needs neither Ray nor numba."""

import gc
import sys

import typer

from ctc_ray.cli import clustering, naming, tuning
from ctc_ray.cli.terminal import say, show_notices
from labeling.errors import InputError

GC_THRESHOLD = 200_000  # a large corpus is millions of objects, which the collector would walk again and again
app = typer.Typer(
    help="Group texts into clusters with readable names, and tune the clustering on a labelled sample.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (tuning.tune, clustering.cluster, clustering.assign, naming.relabel, naming.score):
    app.command()(command)


def main(arguments: list[str] | None = None) -> int:
    show_notices()
    gc.set_threshold(GC_THRESHOLD)
    try:
        return app(arguments, "ctc-ray", standalone_mode=False) or 0
    except InputError as error:
        message, status = str(error), 2
    except OSError as error:
        message, status = f"{error.filename or 'cannot write'}: {error.strerror or error}", 1
    except MemoryError:
        message, status = "out of memory; see the limits in docs/formats.md", 1
    except typer.Abort:
        message, status = "interrupted", 130
    except typer.TyperException as error:
        if not (arguments or sys.argv[1:]):
            print(error.format_message())
            return 0
        message, status = error.format_message(), 2
    say(f"ctc-ray: {message}", stderr=True)
    return status
