"""Reads an agent's final message: the closing JSON block, or else a review in prose."""

import json
import re
from typing import Annotated, Any, Literal

from pydantic import (
    AliasChoices,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)
from pydantic_core import from_json

from conductor_tui.core.model import Loose, Model
from conductor_tui.core.text import one_line, tail

MAX_HANDOFF_CHARS = 1_000_000
MAX_HANDOFF_DEPTH = 32
KEPT_MESSAGE_CHARS = 20_000
REVIEW_VERDICTS = ["APPROVED", "CHANGES_REQUIRED", "INSUFFICIENT_CONTEXT"]
SEVERITIES = ["BLOCKER", "MAJOR", "MINOR", "NIT"]
GRAVE = ("BLOCKER", "MAJOR")
_SYNONYMS = {
    "APPROVED": "APPROVE",
    "CHANGES_REQUIRED": "CHANGES_REQUESTED REQUEST_CHANGES NEEDS_REVISION NEEDS_WORK FAILED FAIL "
    "NEEDS_CHANGES REJECTED",
    "BLOCKER": "CRITICAL BLOCKING P0",
    "MAJOR": "HIGH IMPORTANT P1",
    "MINOR": "MEDIUM LOW WARNING P2",
    "NIT": "NITPICK SUGGESTION INFO P3",
}
_NORMAL = {word: normal for normal, words in _SYNONYMS.items() for word in words.split()}
_OPENER = re.compile(r"^ {0,3}(`{3,}|~{3,})[ \t]*json[ \t]*$", re.IGNORECASE | re.MULTILINE)
_HANDOFF_KEY = re.compile(r"""(?i)["'](?:status|verdict|findings)["']""")
_TEXT_KEYS = ("text", "description", "message", "issue", "title")


def _word(value: object) -> object:
    if not isinstance(value, str):
        return value
    word = "_".join(value.upper().replace("-", " ").split())
    return _NORMAL.get(word, word)


def _severity(value: object) -> object:
    # A finding of unknown weight must not slip through as a small one.
    return word if (word := _word(value)) in SEVERITIES else "MAJOR"


def _line(value: object) -> int | None:
    number = re.match(r"\d{1,9}", str(value))
    return int(number[0]) if number else None


def _texts(value: object) -> list[str]:
    entries = value if isinstance(value, list) else [value]
    return [entry if isinstance(entry, str) else json.dumps(entry) for entry in entries if entry]


class _Lenient(Loose):
    @model_validator(mode="before")
    @classmethod
    def _tidied(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return {"text": given} if isinstance(given, str) else given
        # Taken for extra data, "Findings" would hide a blocker behind an approval.
        return {
            key.lower() if key.lower() in cls.model_fields else key: value
            for key, value in given.items()
            if value is not None
        }


class Finding(_Lenient):
    severity: Annotated[str, BeforeValidator(_severity)] = "MAJOR"
    text: str = Field(default="", validation_alias=AliasChoices(*_TEXT_KEYS))
    file: str = ""
    line: Annotated[int | None, BeforeValidator(_line)] = None
    owner: str = ""

    @property
    def blocks(self) -> bool:
        return self.severity in GRAVE

    def __str__(self) -> str:
        place = f"{self.file}:{self.line}" if self.file and self.line else self.file
        return f"{self.severity} {place + ': ' if place else ''}{self.text}"


class Handoff(_Lenient):
    """Keys beyond these are the step's data, which later steps can read."""

    model_config = ConfigDict(extra="allow")
    status: Annotated[
        Literal["DONE", "DONE_WITH_CONCERNS", "NEEDS_CONTEXT", "BLOCKED"], BeforeValidator(_word)
    ]
    summary: str = ""
    not_done: Annotated[list[str], BeforeValidator(_texts)] = []
    concerns: Annotated[list[str], BeforeValidator(_texts)] = []
    user_actions: Annotated[list[str], BeforeValidator(_texts)] = []
    question: str = ""
    verdict: Annotated[str | None, BeforeValidator(_word)] = None
    findings: list[Finding] = []

    @property
    def is_done(self) -> bool:
        return self.status.startswith("DONE")


class Report(Model):
    """What an agent said. `flaw` tells why a block that looked like a handoff was not one."""

    message: str = ""
    handoff: Handoff | None = None
    flaw: str = ""


def without_echo(message: str, prompt: str) -> str:
    """The message without the prompt, if the agent repeated it."""
    message, echo = message.replace("\r\n", "\n"), prompt.replace("\r\n", "\n").strip()
    # Searching forwards takes linear time; searching backwards need not.
    rest = message.split(echo)[-1] if echo else message
    # A bare block may be just what the prompt asked for. With the words around it, it is a copy.
    has_words = not _OPENER.match(rest.strip()) and _OPENER.search(rest)
    return "" if has_words and " ".join(rest.split()) in " ".join(echo.split()) else rest


def _is_too_deep(value: object) -> bool:
    level = [value]
    for _ in range(MAX_HANDOFF_DEPTH):
        nests = (each for each in level if isinstance(each, dict | list))
        level = [v for each in nests for v in (each.values() if isinstance(each, dict) else each)]
    return any(isinstance(each, dict | list) for each in level)


def _parse(block: str) -> tuple[Handoff | None, str]:
    if len(block) > MAX_HANDOFF_CHARS:
        return None, f"it is over the limit of {MAX_HANDOFF_CHARS:,} characters"
    try:
        given = from_json(block.encode(errors="replace"), allow_inf_nan=False)
    except ValueError as error:
        return None, one_line(f"it is not valid JSON: {error}")
    # The journal nests it deeper still, and must stay readable.
    if _is_too_deep(given):
        return None, f"it is nested over the limit of {MAX_HANDOFF_DEPTH} levels"
    try:
        return Handoff.model_validate(given), ""
    except ValidationError as error:
        first = error.errors()[0]
        return None, one_line(f"{'.'.join(map(str, first['loc']))} {first['msg']}")


def _fenced(rest: str, fence: str) -> tuple[str, str | None]:
    """The text up to the closing fence, and what follows if there is one."""
    for run in re.finditer(f"{fence[0]}{{3,}}[ \t]*", rest):
        # No JSON string holds a line break, so a fence that ends its line is outside all of them.
        if run[0].startswith(fence) and rest[run.end() : run.end() + 1] in ("", "\n"):
            return rest[: run.start()], rest[run.end() :]
    return rest, None


def split(message: str) -> tuple[str, Report]:
    """The text before the handoff, and the report."""
    message = message.removeprefix("\ufeff").replace("\r\n", "\n")
    kept = tail(message.strip(), KEPT_MESSAGE_CHARS)
    opener = next(reversed(list(_OPENER.finditer(message))), None)
    if not opener:
        return message.strip(), Report(message=kept)
    block, after = _fenced(message[opener.end() :], opener[1])
    handoff, flaw = (None, "its code block is not closed") if after is None else _parse(block)
    if after and after.strip():
        # A success must be the last word: "I cannot send <block>, as tests fail" is not one.
        if handoff and handoff.is_done:
            handoff, flaw = None, "text follows it"
        elif not _HANDOFF_KEY.search(message):
            flaw = ""  # The text merely shows some JSON.
    if not handoff:
        return message.strip(), Report(message=kept, flaw=flaw)
    body = message[: opener.start()].strip()
    return body, Report(message=tail(body, KEPT_MESSAGE_CHARS), handoff=handoff)


def read_report(message: str, prompt: str, is_review: bool) -> tuple[str, Report]:
    body, report = split(without_echo(message, prompt))
    if not is_review:
        return body, report
    handoff = report.handoff
    if not report.flaw and not (handoff and handoff.verdict):
        from conductor_tui.core.prose import read_review

        verdict, found = read_review(body, prompt)
        if verdict:
            handoff = handoff or Handoff(status="DONE")
            findings = handoff.findings or [Finding(severity=s, text=t) for s, t in found]
            handoff = handoff.model_copy(update={"verdict": verdict, "findings": findings})
    if handoff and handoff.verdict == "APPROVED" and any(f.blocks for f in handoff.findings):
        handoff = handoff.model_copy(update={"verdict": "CHANGES_REQUIRED"})
    return body, report.model_copy(update={"handoff": handoff})
