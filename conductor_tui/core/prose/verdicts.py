"""Finds the places where a review states a verdict."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from conductor_tui.core.markdown import Block
from conductor_tui.core.prose import words
from conductor_tui.core.prose.findings import tag_of
from conductor_tui.core.prose.review import HEAD_CHARS, Review
from conductor_tui.core.prose.values import Value, is_firm, is_limiting, value_of, value_within

_LABEL = re.compile(
    r"(?i)\W{0,12}+(?:(?:\d{1,2}|[A-Z](?=\.))\W{1,3})?"
    r"(?P<prefix>(?:(?:final|overall|code|review|reviewer|merge|approval|my|the|updated|revised"
    r"|new|current|gate|qa|release|audit|verification|(?:task|phase|pr)(?: #?\d{1,6})?) ){0,3})"
    r"(?:(?P<name>verdict|decision|assessment|recommendation|conclusion|bottom line|sign-off)"
    r"|(?P<faint>status|result|outcome|overall|(?:re-)?review|rating|readiness|gate(?: \d)?"
    r"|(?<=overall )\w+|quality|spec compliance)"
    r"|(?P<question>(?:ready|ok|safe) (?:to|for) (?:merge|ship)(?=[?:])"
    r"|approved?(?=[?:] ?(?:yes|no))))"
    r"(?: \([^()]{1,40}\))?(?:(?: ?[:：=—–|?→-]{1,2} ?| is:? )(?P<value>.*))?$"
)
_CLOSING = re.compile(
    r"(?i)\b(?:verdict|decision|conclusion|summary|overall|final|recommendation|sign.off|readiness"
    r"|^\W*(?:(?:code|pr) )?review(?: of\b|:| report| results?|\W*$)"
    r"|^\W*(?:assessment|(?:current )?status))"
)
_NUMBERED = re.compile(r"(?i)\W*(?:(?:finding|issue|problem|bug|check|item) #?|[A-Z]{0,4}-?)\d")
_OF_A_RUN = re.compile(r"(?i)\b(?:tests?|build|lint|ci|checks?|coverage)\b")
_SENTENCE_END = re.compile(r"(?<=[.!]) ")
_REFUSAL = re.compile(
    r"\bI (?:cannot|can't|won't|(?:will|would|do)(?: not|n't)) (?:approve|merge|ship) this\b"
)
_INNER_LABEL = re.compile(r"(?i)[.!·|—–] (?=(?:final |overall )?verdict: .)")


@dataclass(frozen=True)
class Statement:
    """`is_whole` means that it is about the change, not one finding or aspect of it.

    Without `is_firm` it has no label, or one that a test run could have too.
    """

    block: Block
    value: Value
    is_whole: bool
    is_firm: bool
    is_aspect: bool = False


def _answer(label: re.Match[str], text: str) -> Value | None:
    if label["question"] and (found := re.match(r"(?i)\W*(?:(yes)|no|with fixes)\b", text)):
        return value_of("approved" + text[found.end() :]) if found[1] else "CHANGES_REQUIRED"
    if (label["name"] or "").lower() in ("verdict", "decision", "recommendation"):
        # Anywhere else these words are small talk, or the name of a section.
        text = re.sub(
            r"(?i)^(\W*+)(?:ok(?:ay)?|clean|merge|ready)(?= ?(?:$|[.!(—–]|- ))", r"\1pass", text
        )
        text = re.sub(r"^\W*+CHANGES\W*$", "changes required", text)
    if label["name"]:
        return value_within(text)
    # "Review: reject stale tokens" is a title.
    if re.match(r"(?i)(?:reject|block|fail|revise|rework) \w", text):
        return None
    return value_of(text) or ("CHANGES_REQUIRED" if text.startswith("❌") else None)


def _is_whole_section(review: Review, block: Block) -> bool:
    nearest = next(iter(review.above(block)), None)
    if not nearest or review.is_title(nearest):
        return True
    name = nearest.text[:HEAD_CHARS]
    return bool(_CLOSING.search(name) and not _OF_A_RUN.search(name))


def _is_in_finding(review: Review, block: Block) -> bool:
    if _is_whole_section(review, block):
        return bool(block.depth)
    name = review.above(block)[0].text[:HEAD_CHARS]
    return bool(block.depth or _NUMBERED.match(name) or ((tag := tag_of(name)) and tag.rest))


def _is_signature(review: Review, block: Block) -> bool:
    """A last line in capitals is a set form for the whole change, unless each part has one."""
    if block is not review.every[-1] or not block.text.startswith("VERDICT"):
        return False
    return not any(re.match(r"(?i)\W*verdict", each.text) for each in review.every[:-1])


def _is_whole(review: Review, at: int, label: re.Match[str], value: str) -> bool:
    block, before = review.every[at], review.every[at - 1] if at else None
    if re.search("(?i)final|overall|review|merge", label["prefix"]) or label["question"]:
        return True
    if label["faint"] and not is_firm(value):
        # "Result: PASS" after a word about the tests is about the tests.
        is_headed = (
            not before or "heading" in (block.kind, before.kind) or words.FIELD.match(before.text)
        )
        return bool(is_headed) and _is_whole_section(review, block)
    if block.kind == "heading":
        return block.depth <= 2 or _is_whole_section(review, block)
    if block.follows_rule or (_is_whole_section(review, block) and not block.depth):
        return True
    is_last = all(words.FIELD.match(each.text) for each in review.every[at + 1 : at + 4])
    ends_list = before is not None and before.kind != "line" and before.kind != "heading"
    is_apart = block.kind == "line" and not block.depth and ends_list
    is_all_its_section = before is not None and before.kind == "heading"
    if is_all_its_section or not ((is_firm(value) and is_last) or _is_signature(review, block)):
        return False
    return is_apart or not _is_in_finding(review, block)


def _paragraph(review: Review, at: int) -> str:
    """A block with the lines that its sentence was wrapped onto."""
    parts = review.every[at : at + 1]
    for block in review.every[at + 1 : at + 6]:
        is_wrapped = block.kind == "line" and block.line == parts[-1].line + 1
        is_closed = parts[-1].kind == "heading" or block.aside == "front matter"
        if not is_wrapped or is_closed or words.FIELD.match(block.text):
            break
        parts.append(block)
    texts = [block.text for block in parts]
    return "".join(f"{'. ' if text[0].isupper() else ' '}{text}" for text in texts).removeprefix(
        "."
    )[1:]


def _options(review: Review, at: int) -> list[int]:
    """Where the value of a bare label may be: the next block, or every entry of a list."""
    places = range(at + 1, min(at + 6, len(review.every)))
    if not places or review.every[at + 1].kind != "item":
        return list(places[:1])
    return [n for n in places if review.every[n].section == review.every[at + 1].section]


def _inner_label(block: Block) -> re.Match[str] | None:
    """A verdict that follows other words of the reviewer's own in a paragraph."""
    if block.kind != "line" or not (found := _INNER_LABEL.search(block.text)):
        return None
    before = _SENTENCE_END.split(block.text[: found.start()])[-1]
    is_own = not words.NOT_OWN.search(before) and not words.PAST.search(before)
    return _LABEL.match(block.text[found.end() :][:HEAD_CHARS]) if is_own else None


def _labelled(review: Review, at: int) -> Iterator[Statement]:
    block = review.every[at]
    if not (label := _LABEL.match(block.text[:HEAD_CHARS]) or _inner_label(block)):
        return
    places = [at] if label["value"] else _options(review, at)
    for place in places:
        source = review.every[place]
        text = _paragraph(review, place)
        if place == at:
            text = text[text.rfind(label.string) + label.start("value") :]
        elif (nested := _LABEL.match(text[:HEAD_CHARS])) and nested["value"]:
            text = text if nested["question"] else text[nested.start("value") :]
        value, is_whole = _answer(label, text), _is_whole(review, at, label, text)
        name = (label["name"] or label["faint"] or "").lower()
        is_aspect = name in ("quality", "spec compliance") and place == at
        is_verdict = name in ("verdict", "decision") or is_aspect or label["question"]
        is_demand = value == "APPROVED" and is_limiting(block.text.partition(label.string)[0])
        is_foreign = "~~" in source.source or source.aside in ("code", "quote")
        if value == "APPROVED" and (is_foreign or is_demand):
            value = "unclear"
        # A word that is no known verdict may be an unknown one. A sentence may be only a reason.
        is_doubt = (place == at and len(text.split()) < 6) or is_limiting(text)
        if value or (is_verdict and is_whole and is_doubt and text[:3] != "[ ]"):
            is_sure = not label["faint"] or is_firm(text)
            yield Statement(source, value or "unclear", is_whole, is_sure, is_aspect)


def _is_set_off(block: Block, sentence: str) -> bool:
    """Whether a bare word such as "Pass" is a verdict by its looks."""
    is_loud = sentence.isupper() or block.strong.strip(".") == sentence.strip(".")
    return block.kind == "line" and len(sentence) < 30 and (sentence == block.text or is_loud)


def _unlabelled(review: Review) -> Iterator[Statement]:
    """A verdict may be the first or last words, or a heading, with no label."""
    own = [at for at, block in enumerate(review.every) if not block.aside]
    first = next((at for at in own if review.every[at].kind != "heading"), None)
    for at in own:
        block = review.every[at]
        if block.kind in ("item", "row") or "~~" in block.source:
            continue
        text = _paragraph(review, at) if at == first else block.text
        sentences = _SENTENCE_END.split(text)
        is_whole = _is_whole_section(review, block) or block.follows_rule
        said = [text] if at == first or block.kind == "heading" or is_whole else []
        if at == own[-1]:
            said.append(sentences[-1])
            is_whole = is_whole or not (block.depth or review.every[at - 1].kind == "heading")
        for each in said:
            stands_alone = (
                at in (first, own[-1]) and each == text and _is_set_off(block, sentences[0])
            )
            value = value_of(each) if is_firm(each) or each[:2] == "I " or stands_alone else None
            # Further down, "Changes required" may head a section that says "None".
            if value and not (block.kind == "heading" and at and value == "CHANGES_REQUIRED"):
                yield Statement(block, value, is_whole, is_firm=False)


def _refusals(review: Review) -> Iterator[Statement]:
    """A refusal in the first person is a verdict wherever it stands in its paragraph."""
    for block in review.every:
        if (
            block.kind == "line"
            and _REFUSAL.search(block.text)
            and not words.PAST.search(block.text)
        ):
            yield Statement(block, "CHANGES_REQUIRED", _is_whole_section(review, block), False)


def _in_title(review: Review) -> Iterator[Statement]:
    """ "Review of the loans — FAIL" ends with a verdict. "Review: block the user" does not."""
    for block in review.every[:1]:
        found = re.search(r" [—–-] (\W*+\w+(?: \w+)?)\W*$", block.text[:HEAD_CHARS])
        is_known = found and re.fullmatch(rf"(?i)\W*+(?:{words.YES}|{words.NO})", found[1])
        if found and is_known and block.kind == "heading" and (value := value_of(found[1])):
            yield Statement(block, value, is_whole=True, is_firm=False)


def statements(review: Review) -> list[Statement]:
    found = [each for at in range(len(review.every)) for each in _labelled(review, at)]
    labelled = {each.block.line for each in found}
    bare = [*_in_title(review), *_refusals(review), *_unlabelled(review)]
    found += [each for each in bare if each.block.line not in labelled]
    return [each for each in found if each.block.line not in review.past]
