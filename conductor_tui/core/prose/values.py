"""Reads the words of one verdict, and what follows them in its paragraph."""

import re
from typing import Literal

from conductor_tui.core.prose import words
from conductor_tui.core.prose.reasons import limits

Value = Literal["APPROVED", "CHANGES_REQUIRED", "INSUFFICIENT_CONTEXT", "unclear"]

_DECORATION = re.compile(r"(?:\[x\]|[^\w\"“'‘<\[{❌⛔🚫🔴✗✘☐]|\[(?! \]))*+", re.IGNORECASE)
_FIRM = re.compile(
    rf"(?i)\W*+(?:{words.SUBJECT})?"
    rf"(?:{words.FIRM_YES}|{words.FIRM_NO}|accepted(?=\.|$)|pass with (?:warnings|notes|nits))\b"
)
_CLAUSE_END = re.compile(r"(?<=[.!;]) | (?=(?:[—–]|--?) |\((?!with\b))")


def is_firm(text: str) -> bool:
    """Whether the text begins with words that are said only of a whole change."""
    return _FIRM.match(text) is not None


def is_limiting(text: str) -> bool:
    return any(map(limits, _CLAUSE_END.split(text)))


def _is_unreserved(rest: str) -> bool:
    own, *later = _CLAUSE_END.split(words.TERMS.sub("", rest))
    current = [own, *(clause for clause in later if not words.is_over(clause))]
    if any(words.says(words.ANY_NO, clause) for clause in current):
        return False
    return "?" not in rest[:3] and not words.HEDGE.search(own) and not any(map(limits, later))


def value_of(text: str) -> Value | None:
    """None if the text does not begin with a verdict."""
    if text.startswith(("[ ]", "☐")):
        return None
    bare = re.sub(r"^\W+", "", re.sub(r"(?i)^\[x\]", "", text))
    if words.CONDITIONAL.match(bare):
        return "CHANGES_REQUIRED"
    if found := words.REJECTION.match(bare) or words.INSUFFICIENT.match(bare):
        is_menu = re.match(r"(?i)\W{0,3}(?:[/|,→]|->|or\b)", bare[found.end() :])
        if is_menu and (words.ANY_YES.search(bare[found.end() :][:60])):
            return "unclear"
        return "CHANGES_REQUIRED" if found.re is words.REJECTION else "INSUFFICIENT_CONTEXT"
    if not (found := words.APPROVAL.match(bare)):
        return None
    is_plain = _DECORATION.sub("", text, count=1) == bare
    return "APPROVED" if is_plain and _is_unreserved(bare[found.end() :]) else "unclear"


def value_within(text: str) -> Value | None:
    """The verdict of a paragraph that may give its reasons first."""
    if value := value_of(text):
        return value
    starts = (found.end() for found in re.finditer(rf"{_CLAUSE_END.pattern}|, but ", text))
    for start in starts:
        if is_firm(text[start : start + 100]):
            value = value_of(text[start:])
            return "unclear" if value == "APPROVED" and is_limiting(text[:start]) else value
    return None
