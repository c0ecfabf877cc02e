"""What counts as a word of a text, and which words are left out."""

import re
import unicodedata
from functools import cache
from itertools import product

# Thai, Lao, Myanmar, Khmer, kana and Chinese characters.
_UNSPACED_SCRIPTS = "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]"
UNSPACED_PHRASE = re.compile(_UNSPACED_SCRIPTS + "{8,}")
_INVISIBLE_SPACE = re.compile(f"(?<={_UNSPACED_SCRIPTS})\u200b")
# Unicode's default ignorable characters. In Arabic and Indic scripts the joiners are spelling.
_INVISIBLE = re.compile(
    "\u00ad\n?|(?<![\u0600-\u0dff])[\u200c\u200d]|"
    "[\u034f\u061c\u180b-\u180f\u200b\u200e\u200f\u202a-\u202e\u2060-\u206f\ufe00-\ufe0f\ufeff"
    "\U000e0000-\U000e0fff]"
)
_APOSTROPHE = re.compile("[\u2018\u2019\u02bc]")
_NEGATED = "ai are ca could did do does had has have is must need should was were wo would"
_SHORTENED = product("i you he she it we they that who".split(), ("ll", "re", "ve"))  # noqa: SIM905
_CONTRACTIONS = [*(f"{verb}n't" for verb in _NEGATED.split()), *map("'".join, _SHORTENED)]


def as_seen(text: str) -> str:
    """Return one form for all the texts that look the same to a reader."""
    if text.isascii():
        return text
    text = _INVISIBLE.sub("", _INVISIBLE_SPACE.sub(" ", text))
    return _APOSTROPHE.sub("'", unicodedata.normalize("NFKC", text))


def normalised(text: str) -> str:
    """Return a text in the form in which its words are counted."""
    return as_seen(text).lower()


@cache
def word_pattern() -> str:
    """Return the pattern of a word: two or more letters, digits or marks, with a letter in it."""
    characters = map(chr, range(0x20000))  # the planes that hold the marks of scripts
    marks = "".join(each for each in characters if unicodedata.category(each)[0] == "M")
    return rf"(?=\d*[^\W\d_])[^\W_](?:[^\W_]+|(?=[^\0-\x7f])[{marks}\u200c\u200d])+"


def english_stop_words() -> list[str]:
    """Return scikit-learn's list, and the contractions that it lacks."""
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    return sorted({*ENGLISH_STOP_WORDS, *_CONTRACTIONS})


def compounds(stop_words: list[str]) -> list[str]:
    """Return the stop words that are not one word, such as "don't" and "et al."."""
    word = re.compile(rf"\w+|{word_pattern()}")
    return [each for each in stop_words if not word.fullmatch(each)]


def without(phrases: list[str], texts: list[str]) -> list[str]:
    """Cut the phrases out of the texts, wherever they stand between other words."""
    longest_first = sorted(filter(None, phrases), key=len, reverse=True)
    pattern = re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, longest_first))})(?!\w)")
    return [pattern.sub(" ", text) for text in texts] if longest_first else texts
