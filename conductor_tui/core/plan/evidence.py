"""Weighs the signs that a run is a plan's work: its heading, its form, its wording and its size."""

import re
from dataclasses import dataclass
from enum import IntEnum

from conductor_tui.core.markdown import Block
from conductor_tui.core.plan.labels import LABEL_CHARS
from conductor_tui.core.plan.runs import Run
from conductor_tui.core.plan.sections import UNITS, Sections, Standing, cue


class Claim(IntEnum):
    """What the heading over a run says that it is."""

    NONE = 0
    UNKNOWN = 1
    WAY = 2
    WORK = 3
    STEPS = 4


_STEPS = re.compile(
    rf"(?i)(?:{UNITS}|to.?dos?|task list|action items|work (?:items|breakdown|plan)|plan of work"
    r"|(?:implementation|execution|action) (?:plan|checklist)|step.by.step|^\W*plan"
    r"|(?:implementation|execution|build|work|commit|suggested|recommended) (?:order|sequence)"
    r"|order of \w+|план работ|步骤|顺序|任务|手順|タスク|순서|단계)\W*(?:\([^()]*\)\W*)?$"
)
_WAY = re.compile(
    r"(?i)\b(?:approach|strategy|solution|fix(?:es)?|changes?|modifications|recommendations|checklist"
    r"|files? to \w+|what to \w+|deliver\w+|proposal|soluci[oó]n|solução|lösung|решение|cambios"
    r"|mudanças|alterações|änderungen|изменения|сделать)\b|方案|修改|改动|変更|修正|변경|수정"
)
_RECAP = re.compile(r"(?i)\b(?:order|sequence|to.?dos?|checklist)\b|顺序|순서")
_ABOUT = re.compile(r"(?i)\b(?:details|considerations|decisions)\b")
_VERBS = (
    "add adjust align apply build bump change clean configure connect consolidate convert create "
    "define delete deploy disable document drop enable enforce enhance expand export expose extend "
    "extract finalize fix handle harden hook implement improve include initialize install "
    "integrate introduce make merge migrate modify move persist port refactor register remove "
    "rename replace restructure reuse rewrite scaffold set-up setup ship simplify split support "
    "swap switch test unify update upgrade validate verify wire wrap write"
)
_ACTION = re.compile(
    rf"(?i)\W*+(?:\w+\W++)?(?:{_VERBS.replace(' ', '|').replace('-', ' ')})\b"
    # In other languages a plan's entries are infinitives, or name the change.
    r"|\W*+(?:\w{3,}(?:ar|er|ir|re) (?:l[aeo]s?|l'|el|un[ae]?|uma?|[ao]s?|des|du)\b|\w+[аеия]ть\b)"
    r"|.*?(?:\w(?:ieren|stellen|fügen|passen)\b|添加|新增|实现|创建|修改|追加|実装|作成|추가|구현)"
)
_FILE = re.compile(r"[\w-]\.[a-z]{1,5}\b(?!\()|\w/\w+/\w")


@dataclass(frozen=True)
class Evidence:
    """`actions` is the share of entries that name a change, and `size` the share of the plan."""

    run: Run
    claim: Claim
    actions: float
    size: float

    @property
    def form(self) -> float:
        if self.run.is_numbered:
            return 3 if self.run.is_headings else 2
        return 0 if self.run.is_bullets else 1.5

    @property
    def has_sections(self) -> bool:
        """Whether each entry is a numbered section, under a heading that speaks of the work."""
        return bool(self.run.given) and self.claim >= Claim.WAY

    @property
    def is_recap(self) -> bool:
        """Whether it may only put in order, or tick off, what other sections describe."""
        return not self.run.is_headings and bool(_RECAP.search(self.run.first.under[:LABEL_CHARS]))

    @property
    def weight(self) -> float:
        return self.claim + self.form + 2.5 * self.actions + 2 * self.size


def _claim_of(name: str) -> Claim:
    name = name[:LABEL_CHARS]
    standing = cue(name)
    if standing <= Standing.ASIDE:
        return Claim.NONE
    if _STEPS.search(name):
        return Claim.STEPS
    if standing == Standing.WORK:
        return Claim.WAY if _ABOUT.search(name) else Claim.WORK
    if _WAY.search(name):
        return Claim.WAY
    return Claim.NONE if standing == Standing.RECAP else Claim.UNKNOWN


def _section_claim(block: Block, sections: Sections) -> Claim:
    if sections.is_top(block):
        # A title names the whole document, so only "Steps" alone is about the list under it.
        title = sections.title.text[:LABEL_CHARS] if sections.title else "Plan"
        most = Claim.STEPS if re.fullmatch(rf"(?i)\W*(?:{UNITS})\W*", title) else Claim.WORK
        return max(Claim.WAY, min(_claim_of(title), most))
    heading = sections.by_line[block.section]
    own = _claim_of(heading.text)
    if sections.is_top(heading) or own == Claim.NONE:
        return own
    # A subsection says less than a chapter: "Rendering steps" under Design is not the work.
    outer = _section_claim(heading, sections)
    if own == Claim.UNKNOWN:
        return min(outer, Claim.WAY)
    is_bare = len(heading.text[:LABEL_CHARS].split()) < 3
    return own if outer >= Claim.WORK or is_bare else Claim.UNKNOWN


def claim(run: Run, sections: Sections) -> Claim:
    if sections.standing(run.first) <= Standing.ASIDE:
        return Claim.NONE
    # A sentence that ends in a colon is no heading, whatever words it has.
    lead = _claim_of(run.lead) if len(run.lead.split()) < 7 else Claim.UNKNOWN
    section = _section_claim(run.first, sections)
    if lead == Claim.NONE:
        return lead
    # "Steps:" in a chapter about something else are the steps of that thing.
    is_own = sections.is_top(run.first) or section > Claim.UNKNOWN
    return max(lead, section) if lead > Claim.WAY and is_own else section


def _is_action(entry: Block, title: str) -> bool:
    names_file = entry.kind == "heading" and _FILE.search(title)
    return bool(_ACTION.match(title) or names_file)


def weigh(run: Run, sections: Sections, lines: int) -> Evidence:
    labels = run.labels()
    actions = sum(_is_action(label.block, label.title) for label in labels) / len(labels)
    last = run.entries[-1]
    size = (last.line + 1 if last.kind == "line" else last.end) - run.first.line
    return Evidence(run, claim(run, sections), actions, size / lines)
