"""Applies the rules until nothing changes."""

import logging
from collections.abc import Iterable, Sequence

from labeling.clustering import Change, Cluster, Clustering
from labeling.documents import Clusters, Texts, parts, understand
from labeling.errors import InputError
from labeling.rules import RULES, Context, Draft, Rule, merge_synonyms, name_unnamed, without_numbers
from labeling.settings import Settings

_MAX_PASSES = 50  # each change raises a name's weight or removes a cluster, so a few passes are the rule
log = logging.getLogger(__name__)


def enhance(
    clustering: Clusters,
    texts: Texts,
    *,
    query: str = "",
    language: str | None = None,
    rules: Iterable[str | Rule] = tuple(RULES),
    settings: Settings | None = None,
) -> Clustering:
    """Repair the names of a clustering, and name the clusters that have none.

    `clustering` is a `Clustering`, its JSON form, or one cluster label per text. `texts` is a list, a mapping from
    ids, or `Documents`. The result lists every change with its rule and reason.
    """
    settings, chosen = settings or Settings(), resolve_rules(rules)
    given, documents = understand(clustering, texts, query, language)
    row_of = {document: row for row, document in enumerate(documents.texts)}
    clusters: list[Cluster] = []
    changes: list[Change] = []
    for part in parts(given, documents, settings.synonyms):
        language = part.collection.language
        drafts = [
            Draft(without_numbers(cluster.labels), members, source)
            for source, (cluster, members) in enumerate(zip(part.clusters, part.members, strict=True))
        ]
        for draft in repair(drafts, Context(part.collection, settings, part.group, changes), chosen):
            source = part.clusters[draft.source]
            members = sorted((part.ids[at] for at in draft.documents), key=row_of.__getitem__)
            clusters.append(Cluster(draft.labels, tuple(members), source.id, part.group or source.group))
    if language != "english":
        log.warning("There is no lexicon for %s, so synonyms and the rule for bare verbs were left out.", language)
    clustered = {document for cluster in clusters for document in cluster.documents}
    return Clustering(clusters, [document for document in documents.texts if document not in clustered], changes)


def resolve_rules(rules: Iterable[str | Rule]) -> list[Rule]:
    try:
        return [RULES[rule] if isinstance(rule, str) else rule for rule in rules]
    except KeyError as error:
        raise InputError(f"there is no rule {error}; the rules are {', '.join(RULES)}") from None


def repair(drafts: list[Draft], context: Context, rules: Sequence[Rule]) -> list[Draft]:
    """One group's clusters, repaired, largest first."""
    context.may_merge = merge_synonyms in rules
    drafts = name_unnamed(_in_order(drafts), context)
    for _ in range(_MAX_PASSES):
        changes = len(context.changes)
        for rule in rules:
            drafts = rule(_in_order(drafts), context)
        limit = context.settings.max_clusters
        if changes == len(context.changes) and 0 < limit < len(drafts):
            for draft in drafts[limit:]:
                context.record("limit", draft.labels, (), f"only the {limit} largest clusters are kept")
            drafts = drafts[:limit]
        if changes == len(context.changes):
            break
    return _in_order(drafts)


def _in_order(drafts: list[Draft]) -> list[Draft]:
    """By content alone, so that the order in which clusters were given does not matter."""
    return sorted(drafts, key=lambda one: (-len(one.documents), min(one.documents), sum(one.documents), one.labels))
