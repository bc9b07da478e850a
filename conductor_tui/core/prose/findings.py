"""Finds a review's open findings by their severity tags."""

import re
from dataclasses import dataclass

from conductor_tui.core.markdown import Block, unmarked
from conductor_tui.core.prose import words
from conductor_tui.core.prose.review import HEAD_CHARS, Review

FINDING_LINES, FINDING_CHARS = 40, 2000
_SCALE = (
    r"(?:(?P<NIT>nits?|nitpicks?|suggestions?|nice[ -]to[ -]haves?|optional|low|p3)"
    r"|(?P<MINOR>minor|medium|moderate|non-?blocking|should[ -]fix|warn(?:ings?)?|p2)"
    r"|(?P<BLOCKER>blockers?|blocking|critical|showstoppers?|p0|must(?:[ -](?:fix|address))?"
    r"|required (?:changes|fixes)|changes (?:required|requested)|requested changes"
    r"|actions? required)"
    r"|(?P<MAJOR>major|high|important|serious|severe|p1))"
)
_NOUN = (
    r"(?: (?:issues?|findings?|flaws?|priority|severity|items?|problems?|bugs?|concerns?|defects?"
    r"|fixes|changes|observations?|security|vulnerabilit\w+|found|remaining)\b"
    r"|-(?:severity|priority)){0,3}"
)
_OPENING = (
    r"(?:(?:new|open|remaining|outstanding|unresolved|one|issues?|findings?|bug)\b\W{1,3}){0,2}"
)
_LEADING = re.compile(
    rf"(?i)\W{{0,12}}+(?:[A-Z]{{0,4}}-?\d{{1,3}}\W{{1,6}}+)?{_OPENING}"
    rf"(?:\d{{1,3}}\W{{1,6}}+)?{_SCALE}"
    rf"{_NOUN}(?:[- ]#?\d{{1,3}}(?=\W+\w))?(?= ?(?:$|[^\w\s'-]|-+ ))"
)
_SHOUTED = re.compile(rf"\W{{0,12}}+(?=[A-Z]{{4}}|P\d)(?i:{_SCALE})(?= )")
_GRAVE = re.compile(
    r"(?i)\W{0,12}+(?:\d{1,3}\W{1,3})?(?:(?P<BLOCKER>critical|blocking)|(?P<MAJOR>major))"
    r"(?: \w+)? (?:issue|bug|flaw|problem|defect|vulnerability|regression)\b"
)
_ANYWHERE = re.compile(
    r"\b(?:(?P<BLOCKER>BLOCKER|CRITICAL)"
    r"|(?P<MAJOR>MAJOR|(?i:severity ?[=:] ?(?:major|high|critical))))"
    r"\b(?!\W{1,3}(?:0|[Nn]one)\b)"
)
_NO_TAG = re.compile(
    r"(?i)\W{0,12}+(?:0 |(?:confidence|risk|effort)\W{1,4}\w+\W*$|blocking: false\W*$)"
)
# In a tally, these name a severity of which nothing is open.
_NOT_COUNTED = re.compile(
    r"(?i)\b(?:critical|blockers?|important|major|high|p[01]):? 0(?= ?(?:$|[,;|/·]|\.(?!\d)))"
    r"|\b\d+ (?:resolved|fixed) \(\w+\)"
)
_INSIDE = re.compile(
    rf"(?i)(?:[\[(]|(?:severity|priority)\W{{1,6}}| [—–-] |:\d{{1,6}}: ){_SCALE}{_NOUN}"
    r"(?= ?(?:$|[\]),.:;/|(—–]|- ))"
)
_FIELD = re.compile(rf"(?i)\W{{0,12}}+(?:severity|priority|level)\b\W{{1,8}}+{_SCALE}\b")
_EMOJI = {"🔴": "BLOCKER", "🚨": "BLOCKER", "⛔": "BLOCKER", "🛑": "BLOCKER", "🟠": "MAJOR"}
_DONE = r"fixed|resolved|addressed|withdrawn|(?-i:CLOSED)|false (?:alarm|positive)"
_SETTLED = re.compile(
    rf"(?:^|[:(\[|—–✅✓✔]|[.-] |\b(?i:now|verified|confirmed) ) ?(?i:{_DONE})"
    r"(?= ?(?:$|[^\w\s?-]|- |(?i:in|correctly|issues|findings|since)\b))"
    r"|^✅|✅ ?(?:$|\||(?!CONFIRMED|REPRODUCED)[A-Z]+ED\b)"
)
_STATUS = re.compile(r"(?i)\W*(?:(?:status|resolution|result|update)\W+)?(?:" + _DONE + r")\b")
_KIND = (
    r"(?:new|open|further|other|blocking|blocker|critical|major|high|important|serious|significant"
    r"|security|required|such|must-fix|\w+-(?:severity|priority)|or|/)"
)
_EMPTY = re.compile(
    r"(?i)\W*+(?:(?:there (?:are|were)|I (?:found|see|have)) )?"
    r"(?:(?:none|nothing|no|0|zero|nil|n/a|)(?= ?(?:$|[^\w\s-]|- ))"
    r"|(?:none|nothing|0) (?:found|identified|noted|blocking|critical|major|remain\w*|open|left"
    r"|here|to (?:report|fix)|(?:in|for|at|this) (?:this|time|round))\b"
    rf"|(?:no|0) (?:{_KIND} ){{0,4}}(?:issues?|findings?|blockers?|problems?|concerns?|items?"
    r"|changes|bugs?|defects?|vulnerabilities)\b)"
)
# It ends a group of findings, which "Approve button crashes" must not.
_VERDICT = re.compile(
    r"(?i)\W*+(?:\w+:? )?\W*+(?:verdict|decision|approved?|lgtm)"
    r"(?: ?(?:$|[^\w\s'-]|- )| (?:with|for merge|to merge)\b)"
)
_ID = re.compile(r"\b[A-Z]{1,8}-?\d{1,3}\b(?<!\bP\d)")


@dataclass(frozen=True)
class Tag:
    """With an empty `rest`, it heads a group of findings."""

    severity: str
    rest: str
    is_count: bool = False


def tag_of(text: str) -> Tag | None:
    text = text[:HEAD_CHARS]
    if _NO_TAG.match(text):
        return None
    if re.search(r"\d\W*[,;|/·]|\), \d", text):
        text = _NOT_COUNTED.sub("", text)
    if found := _LEADING.match(text) or _SHOUTED.match(text):
        rest = re.sub(r"^\W*?\([^()]*\)\W*$|^ ?/ ?\w+( \w+)?\W*$", "", text[found.end() :])
        is_zero = re.match(r"\W*0\W*$", text[found.end() :])
        return Tag(found.lastgroup or "", "0" if is_zero else rest.strip(" :：)]"))
    if found := _GRAVE.match(text) or _INSIDE.search(text):
        return Tag(found.lastgroup or "", text)
    loud = next(filter(words.is_said, _ANYWHERE.finditer(text)), None)
    if loud and not words.PUT_RIGHT.search(text):
        return Tag(loud.lastgroup or "", text)
    return Tag(_EMOJI[text[0]], text[1:].strip()) if text[:1] in _EMOJI else None


def _tag_of_row(row: Block) -> Tag | None:
    names = [name.lower() for name in row.header[:20]]
    if "risk" in names[0] or "likelihood" in names:
        return None
    cells = [words.spoken(unmarked(cell)) for cell in row.cells[:20]]
    for at, (name, cell) in enumerate(zip(names, cells, strict=True)):
        counted = tag_of(name)
        if counted and not counted.rest and re.fullmatch(r"[1-9]\d*", cell):
            return Tag(counted.severity, row.text, is_count=True)
        is_rating = re.search("confidence|risk|effort|impact|complexity|coverage", name)
        tag = tag_of(cell) if cell and not is_rating else None
        if tag and (not at or not tag.rest or "sever" in name):
            return Tag(tag.severity, tag.rest or " | ".join(cells[at + 1 :]) or row.text)
    return None


def _tag_of_block(block: Block) -> Tag | None:
    if block.kind == "row":
        return _tag_of_row(block)
    tag = tag_of(block.text)
    # Bold sets a tag off as well as a colon does.
    bold = tag_of(words.spoken(block.strong)) if not tag and block.strong else None
    return Tag(bold.severity, block.text[len(block.strong) :].strip()) if bold else tag


def _is_settled(text: str) -> bool:
    return bool(_SETTLED.search(text)) and not words.STILL_OPEN.search(text)


class _Reader:
    def __init__(self, review: Review) -> None:
        self.review = review
        self.found: dict[int, tuple[str, Block]] = {}
        self.settled: set[int] = set()
        self.reopened: set[int] = set()
        self.settled_ids: dict[str, int] = {}
        self._severities: set[str] = set()
        self._groups: dict[int, str] = {}
        self._lead: tuple[str, Block] | None = None
        self._owner: Block | None = None

    def read(self, block: Block) -> None:
        field = _FIELD.match(block.text)
        is_status = _STATUS.match(block.text) or re.match(r"(?i)\W*(status|result)\b", block.text)
        if (field or is_status) and (owner := self._owner):
            if field:
                self._add(field.lastgroup or "", owner)
            if words.STILL_OPEN.search(block.text) or re.search(r"(?i)\bopen\W*$", block.text):
                self.reopened.add(owner.line)
            elif _is_settled(block.text):
                self.settled.add(owner.line)
            if field or owner.line in self.found:
                return
        if _is_settled(block.text):
            self.settled.add(block.line)
            self.settled_ids |= dict.fromkeys(_ID.findall(block.text[:40])[:1], block.line)
        tag = _tag_of_block(block)
        inherited = self._inherited(block)
        if tag and not tag.rest and not _ID.search(block.text):
            if block.kind == "heading":
                self._groups[block.line] = tag.severity
            else:
                self._lead = tag.severity, block
        elif tag and tag.is_count and tag.severity in self._severities:
            return
        elif (severity := tag.severity if tag else inherited) and not self._is_empty(block, tag):
            self._add(severity, block)
        is_titled = block.number is not None or block.line in self.found
        is_field = not is_titled and re.match(r"[\w ]{1,24}:", block.text)
        if block.kind == "heading" or not (block.depth or is_field):
            is_detail = block.kind == "line" and self._owner and self._owner.line in self.found
            self._owner = self._owner if is_detail and not is_titled else block

    @staticmethod
    def _is_empty(block: Block, tag: Tag | None) -> bool:
        text = tag.rest if tag and tag.rest else block.text
        return bool(
            _EMPTY.match(text) and not re.search(r"(?i)\b(?:but|except|apart|other)\b", text)
        )

    def _inherited(self, block: Block) -> str | None:
        """The severity of the group of which the block is an entry, and not a detail of one."""
        if self._lead:
            severity, lead = self._lead
            is_next = self._owner is None or self._owner.line <= lead.line
            is_entry = block.kind == "item" and block.depth == lead.depth + (lead.kind == "item")
            if is_entry or (is_next and block.kind != "heading" and not block.depth):
                return severity
            if block.kind == "heading" or block.depth <= lead.depth:
                self._lead = None
        if block.depth and block.kind != "heading":
            return None
        if _VERDICT.match(block.text):
            self._groups.pop(block.section, None)
        return self._groups.get(block.section)

    def _add(self, severity: str, block: Block) -> None:
        self._severities.add(severity)
        # Where a heading and a field disagree, the graver one stands.
        known = self.found.get(block.line, ("NIT",))[0]
        order = ["BLOCKER", "MAJOR", "MINOR", "NIT"]
        self.found[block.line] = min(severity, known, key=order.index), block

    def is_open(self, block: Block) -> bool:
        if block.line in self.reopened or words.STILL_OPEN.search(block.text):
            return True
        around = [block, *(h for h in self.review.above(block) if not self.review.is_title(h))]
        ids = _ID.findall(block.text[:40])[:1]
        is_settled_later = any(self.settled_ids.get(id, -1) > block.line for id in ids)
        return not is_settled_later and not any(each.line in self.settled for each in around)


def open_findings(review: Review) -> list[tuple[str, str]]:
    """Each one's severity and text."""
    reader = _Reader(review)
    for block in review.every:
        if block.aside != "code" and not (block.aside and block.line in review.past):
            reader.read(block)
    found = sorted(reader.found.values(), key=lambda each: each[1].line)
    starts = [*(block.line for _, block in found[1:]), len(review.lines)]
    texts: dict[object, tuple[str, str]] = {}
    for (severity, block), following in zip(found, starts, strict=False):
        if reader.is_open(block):
            end = min(block.end, following, block.line + FINDING_LINES)
            text = "\n".join(review.lines[block.line : end]).lstrip("#-+ ").strip()
            # A summary table lists a finding again, by its id.
            key = severity, next(iter(_ID.findall(block.text[:20])), block.line)
            texts.setdefault(key, (severity, text[:FINDING_CHARS]))
    return list(texts.values())
