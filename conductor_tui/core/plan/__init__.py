"""Finds the phases of a Markdown plan by its structure.

Headings, lines, list items and table rows that begin with a label such as "Phase 2" are gathered
into series. The series that stands highest in the document's structure is the plan.
"""

from dataclasses import replace

from conductor_tui.core.markdown import Block, Outline, outline
from conductor_tui.core.plan import fields
from conductor_tui.core.plan.choice import REMEDY, Labelled, named
from conductor_tui.core.plan.evidence import Claim, Evidence
from conductor_tui.core.plan.labels import UNKNOWN, Label, label_of
from conductor_tui.core.plan.omissions import check_passed_over, check_rivals
from conductor_tui.core.plan.runs import lists, numbered_headings, subheadings
from conductor_tui.core.plan.sections import Sections
from conductor_tui.core.plan.unlabelled import chosen
from conductor_tui.core.workflow import Item
from conductor_tui.errors import UserError

MAX_PLAN_CHARS = 2_000_000
MAX_PLAN_LINES = 50_000
MAX_PHASES = 500


def _unlabelled(document: Outline, sections: Sections, labelled: Labelled) -> Evidence | None:
    runs = [
        *lists(document.blocks),
        *numbered_headings(labelled.numbered()),
        *subheadings(sections, labelled.lines()),
    ]
    return chosen(runs, document, sections)


def _find(document: Outline, sections: Sections, labelled: Labelled) -> list[Label]:
    phases = labelled.phases()
    if phases and phases[0].rank < UNKNOWN:
        check_rivals(phases, document.blocks, sections)
        return phases
    fallback = labelled.last_resort()
    try:
        best = _unlabelled(document, sections, labelled)
    except UserError:
        if fallback and fallback[0].is_first:
            return fallback
        raise
    numbered = [each for each in labelled.series if each.is_headings and not each.is_lone]
    if best:
        entries = best.run.labels()
        # These also have the headings that slipped to another level.
        if set(entries) <= set(phases):
            return phases
        is_partial = any(each.holder(best.run.first) for each in numbered if each.first.unit)
        is_surer = not fallback or (best.claim >= Claim.WORK and not _is_only(fallback))
        if is_surer and not is_partial:
            return entries
    if fallback:
        return fallback
    if numbered:
        raise UserError(
            f"It is unclear whether {named(numbered[0].first)} and the headings numbered like it "
            f"are phases. {REMEDY}"
        )
    return []


def _is_only(labels: list[Label]) -> bool:
    """Whether this is a plan of one phase, whose steps are its details."""
    return len(labels) == 1 and labels[0].is_first and labels[0].block.depth != 1


def _check_hidden(document: Outline, phases: list[Label]) -> None:
    """Code is no part of a plan, unless a fence was left open by mistake."""
    if phases and document.unclosed is None:
        return
    ids = {label.id for label in phases}
    hidden = (block for block in document.every if block.aside in ("code", "quote"))
    for label in filter(None, map(label_of, hidden)):
        if label.rank == UNKNOWN or label.id in ids or (phases and label.unit != phases[0].unit):
            continue
        if document.unclosed is not None:
            raise UserError(
                f"The block that opens on line {document.unclosed + 1} is never closed, "
                f"and {named(label)} is lost in it. Close it."
            )
        raise UserError(
            f"The plan has no phases: {named(label)} is inside a code block or quote. Move it out."
        )


def _check(phases: list[Label]) -> None:
    if not phases:
        raise UserError(f"The plan has no phases. {REMEDY}")
    if len(phases) > MAX_PHASES:
        raise UserError(
            f"The plan has {len(phases):,} phases; the limit is {MAX_PHASES}. Split it."
        )
    for label in phases:
        if "~~" in label.block.source[:8]:
            raise UserError(f"{named(label)} is struck out. Delete it, or remove the ~~ to run it.")


def _extent(block: Block, following: Block | None, sections: Sections) -> Block:
    """A phase that is no heading runs on to the next, over whatever was left unindented."""
    if not following or block.kind == "row":
        return block
    if block.kind == "heading":
        return replace(block, end=min(block.end, following.line))
    section = sections.by_line.get(block.section)
    return replace(block, end=min(following.line, section.end if section else following.line))


def _item(label: Label, block: Block, lines: list[str]) -> Item:
    body = lines[block.line : block.end]
    values = fields.of_lines(body[1:])
    if block.kind == "row":
        values = fields.of_row(block)
        body = [f"{name}: {cell}" for name, cell in zip(block.header, block.cells, strict=False)]
    own = {"id": label.id, "title": label.title, "line": block.line + 1}
    return {**values, **own, "text": "\n".join(body).strip()}


def read_phases(text: str) -> list[Item]:
    """Raises a UserError that names what is unclear, where the phases would be a guess."""
    if len(text) > MAX_PLAN_CHARS:
        raise UserError(f"The plan is over the limit of {MAX_PLAN_CHARS:,} characters. Split it.")
    if max(text.count("\n"), text.count("\r")) > MAX_PLAN_LINES:
        raise UserError(f"The plan is over the limit of {MAX_PLAN_LINES:,} lines. Split it.")
    document = outline(text)
    labels = list(filter(None, map(label_of, document.blocks)))
    sections = Sections(document.blocks, labels)
    phases = _find(document, sections, Labelled(labels, sections))
    _check_hidden(document, phases)
    if not phases:
        check_passed_over(document.blocks, sections)
    _check(phases)
    following = [*(label.block for label in phases[1:]), None]
    return [
        _item(label, _extent(label.block, after, sections), document.lines)
        for label, after in zip(phases, following, strict=True)
    ]
