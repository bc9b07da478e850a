"""Reads a review that has no handoff. It errs only one way: in doubt there is no approval."""

import re

from conductor_tui.core.handoff import GRAVE
from conductor_tui.core.markdown import clean
from conductor_tui.core.prose import words
from conductor_tui.core.prose.findings import open_findings
from conductor_tui.core.prose.objections import objects, sentences
from conductor_tui.core.prose.review import Review, parse
from conductor_tui.core.prose.verdicts import Statement, statements
from conductor_tui.errors import UserError

MAX_REVIEW_CHARS = 200_000
_OWN_LEAD = re.compile(
    r"(?i)\W*+(?:here(?: is|'s) )?(?:(?:my|the|final|overall|code) ){0,3}"
    r"(?:verdict|decision|review|assessment|recommendation|conclusion|status|result|summary):?"
)
_RETRACTION = re.compile(
    rf"(?i)\W*+(?:{words.CONDITION}|only|but|however|except|actually|wait|well|edit|correction)\b"
)
_CODED_NO = re.compile(rf'(?i)"verdict": ?"(?:{words.NO})')


def _is_borrowed(review: Review, approval: Statement) -> bool:
    """Whether the line before, such as "The author writes:", makes the words someone else's."""
    before = [block for block in review.every if block.line < approval.block.line]
    while before and _OWN_LEAD.fullmatch(before[-1].text):
        before.pop()
    lead = before[-1] if before else None
    if lead and lead.kind == "heading" and not review.is_title(lead):
        return bool(words.NOT_OWN.search(lead.text))
    return bool(lead and lead.text.endswith(":"))


def _is_taken_back(review: Review, approval: Statement) -> bool:
    later = (b for b in review.every if approval.block.line < b.line and b.kind == "line")
    text = next((block.text for block in later), "")
    if re.match(r"(?i)(?:that|this|the above) (?:is|was)\b", text):
        return bool(words.PAST.search(text) or words.NOT_OWN.search(text))
    return bool(_RETRACTION.match(text) and not words.SLIGHT.search(text))


def _is_clear(review: Review, approvals: list[Statement]) -> bool:
    said = sentences(review)
    if review.is_cut_off or any(map(objects, said)):
        return False
    if any(_CODED_NO.search(b.text) for b in review.every if b.line not in review.past):
        return False
    # A long review may close with a word of approval under a lead-in of its own.
    is_borrowed = all(_is_borrowed(review, each) for each in (approvals[0], approvals[-1]))
    if is_borrowed or _is_taken_back(review, approvals[-1]):
        return False
    if any(each.is_firm for each in approvals):
        return True
    # A bare "LGTM" may be a courtesy, so nothing beside it may sound like a complaint.
    weighty = (each for each in said if not (words.SLIGHT.search(each) or words.is_over(each)))
    return not any(words.says(words.COMPLAINT, each) for each in weighty)


def _is_plain_rejection(review: Review, own: list[Statement], echoed: set[str]) -> bool:
    """With no verdict on the whole, a rejected part or a blocker can still leave no doubt."""
    kept = [line for line in review.lines if line.strip() not in echoed]
    new = review if kept == review.lines else parse("\n".join(kept))
    said = sentences(new)
    if any(words.says(words.ANY_APPROVAL, each) for each in said):
        return False
    if own and all(each.value == "CHANGES_REQUIRED" and each.is_firm for each in own):
        return True
    is_objected = any(each.value == "CHANGES_REQUIRED" for each in own) or any(map(objects, said))
    return is_objected and any(severity in GRAVE for severity, _ in open_findings(new))


def _verdict(review: Review, prompt: str) -> str | None:
    said = statements(review)
    echoed = {line.strip() for line in clean(prompt).split("\n")} - {""}
    own = [
        each
        for each in said
        if each.block.aside in ("", "front matter")
        and review.lines[each.block.line].strip() not in echoed
    ]
    # An aspect may pass in a change that fails.
    is_rejected = any(each.is_firm and each.value == "CHANGES_REQUIRED" for each in own)
    values = {each.value for each in said if each.is_whole and not (is_rejected and each.is_aspect)}
    whole = [each for each in own if each.is_whole and each.value in values]
    is_undecided = not whole or "unclear" in values
    if is_undecided and values <= {"unclear", "CHANGES_REQUIRED"}:
        return "CHANGES_REQUIRED" if _is_plain_rejection(review, own, echoed) else None
    if not whole or len(values) > 1:
        return None
    if whole[0].value != "APPROVED":
        return whole[0].value
    is_unanimous = all(each.value in ("APPROVED", "unclear") for each in said)
    return "APPROVED" if is_unanimous and _is_clear(review, whole) else None


def read_review(text: str, prompt: str = "") -> tuple[str | None, list[tuple[str, str]]]:
    """The one verdict that a review gives, if it gives one, and its tagged findings."""
    if len(text) > MAX_REVIEW_CHARS:
        return None, []
    try:
        review = parse(text)
        verdict = _verdict(review, prompt)
    except UserError:
        return None, []
    if not verdict:
        return None, []
    findings = open_findings(review)
    is_blocked = any(severity in GRAVE for severity, _ in findings)
    if verdict == "APPROVED":
        return (None, []) if is_blocked else (verdict, findings)
    # Without a tagged reason to reject, the whole text is the reason.
    return verdict, findings if is_blocked else []
