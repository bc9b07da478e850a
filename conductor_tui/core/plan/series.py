"""Gathers labels into series: runs of one unit and one form in which no id repeats."""

import re
from bisect import bisect_left
from collections import defaultdict
from dataclasses import dataclass, field

from conductor_tui.core.markdown import Block
from conductor_tui.core.plan.labels import UNKNOWN, Label
from conductor_tui.core.plan.sections import Sections, Standing

# How many earlier series a label may continue. It keeps the time linear.
_REACH = 8
# Sections longer than this are no recap, whatever the heading above them says.
_RECAP_LINES = 15
_REMARK = re.compile(r"(?i)(?:preview|outlook|and beyond|lessons|recap|handoff)\b")
_PREAMBLE = re.compile(r"(?i)(?:\w+ )?(?:constraints|conventions|assumptions|goals?|requirements)")
_NO_WORK = re.compile(
    r"(?i)(?:(?:out.of|not in).scope|non.goals|future \w+|deferred|alternatives(?: considered)?"
    r"|risks(?: (?:and|&) mitigations?)?|(?:open )?questions|notes|references)(?: [(—–].*)?"
    r"|summary(?: of .*)?|no (?:other |further )?(?:\w+ )?changes\b.*"
)


@dataclass(eq=False)
class Series:
    standing: Standing
    labels: list[Label] = field(default_factory=list)
    ids: dict[str, Label] = field(default_factory=dict)
    sections: set[int] = field(default_factory=set)

    def add(self, label: Label) -> None:
        self.labels.append(label)
        self.ids[label.id] = label
        self.sections.add(label.block.section)

    @property
    def first(self) -> Label:
        return self.labels[0]

    @property
    def is_headings(self) -> bool:
        return self.first.block.kind == "heading"

    @property
    def is_lone(self) -> bool:
        return len(self.labels) == 1

    @property
    def detail(self) -> float:
        """Lines for each phase."""
        last = self.labels[-1].block
        if last.kind == "line" and not self.is_lone:
            return (last.line - self.first.block.line) / (len(self.labels) - 1)
        return (last.end - self.first.block.line) / len(self.labels)

    def holder(self, block: Block) -> Label | None:
        """The phase in whose text the block lies."""
        at = bisect_left(self.labels, block.line, key=lambda label: label.block.line)
        return self.labels[at - 1] if at and self.labels[at - 1].block.holds(block) else None


def _continues(series: Series, label: Label, standing: Standing) -> bool:
    """Whether a label in another section is the next of this series."""
    last = series.labels[-1]
    if label.id in series.ids or label.order <= last.order or label.rank == UNKNOWN:
        return False
    if Standing.EXCLUDED in (standing, series.standing):
        return standing == series.standing
    if not series.is_headings:
        return standing >= min(series.standing, Standing.NEUTRAL) and label.follows(last)
    if last.block.holds(label.block):
        return label.order[0] > last.order[0]
    return standing >= Standing.NEUTRAL or label.follows(last)


def _without_mentions(labels: list[Label], sections: Sections) -> list[Label]:
    """Beside "Phase 1: Knead", "Phase 1 results" is a remark about it."""
    named = {
        (label.unit, label.id)
        for label in labels
        if label.is_separated and label.block.kind == "heading"
        if sections.standing(label.block) >= Standing.NEUTRAL
    }

    def is_mention(label: Label) -> bool:
        is_remark = _REMARK.match(label.title) is not None
        return label.block.kind != "heading" or (label.unit, label.id) in named or is_remark

    return [label for label in labels if label.is_separated or not is_mention(label)]


def without_asides(labels: list[Label]) -> list[Label]:
    """A number alone does not make a phase of "4. Out of scope"."""
    return [label for label in labels if label.unit or not _NO_WORK.fullmatch(label.title)]


def gather(labels: list[Label], sections: Sections) -> list[Series]:
    every: list[Series] = []
    of_form: dict[object, list[Series]] = defaultdict(list)
    in_section: dict[object, Series] = {}
    for label in _without_mentions(labels, sections):
        block, standing = label.block, sections.standing(label.block)
        is_heading = block.kind == "heading"
        if is_heading and label.rank < UNKNOWN and sections.is_top(block):
            standing = Standing.WORK
        # Tasks that have no heading of their own fall under the last one of the preamble.
        is_adrift = is_heading and label.unit == "task" and _PREAMBLE.fullmatch(block.under)
        if is_adrift and standing == Standing.ASIDE:
            standing = Standing.NEUTRAL
        form = label.unit, block.kind, 0 if is_heading else block.depth
        series = in_section.get((form, block.section))
        if not series:
            recent = reversed(of_form[form][-_REACH:])
            series = next((each for each in recent if _continues(each, label, standing)), None)
        if not series or (label.id and label.id in series.ids):
            every.append(series := Series(standing))
            of_form[form].append(series)
        series.add(label)
        series.standing = max(series.standing, standing)
        in_section[form, block.section] = series
    for series in every:
        is_long = series.is_headings and series.detail > _RECAP_LINES
        if series.standing == Standing.RECAP and is_long and series.first.rank < UNKNOWN:
            series.standing = Standing.WORK
    return every


def _is_stray(label: Label, before: Label | None, after: Label | None) -> bool:
    """Whether a label of another form or unit stands just where one of the series is missing."""
    neighbour = before or after or label
    block, beside = label.block, neighbour.block
    is_sibling = (block.kind, block.depth) == (beside.kind, beside.depth)
    is_set_off = block.source.startswith(("#", "<")) or block.source.endswith(("**", "__"))
    stands_out = block.kind == "heading" or (block.kind == "line" and is_set_off)
    is_alike = label.unit == neighbour.unit and label.is_separated and (stands_out or is_sibling)
    if before and after:
        is_sentence = not label.is_separated and block.text.endswith(".")
        fits = before.order[0] < label.order[0] < after.order[0]
        return fits and (is_alike or (is_sibling and not is_sentence))
    earlier, later = (neighbour, label) if before else (label, neighbour)
    if later.order[0] != earlier.order[0] + 1 or not label.is_separated:
        return False
    if is_sibling and block.section == beside.section:
        return is_alike or (block.kind == "heading" and label.rank < UNKNOWN)
    is_near = block.section in (beside.line, beside.section) or beside.section == block.line
    return is_alike and stands_out and is_near


def completed(series: Series, labels: list[Label], every: list[Series]) -> Series:
    """The series with the phases that slipped into another form, such as a bold line."""
    recaps = {
        label
        for other in every
        if any(id in series.ids for id in other.ids)
        for label in other.labels
    }
    members, whole = set(series.labels), Series(series.standing)
    at = 0
    for label in labels:
        if label in members:
            at += 1
            whole.add(label)
        elif label not in recaps and label.id not in series.ids and label.id not in whole.ids:
            before = whole.labels[-1] if whole.labels else None
            after = series.labels[at] if at < len(series.labels) else None
            if _is_stray(label, before, after):
                whole.add(label)
    return whole
