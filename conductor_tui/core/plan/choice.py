"""Chooses the series that is the plan, and refuses where another has as good a claim."""

import re
from dataclasses import replace

from conductor_tui.core.plan.labels import GROUP, PHASE, UNKNOWN, Label
from conductor_tui.core.plan.sections import Sections, Standing, cue
from conductor_tui.core.plan.series import Series, completed, gather, without_asides
from conductor_tui.core.text import one_line
from conductor_tui.errors import UserError

REMEDY = "Give each phase a heading such as '## Phase 1: Title'."
_CHAPTER = re.compile(
    r"(?i)(?:\w+ )?(?:overview|summary|introduction|background|context|goals?|objectives?|scope"
    r"|requirements|risks|questions|motivation|problem|architecture|design|conclusion|timeline"
    r"|plan|phases|steps|tasks|approach|strategy|criteria|references|übersicht|überblick|ziele?"
    r"|risiken|resumen|resumo|résumé|objetivos?|objectifs?|context[eo]|riesgos|riscos|risques|обзор"
    r"|цел[иь]|риски|概要|概述|背景|目标|目的|风险|개요|배경)(?: (?:and|&) .*)?"
)
_NOT_WORK = re.compile(
    r"option|approach|alternative|problem\w*|risk|question|scenario|example|case|decision|p|q|v"
)


def named(label: Label) -> str:
    return f"'{one_line(label.block.text, 40)}' (line {label.block.line + 1})"


def _is_other_than_work(series: Series, sections: Sections) -> bool:
    first = series.first
    chapters = sum(bool(_CHAPTER.fullmatch(label.title)) for label in series.labels)
    if sections.is_top(first.block):
        return bool(first.unit or chapters)
    return bool(_NOT_WORK.fullmatch(first.unit)) or chapters > 1


def _is_numbered_work(series: Series, sections: Sections) -> bool:
    """Numbers without a known unit count only where the heading above says that they are work."""
    if series.is_lone or _is_other_than_work(series, sections):
        return False
    if not sections.is_top(series.first.block):
        return series.standing == Standing.WORK
    title = sections.title
    return (
        not title
        or cue(title.text) == Standing.WORK
        or bool(re.search(r"(?i)\bplan\b", title.text))
    )


def _is_candidate(series: Series, sections: Sections) -> bool:
    first = series.first
    if first.rank == UNKNOWN:
        return _is_numbered_work(series, sections)
    if first.unit == "part" and any(_CHAPTER.fullmatch(label.title) for label in series.labels):
        return False
    if series.is_lone and not (series.is_headings and first.is_separated and first.id):
        return False
    return series.standing > Standing.ASIDE


def _likeliest_first(series: Series) -> tuple[float, ...]:
    first = series.first
    if not series.is_headings:
        return 1, first.block.depth, -series.standing, first.rank, -series.detail
    is_weak = series.standing == Standing.RECAP or (series.is_lone and not first.is_first)
    return 0, is_weak, first.block.depth, -series.standing, first.rank, -series.detail


def _agree(one: Series, other: Series) -> bool:
    """Whether the two give the same titles to the ids that they share."""

    def words(label: Label) -> set[str]:
        return set(re.findall(r"\w+", re.sub(r"\([^()]*\)", "", label.title.lower())))

    shared = [
        (words(label), words(one.ids[id])) for id, label in other.ids.items() if id in one.ids
    ]
    return bool(shared) and all(a <= b or b <= a for a, b in shared)


def _gives_way(outer: Series, inner: Series) -> bool:
    """Whether the outer series only groups the inner one, as weeks or chapters group phases."""
    if inner.is_lone or inner.first.rank >= outer.first.rank:
        return False
    holders = {outer.holder(label.block) for label in inner.labels}
    if outer.first.rank == UNKNOWN and holders == {None}:
        return inner.standing == Standing.WORK or inner.is_headings
    if None in holders or not inner.is_headings:
        return False
    is_grouping = inner.first.rank == PHASE or outer.first.rank == UNKNOWN
    is_chapters = outer.first.unit in ("", "part") and inner.first.rank == PHASE
    return is_grouping and (
        len(holders) == len(outer.labels) or (is_chapters and len(holders) == 1)
    )


def _best(candidates: list[Series]) -> tuple[Series, list[Series]]:
    """The likeliest series, and its rivals."""
    best, *rest = sorted(candidates, key=_likeliest_first)
    inner = [other for other in rest if _gives_way(best, other)]
    if len(inner) == 1 or (inner and not best.holder(inner[0].first.block)):
        best, rest = inner[0], [best, *(other for other in rest if other is not inner[0])]
    # Of an overview and its detail, the detail is what an implementer needs.
    twins = [other for other in rest if other.ids.keys() == best.ids.keys() and _agree(best, other)]
    told = [twin for twin in twins if twin.first.title or not best.first.title]
    fullest = max([best, *told], key=lambda each: (each.is_headings, each.detail))
    return fullest, [other for other in [best, *rest] if other is not fullest]


def _is_contents(best: Series, rival: Series) -> bool:
    """Whether the rival opens the plan and lists these phases and more, in whatever words."""
    is_opening = not rival.is_headings and rival.first.block.line < best.first.block.line
    return is_opening and rival.first.unit == best.first.unit and rival.ids.keys() > best.ids.keys()


def _is_second_plan(best: Series, rival: Series) -> bool:
    """A recap has the same ids, or no text of its own. This has other ids, and text."""
    is_alike = rival.first.unit == best.first.unit and rival.standing >= best.standing
    has_text = rival.first.block.kind == "line" and not rival.is_lone and rival.detail > 2
    return is_alike and has_text and rival.ids.keys() != best.ids.keys()


def _is_harmless(best: Series, rival: Series) -> bool:
    first, is_subset = rival.first, rival.ids.keys() <= best.ids.keys()
    is_same_unit = first.unit == best.first.unit
    is_beside = first.block.kind == best.first.block.kind and first.block.section in best.sections
    is_inside = best.holder(first.block) and not (is_beside and is_same_unit)
    if is_inside or first.rank == UNKNOWN:
        return True
    is_wider = rival.is_lone or first.rank > best.first.rank
    if rival.is_headings and is_wider and rival.holder(best.first.block):
        return True
    if is_same_unit and _agree(best, rival):
        # A list that ends a plan may add an afterthought; one that opens it is its contents.
        is_afterthought = not rival.is_headings and first.block.line > best.first.block.line
        is_copy = is_beside and rival.is_headings and rival.is_lone and first.title
        return (is_subset and not is_copy) or (is_afterthought and best.is_headings)
    if best.is_headings and not rival.is_headings:
        if _is_contents(best, rival) or _is_second_plan(best, rival):
            return False
        return rival.standing <= best.standing or first.rank >= best.first.rank
    if rival.standing < best.standing and not (rival.is_headings and is_same_unit):
        return True
    if not is_same_unit:
        is_mention = rival.is_lone and not first.is_first
        is_lesser = best.first.rank == PHASE or best.detail > rival.detail
        is_below = first.rank > best.first.rank and not (is_beside and best.is_headings)
        return is_mention or (is_below and is_lesser)
    is_brief = not rival.is_headings and rival.detail <= 2 and best.detail >= 2 * rival.detail
    return is_subset and (rival.standing <= Standing.RECAP < best.standing or is_brief)


def _is_head(other: Series, best: Series) -> bool:
    """Whether headings elsewhere are the first phases, of which mere lines have the rest."""
    is_alike = other.first.unit == best.first.unit and other.standing > Standing.EXCLUDED
    is_stronger = other.is_headings and not best.is_headings
    return is_alike and is_stronger and best.first.follows(other.labels[-1])


def _doubt(best: Series, rival: Series) -> str:
    if rival.first.unit != best.first.unit or not rival.ids.keys() & best.ids.keys():
        one, other = sorted([best.first, rival.first], key=lambda label: label.block.line)
        return (
            f"The phases could begin at {named(one)} or at {named(other)}. "
            "Number them as one series, or put one series under the other."
        )
    extra = next((label for label in rival.labels if label.id not in best.ids), None)
    if extra and (_is_contents(best, rival) or (_agree(best, rival) and not rival.is_headings)):
        return f"{named(extra)} is listed, but has no section of its own. Add one, or remove it."
    twin = next(label for label in rival.labels if label.id in best.ids)
    one, other = sorted([twin, best.ids[twin.id]], key=lambda label: label.block.line)
    return (
        f"Two phases have the id '{twin.id}': {named(one)} and {named(other)}. "
        "Give each phase its own number."
    )


def _is_title(label: Label, labels: list[Label], sections: Sections) -> bool:
    """The first heading may name the phase of a larger project that the whole plan is about."""
    if label.block is not sections.title:
        return False
    others = (each for each in labels[1:] if each.block.kind == "heading" and each.is_separated)
    alike = [each for each in others if each.unit == label.unit]
    if alike and alike[0].order[0] > label.order[0]:
        return not (alike[0].follows(label) or alike[0].block.depth <= label.block.depth)
    if any(each.block.depth <= label.block.depth for each in alike):
        return False
    return label.block.depth == 1 or not label.is_first


class Labelled:
    """A plan's labels, and the phases among them."""

    def __init__(self, labels: list[Label], sections: Sections) -> None:
        has_title = bool(labels) and _is_title(labels[0], labels, sections)
        self.title = labels[0] if has_title else None
        self._labels, self._sections = labels[has_title:], sections
        self.series = gather(self._labels, sections)

    def phases(self) -> list[Label]:
        return self._among([each for each in self.series if _is_candidate(each, self._sections)])

    def lines(self) -> set[int]:
        return {label.block.line for each in self.series for label in each.labels}

    def numbered(self) -> list[Series]:
        """Headings with a number but no known unit, except options, chapters and the like."""
        return [
            each
            for each in self.series
            if each.is_headings and each.first.rank == UNKNOWN
            if not _is_other_than_work(each, self._sections)
        ]

    def last_resort(self) -> list[Label]:
        """Labels too few or too oddly placed to beat a list of steps."""
        faint = [
            each
            for each in self.series
            if each.first.rank < UNKNOWN and each.standing > Standing.EXCLUDED
            if each.first.rank <= GROUP or each.standing > Standing.ASIDE
            if each.first.is_first or (each.is_headings and not each.is_lone)
        ]
        if self.title and self.title.id and self.title.rank < UNKNOWN:
            return [self.title]
        return self._among(faint)

    def _among(self, candidates: list[Series]) -> list[Label]:
        if not candidates:
            return []
        best, rivals = _best(candidates)
        best = completed(best, self._labels, self.series)
        members = set(best.labels)
        form = best.first.unit, best.first.block.kind, best.first.block.depth
        rivals += [
            each
            for each in self.series
            if each.is_lone and each.first.block.section in best.sections
            if (each.first.unit, each.first.block.kind, each.first.block.depth) == form
        ]
        if head := next((each for each in self.series if _is_head(each, best)), None):
            raise UserError(_doubt(best, head))
        for rival in rivals:
            if not members.issuperset(rival.labels) and not _is_harmless(best, rival):
                raise UserError(_doubt(best, rival))
        return _numbered(without_asides(best.labels))


def _numbered(labels: list[Label]) -> list[Label]:
    if not any(label.id for label in labels):
        return [replace(label, id=str(number)) for number, label in enumerate(labels, 1)]
    if bare := next((label for label in labels if not label.id), None):
        raise UserError(f"{named(bare)} has no number, unlike the other phases. Give it one.")
    return labels
