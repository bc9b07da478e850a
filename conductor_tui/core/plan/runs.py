"""Gathers what could be the phases of a plan without labels: lists, rows and subheadings."""

import re
from dataclasses import dataclass, field, replace

from conductor_tui.core.markdown import Block, unmarked
from conductor_tui.core.plan.labels import LABEL_CHARS, Label, tidy
from conductor_tui.core.plan.sections import Sections, Standing, cue
from conductor_tui.core.plan.series import Series, without_asides

_OWN_NUMBER = re.compile(r"(?:[A-SU-Z](?=\d+[.):] ))?(T?\d{1,4}(?:\.\d{1,4})*)[.):]? ")
_BOX = re.compile(r"\[[ xX]\] ")
_KEY = re.compile(rf"(?:{_BOX.pattern})?([A-Z])(\d{{1,4}})[.):] ")
_NUMBER_COLUMNS = ("#", "no", "no.", "nr", "nr.", "№", "order")


def _key(entry: Block) -> tuple[str, int] | None:
    """How an entry is counted: "2." in a list, "**2." on a line or "U2." in a bullet."""
    if entry.number is not None:
        return "list", entry.number
    if entry.kind == "line":
        bold = re.match(r"(\d{1,4})[.)] ", entry.strong)
        return ("bold", int(bold[1])) if bold else None
    found = _KEY.match(entry.text) if entry.kind == "item" else None
    return (found[1], int(found[2])) if found else None


def _label(entry: Block, number: int) -> Label:
    title = entry.strong or entry.source
    if entry.kind == "row":
        title = entry.cells[entry.column.lower() in _NUMBER_COLUMNS and len(entry.cells) > 1]
    return Label(entry, "", str(number), tidy(unmarked(title[:LABEL_CHARS], "`")))


def _self_numbered(labels: list[Label]) -> list[Label]:
    """Bullets such as "- [ ] 2. Models". Beside that one, "2.1" is one of its details."""
    numbers = [_OWN_NUMBER.match(label.title) for label in labels]
    own = {found[1]: (label, found) for label, found in zip(labels, numbers, strict=True) if found}
    if len(own) < len(labels):
        return []
    return [
        replace(label, id=id, title=label.title[found.end() :])
        for id, (label, found) in own.items()
        if id.rpartition(".")[0] not in own
    ]


@dataclass(eq=False)
class Run:
    """`lead` is a line such as "Steps:" before it. Only numbered headings come with `given`."""

    entries: list[Block]
    lead: str = ""
    given: list[Label] = field(default_factory=list)

    @property
    def first(self) -> Block:
        return self.entries[0]

    @property
    def is_headings(self) -> bool:
        return self.first.kind == "heading"

    @property
    def is_numbered(self) -> bool:
        return bool(self.given) or _key(self.first) is not None

    @property
    def is_bullets(self) -> bool:
        return (
            self.first.kind == "item" and not self.is_numbered and not _BOX.match(self.first.text)
        )

    def labels(self) -> list[Label]:
        if self.given:
            return self.given
        start = 1 if self.first.number is None else self.first.number
        counted = [_label(entry, number) for number, entry in enumerate(self.entries, start)]
        return _self_numbered(counted) or counted


def _is_entry(block: Block) -> bool:
    if block.kind == "row":
        return block.column.lower() in (*_NUMBER_COLUMNS, "phase", "step", "task", "milestone")
    is_marked = _key(block) is not None or (block.kind == "line" and _BOX.match(block.text))
    return not block.depth and (block.kind == "item" or bool(is_marked))


def lists(every: list[Block]) -> list[Run]:
    runs: list[Run] = []
    counting: Run | None = None
    latest: dict[object, Run] = {}
    for before, block in zip([None, *every], every, strict=False):
        if block.kind == "heading" or not _is_entry(block):
            continue
        key = _key(block)
        place = block.kind, block.section, block.number is None
        is_apart = before and before.kind == "line" and not before.depth and not _is_entry(before)
        # Numbering that goes on joins lists across whatever stands between them.
        if counting and key and (key[0], key[1] - 1) == _key(counting.entries[-1]):
            run = counting
        elif place in latest and not (key if block.kind == "line" else is_apart):
            run = latest[place]
        else:
            is_lead = before and is_apart and before.source.endswith((":", "：", "**"))
            runs.append(run := Run([], before.text if before and is_lead else ""))
        run.entries.append(block)
        latest[place] = run
        counting = run if key else counting
    return runs


def _goes_on(earlier: Series, later: Series) -> bool:
    is_next = later.first.follows(earlier.labels[-1]) and earlier.ids.keys().isdisjoint(later.ids)
    return is_next and earlier.standing > Standing.ASIDE and later.standing > Standing.EXCLUDED


def numbered_headings(series: list[Series]) -> list[Run]:
    """Numbering that goes on in the next section, as from Server to Client, is one run."""
    joined: dict[object, list[Series]] = {}
    for each in series:
        alike = joined.setdefault((each.first.unit, each.first.block.depth), [])
        if not (alike and _goes_on(alike[-1], each)):
            alike.append(Series(each.standing))
        for label in each.labels:
            alike[-1].add(label)
    every = (each.labels for alike in joined.values() for each in alike)
    kept = (sorted(without_asides(each), key=lambda label: label.block.line) for each in every)
    return [Run([label.block for label in labels], given=labels) for labels in kept if labels[1:]]


def subheadings(sections: Sections, labelled: set[int]) -> list[Run]:
    """The headings without a number in each chapter, except those such as Out of scope."""
    chapters: dict[int, list[Block]] = {}
    for heading in sections.by_line.values():
        if not sections.is_top(heading):
            chapters.setdefault(heading.section, []).append(heading)
    plain = (each for each in chapters.values() if labelled.isdisjoint(h.line for h in each))
    kept = ([h for h in each if cue(h.text) > Standing.EXCLUDED] for each in plain)
    return [Run(headings) for headings in kept if headings[1:]]
