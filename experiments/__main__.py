"""Runs one experiment, or some of its parts."""

from importlib import import_module
from pathlib import Path
from typing import Annotated, Literal

import typer

from experiments.study import Study

Name = Literal["tuning-paper", "labels-paper", "quality", "search", "bench", "scale"]


def main(
    experiment: Name,
    data: Annotated[Path | None, typer.Option(help="A folder of corpora.  [default: the example]")] = None,
    out: Annotated[Path, typer.Option(help="Folder for tables and plots.")] = Path("results"),
    part: Annotated[list[str] | None, typer.Option(help="Run only this part; repeatable.")] = None,
    corpus: Annotated[list[str] | None, typer.Option(help="Use only this corpus; repeatable.")] = None,
    seeds: Annotated[int | None, typer.Option(help="Replaces each part's number of seeds.")] = None,
    evaluations: Annotated[int | None, typer.Option(help="Replaces each search's budget.")] = None,
    model: Annotated[str, typer.Option(help="The embedding model, or none.")] = "all-MiniLM-L6-v2",
) -> None:
    """Write an experiment's tables and plots. docs/benchmarks.md describes each."""
    parts = import_module(f"experiments.{experiment.replace('-', '_')}").PARTS
    if unknown := set(part or ()) - set(parts):
        raise typer.BadParameter(f"{experiment} has the parts {', '.join(parts)}, not {', '.join(unknown)}")
    study = Study(data, out, corpus or (), seeds, evaluations, None if model == "none" else model)
    for name in part or parts:
        parts[name](study)


if __name__ == "__main__":
    typer.run(main)
