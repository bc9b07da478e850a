"""The phases of a plan that has no labels: the run with the most evidence, if none comes close."""

import re
from dataclasses import replace

from conductor_tui.core.markdown import Outline
from conductor_tui.core.plan.choice import REMEDY
from conductor_tui.core.plan.evidence import Claim, Evidence, weigh
from conductor_tui.core.plan.labels import LABEL_CHARS
from conductor_tui.core.plan.runs import Run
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
    is_after = last.kind != "heading" and inner.first.line > last.line
    if is_after and outer.is_numbered and inner.is_bullets:
        return inner.first.section == last.section
    return outer.first.line < inner.first.line < last.end


def _is_apart(one: Run, other: Run) -> bool:
    return one is not other and not _holds(one, other) and not _holds(other, one)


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
    is_more_work = rival.claim >= Claim.WAY and rival.actions >= 0.5
    is_minor = is_lesser and not is_more_work and best.weight - rival.weight >= CLEAR_LEAD
    return is_minor or _retells(rival.run, told)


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


def _rival(
    best: Evidence, weighed: list[Evidence], eligible: list[Evidence], told: set[str]
) -> Run | None:
    """Another run with too good a claim to be passed over."""
    if not best.run.is_numbered and best.claim < Claim.STEPS:
        # On such weak evidence, any other list of things to do stands against it.
        for each in weighed:
            is_doing = each.claim and each.actions >= 0.5 and each.run.entries[1:]
            is_new = is_doing and (each.claim >= Claim.WORK or not _retells(each.run, told))
            if is_new and _is_apart(best.run, each.run):
                return each.run
    if best.run.is_headings and not best.actions:
        # Headings that name no change may be mere chapters, of which one has the work.
        inner = [each.run for each in weighed if each.run.given and _holds(best.run, each.run)]
        if len(inner) == 1 and len(inner[0].entries) > len(best.run.entries):
            return inner[0]
    apart = (each for each in eligible if _is_apart(best.run, each.run))
    return next((each.run for each in apart if not _is_beaten(best, each, told)), None)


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
    if rival := _rival(best, weighed, eligible, _told(best.run, document)):
        one, other = sorted([best.run.first.line + 1, rival.first.line + 1])
        raise UserError(f"The lists on lines {one} and {other} could each be the phases. {REMEDY}")
    _check_whole(best, sections)
    return best
