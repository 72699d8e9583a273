"""The tune command."""

import signal
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from threading import Event
from time import monotonic
from typing import Annotated, Any

from typer import Exit, Option

from ctc_ray.cli import options as o
from ctc_ray.cli.terminal import say


def tune(
    corpus: o.CorpusPath,
    out: o.Out,
    address: Annotated[
        str | None, Option(help="Use Ray: local, auto, HOST:PORT or ray://…  [default: threads]")
    ] = None,
    workers: Annotated[int | None, Option(help="Threads or actors.  [default: up to one a core]")] = None,
    preset: Annotated[str | None, Option(help="The paper's loop: ga200 or ga5000.")] = None,
    space: Annotated[str, Option(help="full, or paper for the paper's 19 parameters alone.")] = "full",
    objective: Annotated[str, Option(help="bcubed, or paper for the paper's fitness.")] = "bcubed",
    embeddings: o.Embeddings = None,
    seed: Annotated[int, Option(help="Seed of the search and of the held-out split.")] = 0,
    max_evaluations: Annotated[int | None, Option(help="Stop after this many distinct configurations.")] = None,
    max_time: Annotated[float | None, Option(metavar="SECONDS", help="Finish in about this time.")] = None,
    patience: Annotated[int | None, Option(metavar="ROUNDS", help="Stop after this many rounds with no gain.")] = None,
    resume: Annotated[bool, Option("--resume", help="Continue the run in --out; budgets may be raised.")] = False,
    held_out: Annotated[float, Option(help="Share of the labels kept out of the search.")] = 0.2,
    population: Annotated[int | None, Option(help="Individuals in a generation.")] = None,
    keep: Annotated[float | None, Option(metavar="PERCENT", help="The fittest that survive a round.")] = None,
    mutation_rate: Annotated[float | None, Option(help="Share of the genes that mutate in a round.")] = None,
    mutate: Annotated[str | None, Option(help="Who mutates: population or offspring.")] = None,
    worker_wait: Annotated[float, Option(metavar="SECONDS", help="Wait this long when no Ray worker is left.")] = 300,
    by: o.By = None,
    text: o.Text = None,
    id: o.Id = None,
    label: o.Label = None,
    group: o.Group = None,
    query_column: o.QueryColumn = None,
    query: o.Query = None,
    language: o.Language = None,
    tag_separator: o.TagSeparator = None,
    encoding: o.Encoding = None,
    overwrite: o.Overwrite = False,
) -> None:
    """Find the configuration that fits your labels best, and cluster the corpus with it."""
    started = monotonic()
    from ctc_ray.cli import steps
    from ctc_ray.io import results
    from ctc_ray.io.columns import Columns
    from ctc_ray.io.tables import read_table
    from ctc_ray.progress import search_reporter, status_line
    from ctc_ray.search.holdout import check_labels
    from ctc_ray.search.options import Options
    from ctc_ray.search.tuning import Run, tune_corpus
    from ctc_ray.search.wording import summary_lines

    options = Options(
        space=space,
        objective=objective,
        preset=preset,
        seed=seed,
        language=language,
        held_out=held_out,
        population=population,
        keep=keep,
        mutation_rate=mutation_rate,
        mutate=mutate,
        patience=patience,
        max_evaluations=max_evaluations,
        max_time=max_time,
        address=address,
        workers=workers,
        worker_wait=worker_wait,
    )
    results.check_folder(out, overwrite or resume, [corpus], hint="--resume or --overwrite")
    asked = Columns(text or (), id, label, group, query_column)
    source = steps.open_corpus(corpus.name, read_table(corpus, encoding), asked, tag_separator, by, query)
    check_labels(source.corpus)
    vectors, interrupted = source.vectors(embeddings), Event()
    with ExitStack() as signals:
        catch = _catch_signals(signals, interrupted)
        with results.new_folder(out), status_line() as show:
            run = Run(out / results.CHECKPOINT, resume, started, interrupted, catch, search_reporter(show))
            tuned = tune_corpus(source.corpus, options, vectors, run)
        result = replace(tuned.result, recipe=source.recorded_in(tuned.result.recipe, embeddings))
        clustering, fitness = result.clustering(), [row["fitness"] for row in tuned.history]
        written = [*results.write_model(out, result), *results.write_search(out, tuned.summary, tuned.history)]
        steps.deliver(out, source, clustering, result.recipe.language, written, summary=tuned.summary, fitness=fitness)
    for line in summary_lines(tuned.summary):
        say(line)
    steps.say_clusters(clustering, len(source.corpus), result.recipe.language)
    steps.say_where(out)
    if tuned.failure or interrupted.is_set():
        say(f"ctc-ray: stopped early ({tuned.summary['stopped']}); the run is saved, and --resume continues it", True)
        raise Exit(1 if tuned.failure else 130)


def _catch_signals(stack: ExitStack, interrupted: Event) -> Callable[[], None]:
    """Until the search starts, Ctrl-C and SIGTERM abort. The result makes the first of them end the search instead."""

    def finish(number: int, frame: Any) -> None:
        interrupted.set()
        signal.signal(signal.SIGINT, signal.default_int_handler)  # a second Ctrl-C does not wait

    def catch() -> None:  # after Ray has started, since Ray sets a handler of its own
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, finish)

    for number in (signal.SIGINT, signal.SIGTERM):
        stack.callback(signal.signal, number, signal.signal(number, signal.default_int_handler))
    return catch
