"""The labels paper's four rules. Each takes one group's clusters, largest first, and returns them repaired."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from labeling.clustering import Change
from labeling.collection import Collection, Meaning, Phrase
from labeling.language import lexicon
from labeling.phrases import Candidate, Profile
from labeling.settings import Settings

_RIVALS = 8  # clusters of one meaning that a further one is compared with
_SAME_TOPIC, _OTHER_TOPIC, _ENOUGH_TO_TELL = 0.45, 0.1, 5
_CLEARLY_BETTER = 1.05  # a name is not replaced for less
_WORTH_ADDING = 0.75  # a further phrase's weight, beside the first's
_ONLY_A_NUMBER = re.compile(r"\W*(?:(?:cluster|topic|group|class|label|c|k)[\W_]*)?-?[\d.]*\W*", re.IGNORECASE)


@dataclass(frozen=True)
class Draft:
    labels: tuple[str, ...]
    documents: frozenset[int]
    source: int = 0  # which of the given clusters it continues

    @property
    def name(self) -> str:
        return self.labels[0] if self.labels else ""


@dataclass
class Context:
    collection: Collection
    settings: Settings = field(default_factory=Settings)
    group: str | None = None
    changes: list[Change] = field(default_factory=list)
    real_phrases_only: bool = False  # if so, rule 2 puts no words together that the documents do not
    may_merge: bool = False  # if so, a cluster may take the name of one that it overlaps, and rule 1 joins them
    _profiles: dict[frozenset[int], Profile] = field(default_factory=dict)

    def profile(self, cluster: Draft) -> Profile:
        if cluster.documents not in self._profiles:
            self._profiles[cluster.documents] = Profile(self.collection, cluster.documents, self.settings)
        return self._profiles[cluster.documents]

    def name(self, cluster: Draft) -> Phrase:
        return self.collection.phrase(cluster.name)

    def record(self, rule: str, before: Sequence[str], after: Sequence[str], reason: str) -> None:
        self.changes.append(Change(rule, tuple(before), tuple(after), reason, self.group))


type Rule = Callable[[list[Draft], Context], list[Draft]]


def merge_synonyms(clusters: list[Draft], context: Context) -> list[Draft]:
    """Rule 1: clusters whose names are inflections or synonyms, or whose documents are nearly the same, are one."""
    kept: list[Draft] = []
    by_meaning: dict[Meaning, list[int]] = defaultdict(list)
    holding: dict[int, list[int]] = defaultdict(list)
    for cluster in clusters:
        meaning = context.collection.meaning(context.name(cluster))
        shared = Counter(at for document in cluster.documents for at in holding.get(document, ()))
        reasons = {
            at: f"they share {count} of {len(cluster.documents | kept[at].documents)} documents"
            for at, count in shared.items()
            if count > context.settings.merge_threshold * max(len(kept[at].documents), len(cluster.documents))
        }
        for at in by_meaning[meaning][:_RIVALS] if meaning else ():
            if _mean_the_same(kept[at], cluster, context):
                reasons[at] = f"“{cluster.name}” and “{kept[at].name}” mean the same"
                break
        into = min(reasons, default=len(kept))
        if reasons:
            larger, added = kept[into], cluster.documents - kept[into].documents
            labels = _distinct_phrases([*larger.labels, *cluster.labels], context)
            kept[into] = replace(larger, labels=labels, documents=larger.documents | added)
            context.record("merge", (larger.name, cluster.name), labels, reasons[into])
        else:
            added = cluster.documents
            kept.append(cluster)
            by_meaning[meaning].append(into)
        for document in added:
            holding[document].append(into)
    return kept


def _mean_the_same(one: Draft, other: Draft, context: Context) -> bool:
    """Windows may not be the plural of window: such names need documents that agree. Others need only not disagree."""
    if _overlap(one, other):
        return True
    names = context.name(one), context.name(other)
    differing = {word.lower() for word in names[0].words} ^ {word.lower() for word in names[1].words}
    doubtful = context.collection.has_lexicon and any(map(lexicon.is_word_of_its_own, differing))
    if not doubtful and min(len(one.documents), len(other.documents)) < _ENOUGH_TO_TELL:
        return True
    likeness = context.collection.likeness(one.documents, other.documents, names)
    return not doubtful if likeness is None else likeness >= (_SAME_TOPIC if doubtful else _OTHER_TOPIC)


def _overlap(one: Draft, other: Draft) -> bool:
    return 2 * len(one.documents & other.documents) >= min(len(one.documents), len(other.documents))


def complete_bare_words(clusters: list[Draft], context: Context) -> list[Draft]:
    """Rule 2: a bare verb, adjective or vague word gets a noun from the key phrases, or else the query."""
    if not context.collection.has_lexicon:
        return clusters
    return [_complete(cluster, context) for cluster in clusters]


def _complete(cluster: Draft, context: Context) -> Draft:
    profile, name, query = context.profile(cluster), context.name(cluster), context.collection.query
    if not profile.judge(name).is_bare:
        return cluster
    candidates = [profile.judge(context.collection.phrase(label)) for label in cluster.labels[1:]]
    candidates += [profile.spell(handle) for _, handle in profile.key_phrases()]
    candidates.sort(key=lambda candidate: -candidate.weight)
    nouns = [one for one in candidates if "N" in one.tags and not one.is_bare and one.weight]
    longer = [one for one in nouns if name.content < one.phrase.content]
    shared = [one for one in nouns if one.is_noun_phrase and one.holders > 1 and len(one.phrase.words) < 3]
    word = name.text if name.text.isupper() else name.text.lower()
    if longer:
        completed, source = longer[0].phrase.text, "as the documents put it"
    elif context.real_phrases_only:
        return cluster
    elif shared:
        completed, source = f"{shared[0].phrase.text} {word}", "with a key phrase"
    elif context.collection.query_lemmas - name.content:
        completed, source = f"{query} {word}", "with the query"
    else:
        return cluster
    labels = _distinct_phrases([_cased_like(name.text, completed), *cluster.labels[1:]], context)
    context.record("complete", cluster.labels, labels, f"“{name.text}” says little alone; completed {source}")
    return replace(cluster, labels=labels)


def choose_descriptive(clusters: list[Draft], context: Context) -> list[Draft]:
    """Rule 3: the name is the heaviest of the cluster's own phrases and its key phrases, synonyms among them."""
    return _rename(clusters, context, lambda cluster: True)


def name_unnamed(clusters: list[Draft], context: Context) -> list[Draft]:
    """Clusters with no name, or only a number, are named from their documents."""
    return _rename(clusters, context, lambda cluster: not cluster.labels)


def without_numbers(labels: Sequence[str]) -> tuple[str, ...]:
    """Drop blanks, and a label that is only a cluster's number."""
    labels = tuple(label.strip() for label in labels if label.strip())
    numbered = len(labels) == 1 and _ONLY_A_NUMBER.fullmatch(labels[0]) and not labels[0].isalpha()
    return () if numbered else labels


def _rename(clusters: list[Draft], context: Context, wanted: Callable[[Draft], bool]) -> list[Draft]:
    collection = context.collection
    taken: dict[Meaning, dict[int, Draft]] = defaultdict(dict)
    for at, cluster in enumerate(clusters):
        taken[collection.meaning(context.name(cluster))][at] = cluster
    spelled: set[str] = set()
    renamed = []
    for at, cluster in enumerate(clusters):
        if wanted(cluster):
            del taken[collection.meaning(context.name(cluster))][at]
            labels, reason = _best_label(cluster, taken, cluster.name.casefold() in spelled, context)
            if labels != cluster.labels:
                context.record("choose" if cluster.labels else "name", cluster.labels, labels, reason)
                cluster = replace(cluster, labels=labels)
            taken[collection.meaning(context.name(cluster))][at] = cluster
        spelled.add(cluster.name.casefold())
        renamed.append(cluster)
    return renamed


def _best_label(
    cluster: Draft, taken: dict[Meaning, dict[int, Draft]], repeated: bool, context: Context
) -> tuple[tuple[str, ...], str]:
    collection, profile = context.collection, context.profile(cluster)
    own = [profile.judge(collection.phrase(label)) for label in cluster.labels]
    if own and not own[0].holders and own[0].is_noun_phrase and not own[0].is_bare and not repeated:
        return _distinct_phrases(cluster.labels, context), "its phrases repeated each other"  # a person wrote it

    def merit(candidate: Candidate) -> float:
        if candidate.is_bare and collection.has_lexicon:
            return candidate.weight * 1e-3
        if own and candidate is own[0] and not repeated:
            return candidate.weight * _CLEARLY_BETTER
        bearers = taken[collection.meaning(candidate.phrase)].values()
        free = not bearers or (context.may_merge and all(_overlap(cluster, bearer) for bearer in bearers))
        return candidate.weight * (1 if free else 1e-6)

    best = max(own, key=merit, default=None)
    most = merit(best) if best else 0.0
    for bound, handle in profile.key_phrases():
        if bound <= most:
            break
        candidate = profile.spell(handle)
        if merit(candidate) > most and not (
            own and (candidate.is_bare or candidate.phrase.lemmas == own[0].phrase.lemmas)
        ):
            best, most = candidate, merit(candidate)
    if best is None:
        return (), ""
    name = best.phrase.text if best in own else _cased_like(cluster.name, best.phrase.text)
    further = [one.phrase.text for one in own if one.is_noun_phrase and merit(one) >= _WORTH_ADDING * best.weight]
    labels = _distinct_phrases([name, *further], context)
    if own and best is own[0]:
        return labels, "its other phrases were weak or repeated the first"
    return labels, f"“{name}” is in {best.holders} of its {len(cluster.documents)} documents and has the highest weight"


def remove_shadowed(clusters: list[Draft], context: Context) -> list[Draft]:
    """Rule 4: a cluster goes if its name is part of another's, which also holds most of its documents."""
    collection, holding = context.collection, defaultdict(list)
    for at, cluster in enumerate(clusters):
        for document in cluster.documents:
            holding[document].append(at)
    removed: set[int] = set()
    for at, cluster in reversed(list(enumerate(clusters))):
        words = context.name(cluster).content - collection.query_lemmas
        shared = Counter(other for document in cluster.documents for other in holding[document] if other != at)
        for other, count in sorted(shared.items(), key=lambda pair: (-pair[1], pair[0])):
            within = [label for label in clusters[other].labels if words <= collection.phrase(label).content]
            if words and within and other not in removed and 2 * count > len(cluster.documents):
                removed.add(at)
                left = sum(removed.issuperset(holding[document]) for document in cluster.documents)
                reason = f"part of “{within[0]}”, which holds {count} of its {len(cluster.documents)} documents"
                context.record("remove", cluster.labels, (), reason + f"; {left} went to Other topics" * (left > 0))
                break
    return [cluster for at, cluster in enumerate(clusters) if at not in removed]


def _distinct_phrases(labels: Sequence[str], context: Context) -> tuple[str, ...]:
    """The first phrase, and those after it that add something."""
    kept: list[str] = []
    meanings, words = set[Meaning](), set(context.collection.query_lemmas)
    for phrase in map(context.collection.phrase, labels):
        meaning, content = context.collection.meaning(phrase), phrase.content - context.collection.query_lemmas
        overlap = len(content & words) / len(content) if content else 1
        if not kept or (meaning not in meanings and overlap <= context.settings.phrase_overlap):
            kept.append(phrase.text)
            meanings.add(meaning)
            words |= content
    return tuple(kept[: context.settings.phrases_per_label])


def _cased_like(old: str, new: str) -> str:
    """Start with a capital where the old name did, unless the word has a spelling of its own, as iPhone has."""
    first = new.split()[0]
    return (
        new[0].upper() + new[1:] if old[:1].isupper() and first.islower() and any(lexicon.look_up(first)[1:]) else new
    )


RULES: dict[str, Rule] = {
    "merge": merge_synonyms,
    "complete": complete_bare_words,
    "remove": remove_shadowed,  # before names are chosen anew, which would hide that one is part of another
    "choose": choose_descriptive,
}
