"""The files of a result folder."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ctc_ray.clustering.result import Result
from ctc_ray.corpus import Corpus
from ctc_ray.io.atomic import write_json
from ctc_ray.io.columns import ADDED_COLUMNS, find
from ctc_ray.io.model import MODEL, VECTORS, save_model
from ctc_ray.io.spreadsheets import write_csv
from ctc_ray.io.tables import Table, cell_text
from ctc_ray.measures.reuse import longest_shared_phrases
from labeling.clustering import Clustering
from labeling.errors import InputError

CHECKPOINT, REPORT = "checkpoint.json", "report.html"
FILES = (
    *("clusters.json", "clusters.csv", "documents.csv", "config.json", "history.csv", "summary.json", "changes.csv"),
    *(MODEL, VECTORS, CHECKPOINT, REPORT),
)
MAX_BY_VALUES = 1000


def check_folder(folder: Path, overwrite: bool, inputs: Sequence[Path] = (), hint: str = "--overwrite") -> None:
    """Refuse, before any long work, a folder whose files would be lost."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file; --out takes a folder")
    present = [folder / name for name in FILES if (folder / name).exists()]
    for path in inputs:
        if path.exists() and any(path.samefile(other) for other in [*present, *([folder] if present else [])]):
            raise InputError(f"{path} is read by this command and would be overwritten; choose another --out")
    if present and not overwrite:
        raise InputError(f"{folder} already holds a result ({present[0].name}); choose another --out, or pass {hint}")


@contextmanager
def new_folder(folder: Path) -> Iterator[None]:
    """Make the folder before the work, to fail early if that is not allowed; work that fails leaves no empty one."""
    existed = folder.exists()
    folder.mkdir(parents=True, exist_ok=True)
    try:
        yield
    except BaseException:
        if not existed and not any(folder.iterdir()):
            folder.rmdir()
        raise


def remove_stale(folder: Path, written: Sequence[str]) -> None:
    """What an earlier result left must not pass for part of this one."""
    for name in set(FILES) - set(written):
        (folder / name).unlink(missing_ok=True)


def by_column(table: Table, name: str) -> list[str]:
    """The values that `--by` counts. `date:month` and `date:year` cut an ISO date."""
    column, _, unit = name.rpartition(":") if not find(table, name) else (name, "", "")
    found, width = find(table, column), {"year": 4, "month": 7, "": None}.get(unit, 0)
    if found is None or width == 0:
        raise InputError(f"there is no column {name!r}; the columns are {', '.join(table)[:300]}")
    values = list(map(cell_text, table[found]))
    for value in values if width else ():
        if value and not (value[:4].isdigit() and value[4:5] == "-"):
            raise InputError(f"{value!r} in {found!r} is not a date such as 2024-03-31")
    values = [value[:width] or "(blank)" for value in values]
    if len(set(values)) > MAX_BY_VALUES:
        raise InputError(
            f"{name!r} has {len(set(values)):,} values, and --by takes {MAX_BY_VALUES:,}; try {name}:month"
        )
    return values


def write_model(folder: Path, model: Result) -> list[str]:
    write_json(folder / "config.json", model.recipe.to_dict(), indent=2)
    save_model(folder, model)
    return ["config.json", MODEL, *[VECTORS] * (model.vectors is not None)]


def write_search(folder: Path, summary: dict[str, Any], history: list[dict[str, Any]]) -> list[str]:
    write_json(folder / "summary.json", summary, indent=2)
    write_csv(
        folder / "history.csv", list(history[0]) if history else ["evaluation"], (list(row.values()) for row in history)
    )
    return ["summary.json", "history.csv", CHECKPOINT]


def write_clustering(
    folder: Path, clustering: Clustering, corpus: Corpus, table: Table, by: list[str] | None
) -> list[str]:
    """`table` holds the user's rows, in the corpus's order."""
    write_json(folder / "clusters.json", clustering.to_dict(), indent=1 if len(corpus) < 200_000 else None)
    write_csv(folder / "clusters.csv", *cluster_rows(clustering, corpus, by))
    rewritten = set(ADDED_COLUMNS) <= set(table)  # an earlier documents.csv
    own = {name: cells for name, cells in table.items() if not (rewritten and name in ADDED_COLUMNS)}
    header = [f"{name} (original)" if name.casefold() in ADDED_COLUMNS else name for name in own]
    rows = zip(zip(*own.values(), strict=True), document_rows(clustering, corpus), strict=True)
    write_csv(folder / "documents.csv", [*header, *ADDED_COLUMNS], (cells + added for cells, added in rows))
    if clustering.changes:
        changes = [
            (one.group, one.rule, " | ".join(one.before), " | ".join(one.after), one.reason)
            for one in clustering.changes
        ]
        write_csv(folder / "changes.csv", ["group", "rule", "before", "after", "reason"], changes)
    return ["clusters.json", "clusters.csv", "documents.csv", *["changes.csv"] * bool(clustering.changes)]


def cluster_rows(
    clustering: Clustering, corpus: Corpus, by: list[str] | None = None
) -> tuple[list[str], list[list[Any]]]:
    row_of, texts = {document: row for row, document in enumerate(corpus.document_ids())}, corpus.texts()
    members = [[row_of[document] for document in cluster.documents] for cluster in clustering.clusters]
    phrases = longest_shared_phrases([[texts[row] for row in rows] for rows in members])
    values, lines = sorted(set(by or ())), []
    for cluster, rows, phrase in zip(clustering.clusters, members, phrases, strict=True):
        counts = Counter(by[row] for row in rows) if by else Counter()
        described = [cluster.id, cluster.group, cluster.name, " | ".join(cluster.labels[1:]), len(rows), phrase]
        lines.append(described + [counts[value] for value in values])
    return ["cluster", "group", "name", "further_names", "size", "longest_shared_phrase", *values], lines


def document_rows(clustering: Clustering, corpus: Corpus) -> Iterator[tuple[Any, ...]]:
    """ADDED_COLUMNS for each document. Its cluster is the one where it is strongest."""
    memberships = defaultdict(list)
    for number, cluster in enumerate(clustering.clusters):
        strengths = cluster.extra.get("strengths") or [1.0] * len(cluster.documents)
        for document, strength in zip(cluster.documents, strengths, strict=True):
            memberships[document].append((-strength, number))
    for document in corpus.document_ids():
        if document in memberships:
            (strength, number), *further = sorted(memberships[document])
            main = clustering.clusters[number]
            yield main.id, main.name, -strength, " ".join([clustering.clusters[at].id or "" for _, at in further])
        else:
            yield None, "Other topics", None, ""
