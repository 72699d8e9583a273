"""The one tokeniser, and what is known about words: stems, stop words, WordNet's facts and word classes."""
