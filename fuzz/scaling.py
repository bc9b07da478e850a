"""python -m fuzz.scaling [TARGET]: times each parser at a usual size and at ten times that."""

import gc
import json
import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from conductor_tui.core.handoff import read_report
from conductor_tui.core.plan import read_phases
from conductor_tui.core.prose import read_review
from conductor_tui.errors import UserError
from conductor_tui.tui.drawing.ansi import advance
from fuzz import TARGETS
from fuzz.targets import ansi, stream

USUAL_CHARS = 19_000
# Linear time gives 10, and quadratic time 100.
WORST_RATIO = 25
# Below this, a ratio shows only the noise of the clock.
FLOOR_SECONDS = 0.02
GIVE_UP_SECONDS = 10

Shape = Callable[[int], str]
"""Makes an input of about so many characters."""


def repeated(unit: str, before: str = "", after: str = "") -> Shape:
    """Each copy has its own number in place of §."""

    def shape(size: int) -> str:
        copies = range(1, size // len(unit.replace("§", "000")) + 1)
        return before + "".join(unit.replace("§", f"{n:03}") for n in copies) + after

    return shape


_MARKDOWN = [
    *"x \n#`*_[<>|-\\(✅",
    *("[a](", "<!--", "<a ", "**a", "- ", "> ", "1. ", "a\n", "[a\n", "[a]: b\n", "> a\nb\n"),
    *("- a\n", "- a\n\n", "1. a\n- b\n", "```\n", "```a\n", "a\n---\n", "# a\n", "<!--\n"),
    *("|a|b|\n|-|-|\n", "|a|b|\n", "a|b\n-\n", "- " * 18 + "a\n", "> " * 18 + "a\n\n"),
    *("> a\nb\n\n", "> # a\nb\n", "> ```\nb\n", "- > a\nb\n"),
]
_PLAN = [
    *("## Phase §: a\n", "## Phase 1: a\n", "- Phase 1: a\n", "Phase §: a\n", "## §. a\n"),
    *("## Part §\n### Phase 1\n### Phase 2\n", "## a\n- Step §: a\n", "## Steps\n1. a\n"),
    *("## Phase §\n### Task 1\n### Task 2\n", "Files: a\n", "Files:\n- a\n", "Phase 1.", "✅ "),
    *("## Changes\n### a\n### b\n", "## a\n### §. Add\n", "## Tasks\nb:\n- Add a\n", "[ ] a\n"),
]
_REVIEW = [
    *("Verdict: APPROVED\n", "## Verdict\n", "Verdict:\n", "LGTM\n", "- [MINOR] a\n", "once "),
    *("no changes required ", "not ", "### HIGH-§: a - FIXED\n", "## Round §\n", "Minor:\n"),
    *("Severity: low\n", "Approved. ", "0 ", "a. ", "verdict: a. ", "(low ", "if a.\n"),
    *("Verdict: a — ", "ready a ", "after a is ", "closes the ", "- [P1] must be fixed\n"),
]
_ANSI = ["x", "\x1b", "\x1b[", "\x1b[1", "\x1b]", "\x1b]a", "\x1b[§ma", "\r", "\x1b[1m\ra", ";"]
_HANDOFF = ["x", " ", "`", "\n", "[", "```json\n", "```json\n{}\n```\n", '{"a":', "``` ", "9"]
_FINDINGS = '```json\n{"status": "DONE", "verdict": "FAIL", "findings": [', '"a"]}\n```'


def _seed(target: str, name: str) -> str:
    return (Path(__file__).parent / "seeds" / target / name).read_text(encoding="utf-8")


def _streams() -> Iterator[tuple[str, Shape]]:
    for protocol, opening in (("claude", 2), ("codex", 5), ("acp", 3)):
        lines = _seed("stream", f"{protocol}.jsonl").splitlines(keepends=True)
        head, middle = "".join(lines[:opening]), "".join(lines[opening:-1])
        yield f"{protocol} events", repeated(middle, head, lines[-1])
        for unit in ("x", "\n", "[", '{"a":', "{}\n"):
            yield f"{protocol} {unit!r}", repeated(unit, head)
        for old, new in (("a\n", "b\n"), ("§\nsame\n", "§!\nsame\n"), ("§\n§a\n", "§\n§b\n")):
            yield f"{protocol} edit {old!r}", _edit(head + middle, repeated(old), repeated(new))
    codex = _seed("stream", "codex.jsonl").partition("ls -l")
    yield "codex command", repeated("a ", codex[0], codex[2])


def _edit(events: str, old: Shape, new: Shape) -> Shape:
    def shape(size: int) -> str:
        text = events
        for keys, value in (
            (['"old_string":"a\\nb"', '"oldText":"b"'], old(size // 2)),
            (['"new_string":"a\\nc"', '"newText":"c"', '"diff":"b"'], new(size // 2)),
        ):
            for key in keys:
                text = text.replace(key, f"{key.partition(':')[0]}:{json.dumps(value)}")
        return text

    return shape


def shapes(target: str) -> Iterator[tuple[str, Shape]]:
    """Ordinary input, and input made to provoke backtracking and repeated scans."""
    units, starts = {
        "plan": (_MARKDOWN + _PLAN, ["", "## Phase 1: ", "## Phase 1\n- Files: "]),
        "review": (_MARKDOWN + _REVIEW, ["", "Verdict: APPROVED ", "Verdict: APPROVED\n\na "]),
        "handoff": (_HANDOFF, ["", "```json\n"]),
        "ansi": (_ANSI, ["", "\x1b[", "\x1b]"]),
        "stream": ([], []),
    }[target]
    for start in starts:
        yield from ((f"{start!r} + {unit!r}", repeated(unit, start, "x")) for unit in units)
    if target == "stream":
        yield from _streams()
        return
    for seed in sorted((Path(__file__).parent / "seeds" / target).iterdir()):
        yield seed.name, repeated(_seed(target, seed.name))
    if target == "handoff":
        yield "findings", repeated('{"severity": "low", "text": "a"},', *_FINDINGS)
    elif target != "ansi":
        yield "rows", repeated("|§|low|\n", "Verdict: GO\n\n|Phase|Severity|\n|-|-|\n")
        yield "columns", lambda size: "\n".join(c * (size // 8) for c in ("a|", "-|", "1|", "2|"))


PARSERS: dict[str, Callable[[str], object]] = {
    "plan": read_phases,
    "review": read_review,
    "handoff": lambda text: read_report(text, text[: len(text) // 2] + "!", is_review=False),
    "stream": lambda text: stream.replay(text.encode()),
    "ansi": lambda text: ansi.check(text.encode()),
}


class _TooSlow(BaseException):
    """No parser may catch it."""


def _give_up(number: int, frame: object) -> None:
    raise _TooSlow


def seconds(target: str, text: str, tries: int = 1) -> float:
    """The least processor time of some tries, which other work on the machine affects little."""
    times = []
    for _ in range(tries):
        gc.collect()
        advance.cache_clear()
        started = time.thread_time()
        signal.setitimer(signal.ITIMER_VIRTUAL, GIVE_UP_SECONDS)
        with suppress(UserError, _TooSlow):
            PARSERS[target](text)
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        times.append(time.thread_time() - started)
    return min(times)


def measure(target: str) -> bool:
    # Full collections begin between the two sizes, which would look like a steeper parser.
    gc.disable()
    gc.freeze()
    signal.signal(signal.SIGVTALRM, _give_up)
    rows = []
    for name, shape in shapes(target):
        small, large = (
            seconds(target, shape(USUAL_CHARS), 2),
            seconds(target, shape(USUAL_CHARS * 10)),
        )
        if GIVE_UP_SECONDS / 2 > large > WORST_RATIO * small:
            large = min(large, seconds(target, shape(USUAL_CHARS * 10)))
        rows.append((large / small if large > FLOOR_SECONDS else 0, large, name))
    ratio, _, steepest = max(rows)
    _, longest, slowest = max(rows, key=lambda row: row[1])
    print(f"{target}: {len(rows)} inputs. Slowest {longest:.3f} s ({slowest}).", end=" ")
    print(f"Steepest {ratio:.1f} times ({steepest})." if ratio else "All too quick for a ratio.")
    failures = [row for row in rows if row[0] > WORST_RATIO or row[1] > GIVE_UP_SECONDS / 2]
    for ratio, large, name in failures:
        print(f"  NOT LINEAR: {name} took {large:.3f} s, {ratio:.0f} times as long")
    return not failures


if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(TARGETS):
        sys.exit(f"Unknown target '{unknown.pop()}'. Choose from: {', '.join(TARGETS)}.")
    sys.exit(not min([measure(target) for target in sys.argv[1:] or TARGETS]))
