"""Puts new documents into the clusters of an earlier result."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ctc_ray.clustering.attach import dense_closeness, word_closeness
from ctc_ray.clustering.named import named
from ctc_ray.clustering.ranking import Ranked, rank_neighbours
from ctc_ray.clustering.result import NamedCluster, Result, cluster_corpus
from ctc_ray.clustering.strengths import WEAKEST
from ctc_ray.corpus import Corpus
from ctc_ray.index.group import read_group
from ctc_ray.index.neighbours import find_neighbours
from ctc_ray.index.nodes import VIEWS, build_views
from labeling.arrays import Array, frozen, group_by, kernel
from labeling.errors import InputError
from labeling.language.tokens import fingerprints

_VOTERS = 12
# A document fits if it is at least this share as close to the centroid as the members are. Reports of one event
# resemble each other far more than those of a like event do, so stories ask for more.
_FIT, _STORY_FIT = 0.3, 0.6


def assign(model: Result, corpus: Corpus, vectors: Array | None = None) -> Result:
    """The model's clusters, in its order, holding the new documents that fit them. Each is judged on its own."""
    both, all_vectors = _joined(model, corpus, vectors)
    known, (main, strength) = len(model.corpus), model.main_clusters()
    main, strength = np.append(main, np.full(len(corpus), -1)), np.append(strength, np.zeros(len(corpus)))
    prints = fingerprints(both.texts())
    for group, members in both.rows_by_group().items():
        rows = np.array(members)
        old, new = rows[rows < known], rows[rows >= known]
        if not len(old) or not len(new):
            continue
        old = old[np.unique(prints[old], return_index=True)[1]]
        twin = old[np.minimum(prints[old].searchsorted(prints[new]), len(old) - 1)]
        seen = prints[twin] == prints[new]
        main[new[seen]], strength[new[seen]] = main[twin[seen]], strength[twin[seen]]
        if len(new := new[~seen]):
            main[new], strength[new] = _nearest_clusters(model, both, group, old, new, main[old], all_vectors)
    members_of = group_by(main[known:].astype(np.int32), len(model.clusters))
    clusters = [
        cluster._replace(rows=members_of.row(number), strengths=strength[known + members_of.row(number)])
        for number, cluster in enumerate(model.clusters)
    ]
    return Result(corpus, model.recipe, clusters, (), vectors)


def with_new_topics(assigned: Result) -> Result:
    """Cluster the documents that fitted nowhere, under ids that continue the model's."""
    left = np.flatnonzero(assigned.main_clusters()[0] < 0)
    if len(left) < 2:
        return assigned
    vectors = None if assigned.vectors is None else assigned.vectors[left]
    found = cluster_corpus(assigned.corpus.select(left.tolist()), replace(assigned.recipe, clusters=None), vectors)
    last = max((int(one.id[1:]) for one in assigned.clusters if one.id[1:].isdecimal()), default=0)
    topics = [one._replace(id=f"c{last + at}", rows=left[one.rows]) for at, one in enumerate(found.clusters, 1)]
    return replace(assigned, clusters=[*assigned.clusters, *topics])


def extended(model: Result, assigned: Result) -> Result:
    """A model that has seen both batches."""
    corpus, vectors = _joined(model, assigned.corpus, assigned.vectors)
    clusters: list[NamedCluster] = [one._replace(rows=one.rows + len(model.corpus)) for one in assigned.clusters]
    for number, old in enumerate(model.clusters):
        new = clusters[number]
        clusters[number] = new._replace(
            rows=np.append(old.rows, new.rows), strengths=np.append(old.strengths, new.strengths)
        )
    return Result(corpus, model.recipe, clusters, (), vectors)


def _joined(model: Result, corpus: Corpus, vectors: Array | None) -> tuple[Corpus, Array | None]:
    old = model.corpus
    new = {name.casefold(): column for name, column in corpus.fields.items()}
    if len(old.fields) == len(new) == 1:
        new = {name.casefold(): corpus.texts() for name in old.fields}
    if set(new) != set(map(str.casefold, old.fields)):
        raise InputError(f"the model has the fields {', '.join(old.fields)}, not {', '.join(corpus.fields)}")
    if (old.groups is None) != (corpus.groups is None):
        raise InputError("the model and the new documents must both have groups, or neither")
    fields = {name: column + new[name.casefold()] for name, column in old.fields.items()}
    groups = None if old.groups is None or corpus.groups is None else old.groups + corpus.groups
    both = Corpus(fields, None, None, groups, corpus.queries | old.queries)
    if model.vectors is None:
        return both, None
    if vectors is None or vectors.shape[1] != model.vectors.shape[1]:
        raise InputError(
            f"this model needs embeddings with {model.vectors.shape[1]} columns, of the kind it was fitted on"
        )
    return both, np.concatenate([model.vectors, vectors])


def _nearest_clusters(
    model: Result, both: Corpus, group: str | None, old: Array, new: Array, cluster: Array, vectors: Array | None
) -> tuple[Array, Array]:
    """The neighbours vote, and the centroid of the cluster that wins says whether the document fits."""
    config = model.recipe.configs[0] if model.recipe.configs[0].uses_neighbours else named("default")
    rows, known = np.append(old, new), len(old)
    text = read_group(both, rows.tolist(), model.recipe.language or "english", both.query_of(group))
    wanted = [view for view, share in zip(VIEWS, config.view_mix, strict=True) if share]
    views, story_likeness = build_views(
        text, np.arange(len(rows)), known, wanted, None if vectors is None else vectors[rows]
    )
    neighbours = find_neighbours([views[view] if view in wanted else None for view in VIEWS], len(rows), _VOTERS, known)
    ranked = rank_neighbours(frozen(neighbours), np.array(config.view_mix, np.float32), _VOTERS)
    member_of = np.append(cluster, np.full(len(new), -1)).astype(np.int32)
    asked, strength = _vote(ranked, member_of, known)
    members, askers = group_by(member_of, len(model.clusters)), group_by(asked, len(model.clusters))
    closeness = word_closeness(views["words"], member_of, members, askers)
    if "embeddings" in views:
        closeness = (closeness + dense_closeness(views["embeddings"], member_of, members, askers)) / 2
    close = np.zeros(len(rows))
    close[askers.items] = closeness
    usual = _usual_closeness(close[:known], cluster, len(model.clusters))
    fits = close[known:] > np.interp(story_likeness, (0, 1), (_FIT, _STORY_FIT)) * usual[asked[known:]]
    return np.where(fits, asked[known:], -1), np.where(fits, np.maximum(strength[known:], WEAKEST), 0)


def _usual_closeness(close: Array, cluster: Sequence[int] | Array, clusters: int) -> Array:
    """Per cluster, its members' mean closeness, drawn towards that of all members. The last entry serves −1."""
    keys = np.asarray(cluster) % (clusters + 1)
    overall = close.sum() / max((keys < clusters).sum(), 1)
    return (np.bincount(keys, close, clusters + 1) + 2 * overall) / (np.bincount(keys, minlength=clusters + 1) + 2)


@kernel
def _vote(ranked: Ranked, cluster: Array, known: int) -> tuple[Array, Array]:
    chosen, share = cluster.copy(), np.zeros(len(cluster))
    for node in range(known, len(cluster)):
        weights, near = ranked.cosine[node].astype(np.float64) ** 3 / np.arange(2, _VOTERS + 2), ranked.nearest[node]
        for rank in range(ranked.found[node]):
            candidate, votes = cluster[near[rank]], 0.0
            for other in range(ranked.found[node]):
                votes += weights[other] * (cluster[near[other]] == candidate)
            if candidate >= 0 and votes / weights.sum() > share[node]:
                chosen[node], share[node] = candidate, votes / weights.sum()
    return chosen, share
