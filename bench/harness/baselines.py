"""What would plain search find?

Each baseline is built on a list of texts, and gives the places of the ten best for a query. A later text wins a tie.
"""

import re
from collections.abc import Callable
from functools import cache

import numpy as np
import snowballstemmer
from numpy.typing import ArrayLike
from rank_bm25 import BM25Okapi

from .minilm import MiniLm

Search = Callable[[str], list[int]]
stem = cache(snowballstemmer.stemmer("english").stemWord)


def best(scores: ArrayLike) -> list[int]:
    return [int(place) for place in np.argsort(scores, kind="stable")[::-1][:10]]


def terms(text: str) -> list[str]:
    return [stem(word) for word in re.findall(r"\w+", text.lower())]


def searches(model: MiniLm, texts: list[str]) -> dict[str, Search]:
    # The int8 model's output depends on what shares its batch, so each text runs alone, as in Stillso.
    vectors, index = model.embed(texts, batch=1), BM25Okapi([terms(text) for text in texts])
    return {
        "Vector search": lambda query: best(vectors @ model.embed([query])[0]),
        "BM25": lambda query: best(index.get_scores(terms(query))),
    }
