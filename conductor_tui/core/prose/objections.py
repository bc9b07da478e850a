"""Sentences that stand against an approval, wherever in the review they are."""

import re
from collections import defaultdict

from conductor_tui.core.prose import words
from conductor_tui.core.prose.reasons import limits
from conductor_tui.core.prose.review import Review

_WILL_NOT = r"(?:can ?not|can't|won't|(?:will|would|do|should|must)(?: not|n't)|(?:un|not )able to)"
_YES = r"(?:approv\w+|lgtm|ship it|(?:ready|good|ok) to (?:merge|ship|go))"
_GRAVE = r"(?:blocking|critical|major|high-severity|must-fix)"
_KINDS = [
    # Refusals.
    rf"{_WILL_NOT} (?:be |recommend |give )?(?:shipped|merging|approval|sign off|call this)",
    rf"{_WILL_NOT} (?:yet )?(?:be )?(?:approve|merge|ship|land)d?\b(?! the (?!change|pr\b))",
    r"not (?:yet |an? )?(?:approved|approving|approval|mergeable|for merg)",
    r"not (?:yet )?(?:ready|safe|fit) (?:to|for|as)",
    rf"(?<!go/)(?:{words.FIRM_NO}|insufficient context)\b"
    r"(?! ?[:=] ?(?:no|none|0)\b| (?:by|for|is|are)\b)",
    r"patch incorrect|hold off|against (?:merging|approv\w+|shipping)|(?-i:REJECT(?:ED)?\b)",
    # Something still in the way.
    r"block(?:s|ing) (?:us|this|it\b|the (?:merge|release)|merg\w+|approval|release)|still blocks",
    r"(?:is|are|remains?) (?:still )?(?:a |the )?(?:merge |release )?(?:blockers?|blocking)\b",
    r"(?:must|needs? to|has to|have to) be (?:fixed|addressed|resolved|corrected)",
    r"(?:must|need to|have to) (?:fix|resolve) (?:th\w+|it)\b",
    r"(?:tests|suite|build|ci|checks) (?:is |are )?(?:still |now )?(?:failing|red|broken)\b",
    r"(?:(?<=: )|(?<=\| )|(?<=❌ ))(?-i:FAIL(?:ED)?)(?: ?(?:$|\||[.—–(-]))",
    r"(?<=[:|] )not met\b|(?<=[:|] )[1-9]\d* failures?\b|not a nit\b|gates? the merge",
    r"^prerequisites?\W*$|not valid until|(?:has|have) (?:still |yet )?to be reviewed",
    # Counts of grave findings.
    rf"(?:[1-9]\d?|one|two|three|four|an?) (?:open |new |remaining )?(?:blocker|{_GRAVE}"
    r"(?= ?[,.;)]|$| (?:issue|bug|finding|problem|defect|flaw|vulnerabilit|security|and\b)))",
    r"(?:blockers?|critical|majors?|high)(?: issues| findings)?: ?[1-9]\d?\b(?![.:]\d)",
    r"(?:blockers?|critical|important|majors?|high):? [1-9]\d?(?= ?(?:$|[,;|·]|\.(?!\d)))",
    r"(?:not|\w+n't|never) (?:yet )?(?:fix|clos|resolv|address)\w* (?:\w+ ){0,3}"
    rf"(?:blocker|{_GRAVE})",
    # Conditions.
    r"(?:before|prior to) (?:(?:this|it|we|I|you) )?(?:can |is )?(?:be )?"
    r"(?:approv|merg|ship|land|releas|sign.?off|accept)",
    r"should be (?:fixed|addressed|resolved) before",
    r"conditions? (?:for|of) (?:approval|merg)",
    r"approval (?:is |depends )?(?:conditional|subject|on)\b",
    r"(?:would|will|d|ll|can|could|happy to) (?:then )?(?:be )?approve",
    rf"(?:{_YES},?|merge only|can (?:be )?merged?) (?:only )?(?:{words.CONDITION})\b",
    rf"^(?:once|after|if|when|provided|assuming)\b[^.]{{0,200}}?\b{_YES}\b",
    r"(?:then|and) (?:it|this)(?: is|'s| will be) (?:an? )?(?:ship|go|pass|approv\w+|ready|good)\b",
    # Second thoughts.
    r"(?:withdraw|retract|revoke|withhold|take back|pull|rescind)\w* (?:my |the |that )?approval",
    r"(?:chang|revers)\w+ my (?:verdict|mind)|second thought|(?:approval|verdict).{0,20} mistake",
    # No review took place.
    r"(?:could|did|can|have)(?: ?not|n't) (?:review(?:ed)?|read|see|access|open) "
    r"(?:the |this |any ?)?(?:diff|change|code|files|thing)",
]
_OBJECTION = re.compile(rf"\b(?:{'|'.join(_KINDS)})(?!: ?0\b)", re.IGNORECASE)
_ON_THE_VERDICT = re.compile(
    r"(?i)\b(?:my|this|that) (?:verdict|sign-off|approval|lgtm)\b|^that result\b"
)
_SENTENCE_END = re.compile(r"(?<=[.!?;]) ")
# Neither a bare heading such as "Changes required" nor an unticked box says anything.
_SILENT = re.compile(r"(?i)\W*+changes \w+\W*|\[ \] .{1,24}")
_NONE = re.compile(r"(?i)\W*+(?:none|n/a|nothing)(?: found| identified| noted)?\W*")


def _empty_headings(review: Review) -> set[int]:
    """The lines of headings such as "Fix before merging" that have only "None" under them."""
    bodies: dict[int, list[str]] = defaultdict(list)
    for block in review.every:
        if block.kind != "heading":
            bodies[block.section].append(block.text)
    empty = {line for line, body in bodies.items() if len(body) == 1 and _NONE.fullmatch(body[0])}
    return empty & review.headings.keys()


def sentences(review: Review) -> list[str]:
    """What the review says of the change as it is now. A wrapped sentence is joined again."""
    paragraphs: list[list[str]] = []
    last, unsaid = -2, review.past | _empty_headings(review)
    for block in review.every:
        if block.aside == "code" or block.line in unsaid:
            continue
        if block.kind != "line" or block.line > last + 1 or not block.text[0].islower():
            paragraphs.append([])
        if block.kind == "line" or not _SILENT.fullmatch(block.text):
            paragraphs[-1].append(block.text)
        last = block.line
    return [each for parts in paragraphs for each in _SENTENCE_END.split(" ".join(parts))]


def _stands(found: re.Match[str]) -> bool:
    """It does not in "no blockers" or in "this closes both blockers"."""
    before = words.before(found)
    is_closed = words.PUTS_RIGHT.search(before) and not re.search(r"(?i)n[o']t\b|\bnever", before)
    return words.is_said(found) and not (is_closed and not words.STILL_OPEN.search(found.string))


def objects(sentence: str) -> bool:
    is_qualifying = _ON_THE_VERDICT.search(sentence) and limits(sentence)
    is_against = is_qualifying or any(map(_stands, _OBJECTION.finditer(sentence)))
    return bool(is_against) and not words.is_over(sentence)
