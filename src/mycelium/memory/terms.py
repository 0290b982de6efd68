"""The tokeniser. Stored terms come from it, so a change here is a change of the data format."""

import re
import unicodedata
from collections import Counter
from functools import lru_cache

from py_rust_stemmers import SnowballStemmer

_CJK = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af"
_CJK_RUN = re.compile(f"[{_CJK}]+")
_WORD = re.compile(r"[^\W_]+(?:[-_.][^\W_]+)*")
_SEAM = re.compile(r"[-_.]|(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_LONGEST = 64
_TITLE_WEIGHT = 3

_STOP_WORDS = frozenset(
    re.findall(
        r"\w+",
        """
        about after all also am an and any anyone are as at be because been before being both but by can could
        did do does doing for from had has have having he her here him his how if in into is it its just may me
        might my of on or our she should so some someone such than that the their them then there these they
        this those to too us very was we were what when where which while who whom why will with would you your
        """,
    )
)

_stem = lru_cache(maxsize=65_536)(SnowballStemmer("english").stem_word)


def terms(text: str) -> Counter[str]:
    """Stemmed words. An identifier gives its parts and its whole; CJK, having no spaces, gives pairs.

    A term is letters and digits only, so it is never syntax in a full-text query.
    """
    text = unicodedata.normalize("NFKC", text)
    found: list[str] = []
    for run in _CJK_RUN.findall(text):
        found += [run[start : start + 2] for start in range(max(1, len(run) - 1))]
    for word in _WORD.findall(_CJK_RUN.sub(" ", text)):
        parts = [part.lower() for part in _SEAM.split(word)]
        if len(parts) > 1:
            parts.append("".join(parts))
        found += [_stem(part) for part in parts if 1 < len(part) <= _LONGEST and part not in _STOP_WORDS]
    return Counter(term for term in found if term.isalnum())


def titled_terms(text: str) -> Counter[str]:
    """As `terms`, where the first line says most."""
    title, _, body = text.strip().partition("\n")
    return Counter({term: count * _TITLE_WEIGHT for term, count in terms(title).items()}) + terms(body)
