"""What a plan's headings say about the text under them."""

import re
from enum import IntEnum

from conductor_tui.core.markdown import Block
from conductor_tui.core.plan.labels import LABEL_CHARS, UNKNOWN, Label


class Standing(IntEnum):
    """How likely a section is to hold the plan's own phases."""

    EXCLUDED = 0
    ASIDE = 1
    RECAP = 2
    NEUTRAL = 3
    WORK = 4


UNITS = (
    r"phases|phasen|fases|fasi|etapas|étapes|этапы|stages|milestones|steps|(?:umsetzungs|arbeits)?schritte|pasos|passos"
    r"|шаги|tasks|tareas|tarefas|tâches|aufgaben|задачи"
)
# The first that matches counts, so "Rollback steps" is not the work.
_CUES = [
    (
        Standing.EXCLUDED,
        r"\b(?:future|out.of.scope|not in scope|non.goals|deferred|rejected|alternatives?|previous"
        r"|prior|already|discarded)\b",
    ),
    (
        Standing.ASIDE,
        r"\b(?:roll.?(?:back|out)|follow.?ups?|examples?|templates?|appendix|risks?"
        r"|questions?|how (?:we|to|it)|workflow|conventions?|principles"
        r"|next steps|следующие шаги|pr[oó]ximos pass?os|nächste schritte"
        r"|(?:current|existing) (?:implementation|steps|tasks|phases)"
        r"|guidelines|reproduc\w+|criteria|notes?|lessons|ideas|references?|prerequisites|assumptions"
        r"|(?:test(?:ing)?|verification|validation|qa|acceptance) (?:plan|steps|checklist))"
        r"|^\W*(?:[\d.]+ )?(?:\w+ )?(?:option|approach) (?:\d+|[a-z])\b",
    ),
    (
        Standing.RECAP,
        r"\b(?:overview|summary|recap|contents|glance|timeline|schedule|estimat\w+|effort|progress"
        r"|status|order|dependenc\w+|checklist|tl;dr)\b|概要|概览|总结|时间|日程",
    ),
    (
        Standing.WORK,
        rf"\b(?:{UNITS}|implement\w*|umsetzung|реализаци\w+"
        r"|current (?:sprint|slice|milestone|iteration|work))\b|实施|実装|구현",
    ),
    (
        Standing.ASIDE,
        r"\b(?:test(?:s|ing)?|verification|validation|background|context|current|existing|goals?"
        r"|objectives?|requirements|problem\w*|motivation|introduction|flow|usage|decisions?"
        r"|constraints|conclusion|findings|options)\b",
    ),
    (
        Standing.WORK,
        r"\b(?:plan[o]?|piano|план|roadmap|to.?dos?|work|execution|breakdown|action items"
        r"|^(?:proposed |planned |code |key |core |required )?changes?$)\b"
        r"|计划|步骤|阶段|任务|計画|手順|タスク|フェーズ|계획|단계",
    ),
]
_COMPILED = [(standing, re.compile(words, re.IGNORECASE)) for standing, words in _CUES]


def cue(text: str) -> Standing:
    found = (standing for standing, words in _COMPILED if words.search(text[:LABEL_CHARS]))
    return next(found, Standing.NEUTRAL)


class Sections:
    def __init__(self, every: list[Block], labels: list[Label]) -> None:
        headings = [block for block in every if block.kind == "heading"]
        self.by_line = {heading.line: heading for heading in headings}
        self.title = self._title(headings)
        units = {label.block.line for label in labels if label.rank < UNKNOWN}
        self._standings = {-1: Standing.NEUTRAL}
        for heading in headings:
            # "Phase 3: Testing" and "Plan: safer rollback" name a subject, not a kind of section.
            is_subject = heading is self.title or heading.line in units
            own = Standing.NEUTRAL if is_subject else cue(heading.text)
            outer = self._standings[heading.section]
            inherits = own == Standing.NEUTRAL or outer == Standing.EXCLUDED
            self._standings[heading.line] = outer if inherits else own

    @staticmethod
    def _title(headings: list[Block]) -> Block | None:
        if not headings:
            return None
        first, rest = headings[0], headings[1:]
        is_alone = all(other.depth > first.depth for other in rest)
        is_named = first.depth == 1 or re.match(r"(?i)\W*plan\b", first.text)
        return first if is_named or (is_alone and first.line < 3) else None

    def is_top(self, block: Block) -> bool:
        return block.section < 0 or self.by_line[block.section] is self.title

    def standing(self, block: Block) -> Standing:
        return self._standings[block.section]
