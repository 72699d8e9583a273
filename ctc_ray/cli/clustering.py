"""The cluster and assign commands."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ctc_ray.cli import options as o
from ctc_ray.cli.terminal import say

_COUNTS_SHOWN = 40


def cluster(
    corpus: o.CorpusPath,
    out: o.Out,
    config: Annotated[
        str,
        Option(metavar="FILE|NAME", help="A config.json, or default, stc, zamir-etzioni, moe-elgesem, ga200, ga5000."),
    ] = "default",
    clusters: Annotated[int | None, Option(metavar="N", help="Steer towards about N clusters in each group.")] = None,
    naming: Annotated[
        str | None, Option(help="phrases (the trie's own), names (repaired), or rules (which also merge clusters).")
    ] = None,
    embeddings: o.Embeddings = None,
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
    """Cluster a corpus with a tuned or named configuration."""
    from ctc_ray.cli import steps
    from ctc_ray.clustering.result import cluster_corpus
    from ctc_ray.io import results
    from ctc_ray.io.columns import Columns
    from ctc_ray.io.recipes import embeddings_for, load_recipe
    from ctc_ray.io.tables import read_table

    results.check_folder(out, overwrite, [corpus, Path(config)])
    recipe = load_recipe(config, embeddings is not None, clusters=clusters, naming=naming, language=language)
    embeddings = embeddings_for(recipe, embeddings)
    asked = Columns(text or (), id, label, group, query_column)
    source = steps.open_corpus(corpus.name, read_table(corpus, encoding), asked, tag_separator, by, query, recipe)
    vectors = source.vectors(embeddings)
    with results.new_folder(out):
        result = cluster_corpus(source.corpus, source.recorded_in(recipe, embeddings), vectors)
    clustering = result.clustering()
    steps.deliver(out, source, clustering, result.recipe.language, results.write_model(out, result))
    steps.say_clusters(clustering, len(source.corpus), result.recipe.language)
    steps.say_where(out)


def assign(
    folder: Annotated[Path, Argument(metavar="DIR", help="A folder that tune, cluster or assign wrote.")],
    corpus: o.CorpusPath,
    out: o.Out,
    embeddings: o.Embeddings = None,
    by: o.By = None,
    text: o.Text = None,
    id: o.Id = None,
    label: o.Label = None,
    group: o.Group = None,
    query_column: o.QueryColumn = None,
    tag_separator: o.TagSeparator = None,
    encoding: o.Encoding = None,
    overwrite: o.Overwrite = False,
) -> None:
    """Put new documents into an earlier result's clusters, and cluster the rest as new topics."""
    from ctc_ray.cli import steps
    from ctc_ray.clustering import assign as assigning
    from ctc_ray.io import results
    from ctc_ray.io.columns import Columns
    from ctc_ray.io.model import load_model
    from ctc_ray.io.recipes import embeddings_for
    from ctc_ray.io.tables import read_table

    results.check_folder(out, overwrite, [corpus, folder])
    model = load_model(folder)
    embeddings = embeddings_for(model.recipe, embeddings)
    asked, query = Columns(text or (), id, label, group, query_column), model.corpus.queries.get(None)
    source = steps.open_corpus(corpus.name, read_table(corpus, encoding), asked, tag_separator, by, query, model.recipe)
    vectors = source.vectors(embeddings)
    with results.new_folder(out):
        result = assigning.with_new_topics(assigning.assign(model, source.corpus, vectors))
    clustering = result.clustering()
    written = results.write_model(out, assigning.extended(model, result))
    steps.deliver(out, source, clustering, model.recipe.language, written)
    known = len(model.clusters)
    for heading, part in (
        ("earlier clusters", clustering.clusters[:known]),
        ("new topics", clustering.clusters[known:]),
    ):
        filled = sorted((one for one in part if one.documents), key=lambda one: -len(one.documents))
        documents = {document for one in filled for document in one.documents}
        say(f"{len(documents):,} documents are in {len(filled):,} {heading}.")
        for one in filled[:_COUNTS_SHOWN]:
            say(f"{len(one.documents):>9,}  {one.id:<6} {one.name[:100]}")
        if filled[_COUNTS_SHOWN:]:
            say(f"{'':>9}  and {len(filled) - _COUNTS_SHOWN:,} smaller ones, in clusters.csv")
    say(f"{len(clustering.other):,} fit nowhere.")
    steps.say_where(out)
