"""The relabel and score commands."""

import json
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from ctc_ray.cli import options as o
from ctc_ray.cli.terminal import say, say_table
from labeling.errors import InputError
from labeling.settings import Settings

if TYPE_CHECKING:
    from ctc_ray.cli.steps import Source
    from ctc_ray.io.columns import Columns
    from labeling.clustering import Clustering

_CHANGES_SHOWN = 20
_ROWS = {
    "f1": "f1 comprehensibility",
    "f2": "f2 descriptiveness",
    "f3": "f3 discriminative power",
    "f4": "f4 uniqueness",
    "f5": "f5 non-redundancy",
    "relevance": "relevance",
    "random_relevance": "  of a random phrase",
    "name_coverage": "documents that hold their name",
    "name_match": "match with your labels' words",
    "clusters": "clusters in a group",
    "coverage": "coverage",
    "overlap": "overlap",
    "bcubed_f": "BCubed F on your labels",
    "paper_f": "exact-match F on your labels",
}
_HELP = "Ours, Carrot2's XML or JSON, BERTopic's document table, or a table with a cluster column."


def relabel(
    clustering: Annotated[Path, Argument(help=_HELP)],
    out: o.Out,
    corpus: o.OtherCorpus = None,
    query: o.Query = None,
    synonyms: o.Synonyms = None,
    rules: Annotated[str, Option(help="The rules to apply, in order.")] = "merge,complete,remove,choose",
    max_clusters: Annotated[int, Option(help="Keep the largest in each group; 0 keeps all.")] = Settings.max_clusters,
    phrases_per_label: Annotated[int, Option(help="Most phrases in a name.")] = Settings.phrases_per_label,
    optimal_length: Annotated[int, Option(help="Words in the ideal phrase.")] = Settings.optimal_length,
    phrase_overlap: Annotated[float, Option(help="Most a further phrase may repeat.")] = Settings.phrase_overlap,
    merge_threshold: Annotated[float, Option(help="Clusters that share more are one.")] = Settings.merge_threshold,
    word_boost: Annotated[float, Option(help="Favour for names rare elsewhere.")] = Settings.word_boost,
    single_term_boost: Annotated[float, Option(help="Weight of one-word names.")] = Settings.single_term_boost,
    keyword_boost: Annotated[float, Option(help="Favour for names with keywords.")] = Settings.keyword_boost,
    cluster_column: o.ClusterColumn = None,
    by: o.By = None,
    text: o.Text = None,
    id: o.Id = None,
    label: o.Label = None,
    group: o.Group = None,
    query_column: o.QueryColumn = None,
    language: o.Language = None,
    tag_separator: o.TagSeparator = None,
    encoding: o.Encoding = None,
    overwrite: o.Overwrite = False,
) -> None:
    """Repair the names of any clustering, and name clusters that have only a number."""
    from ctc_ray.cli import steps
    from ctc_ray.io import results
    from ctc_ray.io.columns import Columns
    from labeling import enhance, score

    results.check_folder(out, overwrite, [clustering, corpus or clustering])
    table_1 = phrases_per_label, optimal_length, phrase_overlap, merge_threshold, word_boost, single_term_boost
    settings = Settings(max_clusters, *table_1, keyword_boost, _synonyms(synonyms, encoding))
    asked = Columns(text or (), id, label, group, query_column)
    ((given, source),) = _open([clustering], corpus, asked, cluster_column, encoding, tag_separator, query, by)
    documents = source.corpus.documents(language)
    with results.new_folder(out):
        repaired = enhance(given, documents, rules=rules.replace(",", " ").split(), settings=settings)
    clusters = repaired.clusters
    if len({one.id for one in clusters} - {None}) < len(clusters):
        repaired = replace(repaired, clusters=[replace(one, id=f"c{at}") for at, one in enumerate(clusters, 1)])
    states = {"Before": given, "After": repaired}
    scores = {state: score(one, documents, synonyms=settings.synonyms) for state, one in states.items()}
    steps.deliver(out, source, repaired, language, [], name_scores=scores)
    counts = ", ".join(f"{count:,} {rule}" for rule, count in Counter(one.rule for one in repaired.changes).items())
    say(f"{len(given.clusters):,} clusters became {len(clusters):,}. Changes: {counts or 'none'}.")
    for change in repaired.changes[:_CHANGES_SHOWN]:
        before, after = (", ".join(labels)[:80] for labels in (change.before, change.after))
        say(f"  {change.rule}: {before or '(no name)'} → {after or '(removed)'}: {change.reason}")
    if repaired.changes[_CHANGES_SHOWN:]:
        say(f"  The other {len(repaired.changes) - _CHANGES_SHOWN:,} are in {out / 'changes.csv'}.")
    _say_scores({state: report.to_dict() for state, report in scores.items()})
    steps.say_where(out)


def score(
    clusterings: Annotated[list[Path], Argument(metavar="CLUSTERING...", help=_HELP)],
    corpus: o.OtherCorpus = None,
    as_json: Annotated[bool, Option("--json", help="Print JSON: an object, or a list for several.")] = False,
    csv: Annotated[Path | None, Option(metavar="FILE", help="Write a row for each system, group and cluster.")] = None,
    weights: Annotated[str, Option(help="Of f1 to f5 in relevance.")] = "1,1,1,1,1",
    query: o.Query = None,
    synonyms: o.Synonyms = None,
    cluster_column: o.ClusterColumn = None,
    text: o.Text = None,
    id: o.Id = None,
    label: o.Label = None,
    group: o.Group = None,
    query_column: o.QueryColumn = None,
    language: o.Language = None,
    tag_separator: o.TagSeparator = None,
    encoding: o.Encoding = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace the --csv file.")] = False,
) -> None:
    """Score the names of one or more clusterings, side by side."""
    from ctc_ray.io.columns import Columns
    from ctc_ray.io.spreadsheets import write_csv
    from ctc_ray.measures.quality import cluster_quality
    from labeling import scoring

    if csv and csv.exists() and not overwrite:
        raise InputError(f"{csv} exists; choose another file, or pass --overwrite")
    try:
        factors = [float(weight) for weight in weights.split(",")]
    except ValueError:
        raise InputError(f"--weights takes five numbers such as 1,1,1,1,1, not {weights!r}") from None
    asked, equal = Columns(text or (), id, label, group, query_column), _synonyms(synonyms, encoding)
    opened = _open(clusterings, corpus, asked, cluster_column, encoding, tag_separator, query)
    distinct = len({path.name for path in clusterings}) == len(clusterings)
    figures, rows = {}, []
    for path, (clustering, source) in zip(clusterings, opened, strict=True):
        system = path.name if distinct else str(path)
        report = scoring.score(clustering, source.corpus.documents(language), weights=factors, synonyms=equal)
        figures[system] = {"system": system} | report.to_dict() | cluster_quality(clustering, source.corpus)
        for number, one in enumerate(report.per_cluster, 1):
            described = [system, one.group, one.id or number, " | ".join(phrase for phrase, _ in one.phrases), one.size]
            rows.append([*described, *one.scores, one.random_relevance, one.name_coverage, one.name_match])
    if csv:
        companions = "random_relevance", "name_coverage", "name_match"
        write_csv(csv, ["system", "group", "cluster", "name", "size", *scoring.MEASURES, *companions], rows)
    if as_json:
        print(json.dumps(list(figures.values()) if len(clusterings) > 1 else figures[system], indent=2))
    else:
        _say_scores(figures)


def _open(
    paths: list[Path],
    corpus: Path | None,
    asked: Columns,
    cluster_column: str | None,
    encoding: str | None,
    tag_separator: str | None,
    query: str | None,
    by: str | None = None,
) -> list[tuple[Clustering, Source]]:
    """Each clustering with its documents: the given corpus, or its own, or the documents.csv beside it."""
    from ctc_ray.cli.steps import open_corpus
    from ctc_ray.io.clusterings import read_clustering

    opened, shared = [], None
    for path in paths:
        loaded = read_clustering(path, encoding, cluster_column)
        say(f"{path}: {len(loaded.clustering.clusters):,} clusters; names read from {loaded.names_from}.", stderr=True)
        if shared is None or corpus is None:
            table, own_query = loaded.documents(path, corpus, encoding)
            shared = open_corpus(path.name, table, asked, tag_separator, by, query or own_query, None, loaded.not_text)
        opened.append((loaded.with_ids(shared.corpus.document_ids()), shared))
    return opened


def _synonyms(path: Path | None, encoding: str | None) -> list[list[str]]:
    from ctc_ray.io.clusterings import read_synonyms

    return read_synonyms(path, encoding) if path else []


def _say_scores(figures: dict[str, dict[str, Any]]) -> None:
    rows = [["", *figures]]
    for key, name in _ROWS.items():
        values = [one.get(key) for one in figures.values()]
        if any(value is not None for value in values):
            rows.append(
                [name, *("" if value is None else f"{value:,.{1 if key == 'clusters' else 3}f}" for value in values)]
            )
    say_table(rows)
    if any(one["language"] != "english" for one in figures.values()):
        say("Only English has a lexicon. Here f1 asks only for no stop word at an edge, and f5 sees no synonyms.")
