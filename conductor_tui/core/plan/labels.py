"""Reads a label such as "Phase 2: Title" at the start of a block."""

import re
import unicodedata
from dataclasses import dataclass

from conductor_tui.core.markdown import Block, unmarked

LABEL_CHARS = 400
PHASE, GROUP, TASK, UNKNOWN = range(4)
_UNITS = {
    PHASE: "phase fase faza fáze fas fázis vaihe etapa étape etape etap etappe tappa aşama faz "
    "tahap giai_đoạn этап фаза етап φάση שלב المرحلة مرحلة चरण ระยะที่ "
    "フェーズ フェイズ 阶段 階段 段階 단계",
    GROUP: "milestone meilenstein hito jalon stage sprint iteration chunk part parte partie teil "
    "wave batch slice increment work_package wp workstream week day session pr m часть 里程碑",
    TASK: "task step story user_story commit paso passo schritt stap steg krok adım langkah bước "
    "tarea tarefa tâche aufgabe zadanie шаг крок задача t "
    "任务 任務 步骤 步驟 步 ステップ タスク 手順 작업",
}
RANKS = {w.replace("_", " "): rank for rank, words in _UNITS.items() for w in words.split()}
_UNIT = "(?P<unit>(?i:" + "|".join(sorted(RANKS, key=len, reverse=True)) + "))"
_NUMERALS = "一二三四五六七八九十"
_COUNTS = "zero one two three four five six seven eight nine ten eleven twelve"
_ORDINALS = "zeroth first second third fourth fifth sixth seventh eighth ninth tenth"
_SPELLED = {word: n for words in (_COUNTS, _ORDINALS) for n, word in enumerate(words.split())}
_DOTTED = r"\d{1,4}(?:[A-Za-z]\d?)?(?:\.\d{1,4}[a-z]?){0,4}"
_ID = (
    rf"(?P<id>(?>[A-Z]?{_DOTTED}(?:(?:[-–~]| ?[&+] ?)\d{{1,4}}(?![\w.])|-[A-Z]\b(?!-))?)"
    rf"|[{_NUMERALS}]{{1,3}}|(?i:{_COUNTS.replace(' ', '|')}|final)|[IVX]{{1,6}}|N[-+]\d"
    r"|[A-Z](?:\.\d{1,4}){0,4}|[a-z](?= ?[:.)—–]| -|$))(?![A-Za-z0-9'’])"
)
_SECTION_NUMBER = rf"(?:(?:{_DOTTED}[.):]?|[A-Z][.)]|[IVX]{{1,4}}\.) \W{{0,6}})?"
_PATTERNS = [
    rf"{_SECTION_NUMBER}(?i:implementation )?{_UNIT}(?P<gap>[ #№_-]{{0,3}}){_ID}",
    rf"{_SECTION_NUMBER}第? ?(?P<id>\d{{1,4}}|[{_NUMERALS}]{{1,3}}) ?(?=[^\x00-\u2fff]){_UNIT}",
    rf"(?P<id>(?i:{_ORDINALS.replace(' ', '|')}|final|last)|\d\d?(?=st|nd|rd|th|[ªº]))"
    rf"(?:st|nd|rd|th|[ªº])? {_UNIT}(?= ?[:—–(-]|$)",
    r"(?P<id>)(?P<unit>(?i:phase|step|task|stage|milestone))(?= ?[:—–] ?\S)",
    rf"(?P<unit>)(?P<id>(?=\d{{1,3}}(?!\d))(?>{_DOTTED})|(?:[A-Z]|[IVX]{{2,4}})(?=[.)] ))"
    r"(?=[.):、]| )",
    rf"(?P<unit>[^\W\d]{{1,20}}+)[ #-]{{0,2}}(?P<id>(?>{_DOTTED})|[A-Z])(?![\w'’])",
]
_LABELS = [re.compile(pattern) for pattern in _PATTERNS]
_MARK = "\u2300-\u23ff\u25a0-\u27bf\u2b00-\u2bff\ufe0f\u200b-\u200d\U0001f000-\U0001faff"
_BOX = r"\[[ xX~-]\]"
_LEAD = re.compile(rf"(?:{_BOX}|\[(?i:done|todo|wip)\]|[\s#•·*_>{_MARK}])*+")
_STATUS = re.compile(
    rf"(?i)(?<![{_MARK}])[{_MARK}](?:/?[\s{_MARK}])*+"
    r"(?:\(?(?:done|completed?|in progress|pending|todo)\)?)?$|\[[ x]\]$"
)
_SEPARATORS = ":：.)]】、—–-·|→="
_TITLE_COLUMN = re.compile(r"(?i)title|name|desc|goal|scope|focus|what|work|deliver|summary|task")


@dataclass(frozen=True, eq=False)
class Label:
    """Without `is_separated` the words run on, as in "Phase 1 lessons": it may be a mention."""

    block: Block
    unit: str
    id: str
    title: str
    is_separated: bool = True

    @property
    def rank(self) -> int:
        return RANKS.get(self.unit, UNKNOWN)

    @property
    def order(self) -> tuple[int, ...]:
        """Ids compare as their numbers do. A placeholder such as N comes last."""
        if re.fullmatch(r"N(?:[-+]\d)?|final|last|", self.id):
            return (10**6 + int(self.id[1:] or 0 if self.id[:1] == "N" else 10),)
        if re.fullmatch("[IVX]+", self.id):
            values = [{"I": 1, "V": 5, "X": 10}[digit] for digit in self.id]
            pairs = zip(values, [*values[1:], 0], strict=True)
            return (sum(-value if value < after else value for value, after in pairs),)
        parts = re.findall(r"\d+|[A-Z]", self.id.upper())
        return tuple(int(part) if part.isdigit() else ord(part) - 64 for part in parts)

    @property
    def is_first(self) -> bool:
        return self.order in ((0,), (1,))

    def follows(self, other: "Label") -> bool:
        """Whether no id is missing between the other and this one."""
        return self.order > other.order and self.order[0] - other.order[0] <= 1


def _normal(id: str) -> str:
    if id.lower() in _SPELLED:
        return str(_SPELLED[id.lower()])
    if id.lower() in ("final", "last"):
        return id.lower()
    if not id or id[0] not in _NUMERALS:
        return re.sub(r" ?[–~&+] ?(?=\d)", "-", id) if id[:1] != "N" else id
    tens, ten, ones = id.rpartition("十")
    value = _NUMERALS.find(ones[:1] or "x") + 1
    return str(value + 10 * (_NUMERALS.find(tens[:1] or "一") + 1) * bool(ten))


def tidy(title: str) -> str:
    """A title without the marks that show its progress."""
    title = _STATUS.sub("", re.sub(rf"^(?:{_BOX}|[\s{_MARK}])+", "", title).rstrip())
    title = title.rstrip(" :：—–-")
    return inner[1] if (inner := re.fullmatch(r"[(（]([^()（）]+)[)）]", title)) else title


def _parse(source: str, block: Block, patterns: list[re.Pattern[str]]) -> Label | None:
    source = unicodedata.normalize("NFC", source[:LABEL_CHARS])
    text = " ".join(unmarked(source, "`").replace("\ufe0f\u20e3", ".").split())
    text = re.sub(r"[０-９Ａ-ＺⅠ-Ⅻ]", lambda wide: unicodedata.normalize("NFKC", wide[0]), text)
    text = _LEAD.sub("", text, count=1).lstrip("[【")
    for found in filter(None, (pattern.match(text) for pattern in patterns)):
        unit, id, rest = found["unit"].lower(), found["id"], text[found.end() :]
        # "TODO" is not task O, and "PARTS" is not part S.
        is_lettered = unit.isascii() and id[:1].isascii() and id[:1].isalpha()
        if is_lettered and "gap" in found.groupdict() and (not found["gap"] or len(unit) < 2):
            continue
        if is_lettered and found.re is _LABELS[-1] and found.end("unit") == found.start("id"):
            continue
        rest = re.sub(rf"^(?:(?:/| of )\d+\b)?[\s{_MARK}]*", "", rest)
        is_separated = not unit or not rest or rest[0] in _SEPARATORS + "(（["
        title = re.sub(rf"^[{re.escape(_SEPARATORS)}]{{0,3}}(?: [:—–-]+ )?", "", rest, count=1)
        return Label(block, unit, _normal(id), tidy(title), is_separated)
    return None


def _of_row(row: Block) -> Label | None:
    """The id is in the first or second cell, with its unit there or at the head of a column."""
    names = [name.lower().strip(" #.") for name in row.header[:20]]
    unit = next((name for name in names[:2] if name in RANKS), "")
    for at, cell in enumerate(row.cells[:2]):
        label = _parse(cell, row, _LABELS[:3])
        if not label and unit and names[at] in (unit, "", "no", "id"):
            label = _parse(f"{unit} {cell}", row, _LABELS[:1])
        if label:
            later = list(zip(names, row.cells, strict=False))[at + 1 :]
            named = [text for name, text in later if name == unit or _TITLE_COLUMN.search(name)]
            title = next(iter(named or [text for _, text in later]), "")[:LABEL_CHARS]
            # In "3 (done)", the brackets hold a remark, and the title has its own column.
            own = "" if named and cell.rstrip("*").endswith(f"({label.title})") else label.title
            return Label(row, label.unit, label.id, own or tidy(unmarked(title, "`")))
    return None


def label_of(block: Block) -> Label | None:
    if block.kind == "row":
        return _of_row(block)
    if block.kind == "heading":
        label = _parse(block.source, block, _LABELS)
    else:
        label = _parse(block.source, block, _LABELS[:3])
        # In "**Phase 1: Knead** until smooth", the bold words are the title.
        bold = _parse(block.strong, block, _LABELS[:3]) if label and block.strong else None
        if label and bold and (bold.is_separated or not bold.title.endswith(".")):
            return Label(block, bold.unit, bold.id, bold.title or label.title)
    return label
