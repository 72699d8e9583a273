import random

import pytest

from labeling.language.tokens import tokenise
from labeling.language.words import STOP_MARK, stem_hashes, stem_keys
from tests.support import TEXTS


@pytest.mark.parametrize("language", ["english", "german", "none"])
def test_remembered_stems_agree_with_the_stemmer(language):
    rng, pairs = random.Random(0), set()
    for _ in range(30):  # batches overlap, so each has both new and remembered spellings
        tokens = tokenise(rng.sample(TEXTS, 10))
        pairs |= set(zip(stem_keys(tokens.spellings, language), stem_hashes(tokens, language).tolist(), strict=True))
    assert len(pairs) == len({key for key, _ in pairs}) == len({value for _, value in pairs})
    assert all(value % 2 == key.startswith(STOP_MARK) for key, value in pairs)
