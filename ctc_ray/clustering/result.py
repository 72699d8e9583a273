"""Clusters a whole corpus, and names the clusters."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from ctc_ray.clustering.cache import Cache
from ctc_ray.clustering.names import frequent_words, phrase_names
from ctc_ray.clustering.pipeline import Found, find_clusters, needs, ranked_neighbours
from ctc_ray.clustering.recipe import Recipe
from ctc_ray.clustering.steering import find_about
from ctc_ray.clustering.strengths import neighbour_strengths, phrase_strengths, strongest
from ctc_ray.corpus import Corpus
from ctc_ray.index.group import Group, index_corpus
from labeling.arrays import Array, Lists, lists_of, take
from labeling.clustering import Change, Cluster, Clustering
from labeling.collection import Collection
from labeling.enhancing import repair, resolve_rules
from labeling.errors import InputError
from labeling.rules import RULES, Context, Draft
from labeling.settings import Settings

# Names made from nothing gain from saying the cluster's keywords. Repaired names keep closer to what they were.
_NAMING = Settings(word_boost=0.3, single_term_boost=0.8, keyword_boost=1.5)


class NamedCluster(NamedTuple):
    id: str
    group: str | None
    labels: Sequence[str]
    rows: Array  # of the corpus
    strengths: Array  # beside the rows
    words: Sequence[str] = ()  # the paper's label


@dataclass(frozen=True)
class Result:
    corpus: Corpus
    recipe: Recipe
    clusters: Sequence[NamedCluster]  # group by group, largest first
    changes: Sequence[Change] = ()
    vectors: Array | None = field(default=None, repr=False)

    def main_clusters(self) -> tuple[Array, Array]:
        """Each row's strongest cluster (−1 for none) and its strength there. The larger cluster wins a tie."""
        return strongest(*self.memberships(), len(self.corpus))

    def memberships(self) -> tuple[Lists, Array]:
        """Each cluster's rows, and the strength beside each."""
        starts = np.array([0, *accumulate(len(one.rows) for one in self.clusters)])
        rows = np.concatenate([np.empty(0, np.int64), *(one.rows for one in self.clusters)])
        return Lists(starts, rows), np.concatenate([np.empty(0), *(one.strengths for one in self.clusters)])

    def clustering(self) -> Clustering:
        ids, clusters = self.corpus.document_ids(), []
        for cluster in self.clusters:
            order = np.argsort(cluster.rows)
            extra = {"strengths": cluster.strengths[order].round(3).tolist()}
            extra |= {"words": list(cluster.words)} if cluster.words else {}
            documents = [ids[row] for row in cluster.rows[order].tolist()]
            clusters.append(Cluster(cluster.labels, documents, cluster.id, cluster.group, extra))
        other = [ids[row] for row in np.flatnonzero(self.main_clusters()[0] < 0).tolist()]
        return Clustering(clusters, other, self.changes)


def cluster_corpus(corpus: Corpus, recipe: Recipe, vectors: Array | None = None, with_words: bool = True) -> Result:
    if recipe.needs_embeddings and vectors is None:
        raise InputError("this configuration needs embeddings; pass vectors of the kind it was tuned with")
    for name in {name for config in recipe.configs for name in config.fields} - set(corpus.fields):
        raise InputError(f"the configuration uses the field {name!r}, but the fields are {', '.join(corpus.fields)}")
    groups = index_corpus(corpus, needs(recipe.configs), recipe.language, vectors)
    return cluster_groups(corpus, groups, recipe, vectors, with_words)


def cluster_groups(
    corpus: Corpus, groups: Sequence[Group], recipe: Recipe, vectors: Array | None, with_words: bool = True
) -> Result:
    clusters: list[NamedCluster] = []
    changes: list[Change] = []
    for group in groups:
        cache = Cache()
        found = find(group, recipe, cache)
        if recipe.naming == "phrases":
            named = _named_by_trie(group, found, recipe, with_words)
        else:
            named = _named_by_rules(group, found, recipe, cache, changes)
        for labels, documents, strengths, words in sorted(named, key=lambda one: -len(one[1])):
            clusters.append(
                NamedCluster(f"c{len(clusters) + 1}", group.name, labels, group.rows[documents], strengths, words)
            )
    recipe = replace(recipe, language=groups[0].language, text=tuple(corpus.fields))
    return Result(corpus, recipe, clusters, changes, vectors if recipe.needs_embeddings else None)


def find(group: Group, recipe: Recipe, cache: Cache) -> Found:
    if recipe.clusters:
        return find_about(recipe.clusters, group.index, recipe.configs, cache)
    return find_clusters(group.index, recipe.configs, cache)


type Named = tuple[Sequence[str], Array, Array, Sequence[str]]  # labels, documents, strengths, words


def _named_by_trie(group: Group, found: Found, recipe: Recipe, with_words: bool) -> Iterator[Named]:
    clusters, base, parts = found
    assert base is not None and parts is not None
    strengths, starts = phrase_strengths(clusters, parts, base, group.index.size), clusters.starts.tolist()
    for number, labels in enumerate(phrase_names(group, base, parts, recipe.configs[0].phrases_per_name)):
        members = slice(starts[number], starts[number + 1])
        words = frequent_words(group, base, parts.row(number)) if with_words else ()
        yield labels, clusters.items[members], strengths[members], words


def _named_by_rules(group: Group, found: Found, recipe: Recipe, cache: Cache, changes: list[Change]) -> Iterator[Named]:
    drafts = apply_rules(group, found, recipe, changes)
    clusters = lists_of([sorted(draft.documents) for draft in drafts])
    if found.base is None or found.parts is None:
        ranked = ranked_neighbours(group.index, recipe.configs[0], cache)
        strengths = neighbour_strengths(clusters, ranked, group.index.nodes.of_document)
    else:
        sources = np.array([draft.source for draft in drafts], np.int32)
        strengths = phrase_strengths(clusters, take(found.parts, sources), found.base, group.index.size)
    for number, draft in enumerate(drafts):
        labels = draft.labels or (_opening(group, min(draft.documents)),)
        yield labels, clusters.row(number), strengths[clusters.starts[number] : clusters.starts[number + 1]], ()


def apply_rules(group: Group, found: Found, recipe: Recipe, changes: list[Change]) -> list[Draft]:
    most = recipe.configs[0].phrases_per_name
    names: Sequence[tuple[str, ...]] = [()] * found.clusters.size
    if found.base is not None and found.parts is not None:
        names = phrase_names(group, found.base, found.parts, most)
    drafts = [Draft(names[number], frozenset(rows), number) for number, rows in enumerate(found.clusters.rows())]
    collection = Collection(group.tokens, group.language, group.query, len(group.index.layout.fields))
    context = Context(collection, replace(_NAMING, phrases_per_label=most), group.name, real_phrases_only=True)
    drafts = repair(drafts, context, resolve_rules(RULES if recipe.naming == "rules" else ["complete", "choose"]))
    changes += [change for change in context.changes if change.before]
    for at, draft in enumerate(drafts):
        if len(draft.labels) == 1 < most and (second := context.profile(draft).complement(context.name(draft))):
            drafts[at] = replace(draft, labels=(draft.name, second.text))
    return drafts


def _opening(group: Group, document: int) -> str:
    """A name for texts of nothing but stop words, numbers or the query."""
    starts = group.tokens.spans.text_starts
    first = int(group.index.stream.document_starts[document])
    return group.tokens.quote(first, min(4, int(starts[starts.searchsorted(first, "right")]) - first))
