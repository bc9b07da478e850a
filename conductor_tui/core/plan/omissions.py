"""Names a list or row that the phases leave out, and that their writer may have meant."""

import re

from conductor_tui.core.markdown import Block
from conductor_tui.core.plan.choice import REMEDY, named
from conductor_tui.core.plan.evidence import Claim, claim
from conductor_tui.core.plan.labels import Label, label_of
from conductor_tui.core.plan.runs import lists
from conductor_tui.core.plan.sections import Sections, Standing
from conductor_tui.errors import UserError


def _check_rows(phases: list[Label], every: list[Block]) -> None:
    """A row among the phases whose id cannot be read would be left out without a word."""
    first, lines = phases[0], {label.block.line for label in phases}
    for row in every:
        is_among = row.header is first.block.header and first.block.line < row.line
        has_id = row.kind == "row" and re.match(r"\W*\w?\d", row.cells[0])
        if is_among and has_id and row.line not in lines and not label_of(row):
            raise UserError(
                f"The row on line {row.line + 1} has no plain id, unlike {named(first)} in the "
                "same table. Give it one, or move it out."
            )


def check_rivals(phases: list[Label], every: list[Block], sections: Sections) -> None:
    """Labels in a list or table are weak evidence, so no plain list may contradict them."""
    first = phases[0]
    if first.block.kind == "heading":
        return
    lines = {label.block.line for label in phases}
    homes = {label.block.section for label in phases}
    _check_rows(phases, every)
    for run in lists(every):
        if run.first.number is None:
            continue
        others = [entry for entry in run.entries if entry.line not in lines]
        if others and len(others) < len(run.entries):
            raise UserError(
                f"The entry on line {others[0].line + 1} has no label, unlike {named(first)} "
                "in the same list. Give it one, or move it out."
            )
        is_elsewhere = others and others[0].section not in homes and len(others) > 1
        is_steps = sections.is_top(run.first) and claim(run, sections) == Claim.STEPS
        is_work = is_steps or sections.standing(run.first) == Standing.WORK
        if is_elsewhere and is_work and sections.standing(first.block) < Standing.WORK:
            raise UserError(
                f"The phases could begin at {named(first)} or be the list on line "
                f"{others[0].line + 1}. {REMEDY}"
            )


def check_passed_over(every: list[Block], sections: Sections) -> None:
    """For a plan with no phases: name the numbered list that its writer may have meant."""
    for run in lists(every):
        if run.is_numbered and sections.standing(run.first) >= Standing.RECAP:
            raise UserError(
                f"It is unclear whether the list on line {run.first.line + 1} is the phases. "
                "If it is, put it under the heading '## Steps'."
            )
