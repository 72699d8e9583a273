"""Compiles labeling/language/wordnet.json.gz from WordNet 3.0: python scripts/compile_lexicon.py [FOLDER]

FOLDER defaults to where Debian's wordnet-base puts the database. Only facts are kept, and no glosses.
"""

import gzip
import json
import shutil
import sys
import tempfile
from pathlib import Path

import nltk
from nltk.corpus.reader.wordnet import WordNetCorpusReader

TARGET = Path(__file__).parent.parent / "labeling/language/wordnet.json.gz"
CLASSES = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}


class Reader(WordNetCorpusReader):
    def map_wn(self, version: str = "wordnet") -> None:
        """There is no other version to map to."""


def compile_lexicon(folder: Path) -> dict[str, dict[str, str]]:
    wordnet = Reader(str(folder), None)
    numbers: dict[str, int] = {}
    words = {}
    for name in sorted(wordnet.all_lemma_names()):
        if name.count("_") > 2 or not name.replace("_", "").isalpha():
            continue
        senses = {tag: wordnet.lemmas(name, tag) for tag in CLASSES}
        counts = [sum(lemma.count() + 1 for lemma in senses[tag]) for tag in CLASSES]
        nouns = [numbers.setdefault(lemma.synset().name(), len(numbers)) for lemma in senses["n"]]
        if "_" not in name or (nouns and len(senses["n"][0].synset().lemmas()) > 1):
            words[name.replace("_", " ")] = " ".join(map(str, counts + nouns))
    irregular = {
        kind: {line.split()[0]: line.split()[1] for line in (folder / f"{kind}.exc").read_text().splitlines()}
        for kind in ("noun", "verb", "adj")
    }
    return {"words": words, **irregular}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(shutil.copytree(sys.argv[1] if sys.argv[1:] else "/usr/share/wordnet", Path(scratch, "wordnet")))
        (copy / "lexnames").write_text("".join(f"{number:02}\tfile{number}\t0\n" for number in range(45)))
        nltk.data.path.append(scratch)
        TARGET.write_bytes(gzip.compress(json.dumps(compile_lexicon(copy), separators=(",", ":")).encode(), mtime=0))
