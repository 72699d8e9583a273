"""Brute force, written from the papers and sharing no code with the product.

A document is a list of fields, a field a list of sentences, and a sentence a tuple of words.
"""

import math
from collections import Counter, defaultdict
from fractions import Fraction
from itertools import combinations
from statistics import fmean


def expand(unit, config):
    k = len(unit)
    if config.expansion == "suffixes":
        return [unit[start:] for start in range(k)]
    if config.expansion == "range":
        low = max(math.ceil(k * Fraction(str(config.range_min))), 1)
        lengths = range(low, max(math.floor(k * Fraction(str(config.range_max))), low) + 1)
    elif config.expansion == "half-grams":
        lengths = [math.ceil(k / 2)]
    else:
        lengths = [config.gram_length if 0 < config.gram_length <= k else k]
    return [unit[start : start + n] for n in lengths for start in range(k - n + 1)]


def nodes(snippets, config):
    """Label to documents, for every prefix that is a stored phrase or has two or more next words."""
    holders, following, kept = defaultdict(set), defaultdict(set), set()
    for document, units in enumerate(snippets):
        for phrase in (phrase for unit in units for phrase in expand(unit, config)):
            kept.add(phrase)
            for length in range(1, len(phrase) + 1):
                holders[phrase[:length]].add(document)
                following[phrase[: length - 1]].add(phrase[length - 1])
    return {label: frozenset(found) for label, found in holders.items() if label in kept or len(following[label]) > 1}


def snippet(document, fields, config):
    """`fields` names the document's fields, the main text last."""
    units = []
    for name, sentences in zip(fields, document, strict=True):
        share, passed = config.body_share if len(fields) > 1 and name == fields[-1] else 1, 0
        for sentence in sentences:
            if (not config.fields or name in config.fields) and passed / sum(map(len, sentences)) < share:
                units.append(sentence)
            passed += len(sentence)
    return units


class Paper:
    def __init__(self, documents, stop_words):
        self.stop_words = stop_words
        self.counts = [Counter(word for field in one for unit in field for word in unit) for one in documents]
        self.df = Counter(word for counts in self.counts for word in counts)
        self.cf = sum(self.counts, Counter())

    def score(self, label, documents, config):
        frequent = len(self.counts)
        e = sum(
            word not in self.stop_words
            and self.df[word] >= config.min_documents
            and self.df[word] / frequent <= config.max_share
            for word in label
        )
        return len(documents) * (0 if e == 0 else 0.5 if e < config.score_min else min(e, config.score_max))

    def similar(self, one, other, config):
        (label_a, a), (label_b, b) = one, other
        if config.similarity == "sim4":
            return len(a & b) / len(a | b) > config.jaccard_threshold
        if not (len(a & b) / len(a) > config.overlap_threshold and len(a & b) / len(b) > config.overlap_threshold):
            return False
        words_a, words_b = set(label_a) - self.stop_words, set(label_b) - self.stop_words
        if config.similarity == "sim2":
            mean = fmean([self.cf[word] for word in words_a | words_b] or [0])
            return len(words_a & words_b) >= config.min_shared_words and mean <= config.max_mean_frequency
        if config.similarity == "sim3":
            u, v = self.profile(words_a, a), self.profile(words_b, b)
            norms = math.hypot(*u.values()) * math.hypot(*v.values())
            return (
                sum(u[word] * v.get(word, 0) for word in u) / norms if norms else 0
            ) >= config.cosine_threshold - 1e-9
        return True

    def profile(self, words, documents):
        size = len(self.counts)
        return {
            word: sum(self.counts[d][word] for d in documents) * math.log(size / (1 + self.df[word])) for word in words
        }

    def clusters(self, base, config):
        component = list(range(len(base)))
        for a, b in combinations(range(len(base)), 2):
            if component[a] != component[b] and self.similar(base[a], base[b], config):
                component = [component[a] if number == component[b] else number for number in component]
        return {
            frozenset().union(
                *(documents for (_, documents), number in zip(base, component, strict=True) if number == own)
            )
            for own in set(component)
        }


def bcubed(clusters, labels):
    """`labels` maps each labelled document to a set."""
    held = {d: {n for n, cluster in enumerate(clusters) if d in cluster} or {("alone", d)} for d in labels}
    scores = []
    for d in labels:
        pairs = [(len(held[d] & held[e]), len(labels[d] & labels[e])) for e in labels]
        precision = fmean(min(pair) / pair[0] for pair in pairs if pair[0])
        recall = fmean(min(pair) / pair[1] for pair in pairs if pair[1])
        scores.append(2 * precision * recall / (precision + recall))
    return scores


def paper_measures(clusters, tags, parts):
    """Precision and recall at each discrepancy, and the fitness. `tags` maps each labelled document to a set."""
    found = {frozenset(d for d in cluster if d in tags) for cluster in clusters} - {frozenset()}
    true = {frozenset(d for d in tags if tags[d] == tag) for tag in tags.values()}

    def discrepancy(cluster, truth):
        return parts - len(frozenset.intersection(*(tags[d] for d in cluster))) if truth <= cluster else parts

    of_found = Counter(min(discrepancy(cluster, truth) for truth in true) for cluster in found)
    of_true = Counter(min((discrepancy(cluster, truth) for cluster in found), default=parts) for truth in true)
    precision = [of_found[level] / max(len(found), 1) for level in range(parts + 1)]
    recall = [of_true[level] / len(true) for level in range(parts + 1)]
    f = 2 * precision[0] * recall[0] / (precision[0] + recall[0]) if recall[0] else 0
    return precision, recall, f + (0.1 if 0.8 <= len(found) / len(true) <= 3 else -0.1)
