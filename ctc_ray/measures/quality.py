"""The quality of any clustering, on whichever documents have labels."""

from collections import defaultdict
from statistics import fmean

from ctc_ray.corpus import Corpus
from ctc_ray.measures.labelled import labelled
from labeling.arrays import lists_of
from labeling.clustering import Clustering


def cluster_quality(clustering: Clustering, corpus: Corpus) -> dict[str, float]:
    """Plain per-document BCubed F and the paper's F at discrepancy 0, as means over groups. Empty without labels."""
    holding = defaultdict(list)
    for number, cluster in enumerate(clustering.clusters):
        for document in cluster.documents:
            holding[document].append(number)
    ids, labels, scores = corpus.document_ids(), corpus.labels or [()] * len(corpus), []
    for members in corpus.rows_by_group().values():
        if rows := [row for row in members if labels[row]]:
            cut = defaultdict(list)
            for position, row in enumerate(rows):
                for number in holding.get(ids[row], ()):
                    cut[number].append(position)
            truth = labelled([labels[row] for row in rows], range(len(rows)), corpus.tag_separator)
            clusters = lists_of(cut.values())
            scores.append((float(truth.bcubed(clusters).mean()), float(truth.levels(clusters).f[0])))
    return dict(zip(("bcubed_f", "paper_f"), map(fmean, zip(*scores, strict=True)), strict=False))
