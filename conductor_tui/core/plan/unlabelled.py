"""The phases of a plan that has no labels: the run with the most evidence, if none comes close."""

import re
from dataclasses import replace

from conductor_tui.core.markdown import Block, Outline
from conductor_tui.core.plan.choice import REMEDY, named
from conductor_tui.core.plan.evidence import Claim, Evidence, claim, weigh
from conductor_tui.core.plan.labels import LABEL_CHARS, Label
from conductor_tui.core.plan.runs import Run, lists
from conductor_tui.core.plan.sections import Sections, Standing, cue
from conductor_tui.core.text import one_line
from conductor_tui.errors import UserError

# No one sign reaches this alone: it takes a heading and a form, or a form and its wording.
ENOUGH = 4.5
CLEAR_LEAD = 2


def _is_eligible(each: Evidence, sections: Sections) -> bool:
    run = each.run
    if each.claim == Claim.NONE or each.weight < ENOUGH:
        return False
    is_doing = each.actions >= 0.5
    if run.is_headings and not run.is_numbered:
        return each.claim >= Claim.WORK or (each.claim == Claim.WAY and is_doing)
    if each.claim == Claim.UNKNOWN:
        return is_doing and run.is_numbered and not (run.given and run.given[0].unit)
    is_titled = run.is_headings or (each.actions and all(entry.strong for entry in run.entries))
    return each.claim >= Claim.WORK or is_doing or bool(is_titled) or sections.is_top(run.first)


def _holds(outer: Run, inner: Run) -> bool:
    """Whether the inner run begins in the text of the outer one."""
    last = outer.entries[-1]
    if (
        last.kind != "heading"
        and outer.is_numbered
        and inner.is_bullets
        and inner.first.line > last.line
    ):
        return inner.first.section == last.section
    return outer.first.line < inner.first.line < last.end


def _is_apart(one: Run, other: Run) -> bool:
    return one is not other and not _holds(one, other) and not _holds(other, one)


def _undecided(*runs: Run) -> UserError:
    one, other = sorted(run.first.line + 1 for run in runs)
    return UserError(f"The lists on lines {one} and {other} could each be the phases. {REMEDY}")


def _stems(text: str) -> set[str]:
    return {word[:5] for word in re.findall(r"[^\W_]{4,}", text.lower())}


def _told(run: Run, document: Outline) -> set[str]:
    return _stems(" ".join(document.lines[run.first.line : run.entries[-1].end]))


def _retells(run: Run, told: set[str]) -> bool:
    """Whether most entries use the words of another run, as a recap does."""
    entries = [_stems(entry.text[:LABEL_CHARS]) for entry in run.entries]
    return sum(len(stems & told) >= max(2, len(stems) / 3) for stems in entries) > len(entries) / 2


def _is_beaten(best: Evidence, rival: Evidence, told: set[str]) -> bool:
    is_lesser = rival.claim < Claim.STEPS or (best.run.is_numbered and rival.run.is_bullets)
    if best.claim == Claim.STEPS and is_lesser and not (best.is_recap and rival.has_sections):
        return True
    # Two runs of one form, as under Server and Client, are two halves of the work.
    if rival.form == best.form and rival.claim >= min(best.claim, Claim.WAY):
        return best.claim == rival.claim == Claim.STEPS and _retells(rival.run, told)
    return (is_lesser and best.weight - rival.weight >= CLEAR_LEAD) or _retells(rival.run, told)


def _check_whole(best: Evidence, sections: Sections) -> None:
    """A run in one of several subsections would leave out the work in the others."""
    run = best.run
    heading = sections.by_line.get(run.first.section)
    if not heading or sections.is_top(heading):
        return
    if best.claim >= Claim.WORK and not heading.text[:1].isdigit():
        return
    homes = {entry.section for entry in run.entries}
    for other in sections.by_line.values():
        is_beside = other.section == heading.section and other.line not in homes
        if is_beside and cue(other.text) in (Standing.NEUTRAL, Standing.WORK):
            raise UserError(
                f"The list on line {run.first.line + 1} could be the phases, but leaves out "
                f"'{one_line(other.text, 40)}' (line {other.line + 1}). {REMEDY}"
            )


def _best(eligible: list[Evidence], document: Outline) -> Evidence:
    """The heaviest run, unless it is only a detail or a recap of another."""
    best = max(eligible, key=lambda each: each.weight)
    is_in_one_section = best.run.first.section == best.run.entries[-1].section
    for outer in sorted(eligible, key=lambda each: each.run.first.line):
        is_chapter = best.claim == Claim.STEPS and not outer.run.is_numbered
        if is_in_one_section and not is_chapter and _holds(outer.run, best.run):
            return outer
    detail = next((each for each in eligible if each.has_sections), None)
    if detail and best.is_recap and _retells(best.run, _told(detail.run, document)):
        return detail
    return best


def chosen(runs: list[Run], document: Outline, sections: Sections) -> Evidence | None:
    weighed = [weigh(run, sections, len(document.lines)) for run in runs]
    if not (eligible := [each for each in weighed if _is_eligible(each, sections)]):
        return None
    best = _best(eligible, document)
    if not best.run.is_numbered:
        # Headings over a list whose numbering goes on through them only group it.
        homes = {entry.line for entry in best.run.entries}
        through = (each for each in weighed if {e.section for e in each.run.entries} == homes)
        best = next((replace(best, run=each.run) for each in through), best)
    told = _told(best.run, document)
    if not best.run.is_numbered and best.claim < Claim.STEPS:
        # On such weak evidence, any other list of things to do stands against it.
        for each in weighed:
            is_doing = each.claim and each.actions >= 0.5 and each.run.entries[1:]
            is_new = is_doing and (each.claim >= Claim.WORK or not _retells(each.run, told))
            if is_new and _is_apart(best.run, each.run):
                raise _undecided(best.run, each.run)
    for rival in eligible:
        if _is_apart(best.run, rival.run) and not _is_beaten(best, rival, told):
            raise _undecided(best.run, rival.run)
    _check_whole(best, sections)
    return best


def check_rivals(phases: list[Label], every: list[Block], sections: Sections) -> None:
    """Labels in a list or table are weak evidence, so no plain list may contradict them."""
    first = phases[0]
    if first.block.kind == "heading":
        return
    lines = {label.block.line for label in phases}
    homes = {label.block.section for label in phases}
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
