"""Plans that never say "Phase 1". In examples, ¶ is a line break."""

import pytest

from conductor_tui.core.plan import read_phases
from conductor_tui.errors import UserError

LIST = "1. Add the loans table¶2. Write the reminder mail¶"
SECTIONS = "### 1. Add the loans table¶Words.¶### 2. Write the reminder mail¶Words.¶"
PLAIN = "### Add the loans table¶- a column¶### Write the reminder mail¶- a template¶"
BOXES = "- [ ] Add the loans table¶- [x] Write the reminder mail¶"
BULLETS = "- Add the loans table¶- Write the reminder mail¶"
CHECKS = "1. Add a loan by hand¶2. Verify that a mail comes¶3. Remove the loan¶"


def read(plan: str) -> list[dict]:
    return read_phases(f"# Library loans¶We lend books.¶{plan}".replace("¶", "\n"))


SAME_TWO = {
    "changes under any heading": f"## Thursday¶{LIST}",
    "sections under any heading": f"## Donnerstag¶{SECTIONS}",
    "a solution": f"## Problem¶1. Loans get lost¶2. Nobody is told¶## Solution¶{SECTIONS}",
    "an order alone": f"## Mail¶Words.¶## Implementation order¶{LIST}",
    "a checklist alone": f"## Checklist¶{BOXES}## Assumptions¶- One branch",
    "boxes without bullets": f"## Action items¶{BOXES.replace('- ', '')}## Open questions¶- Who?",
    "bullets of changes": f"## Key changes¶{BULLETS}## Interfaces¶- A new type",
    "plain subheadings": f"## Work breakdown¶{PLAIN}## Decisions¶- No ORM",
    "a list inside one of them": "## Changes¶" + PLAIN.replace("- a template¶", CHECKS),
    "numbering that goes on": "## Server changes¶" + SECTIONS.replace("### 2", "## Client¶### 2"),
    "sections over their order": f"## Fix¶{SECTIONS}## Suggested order¶1. Table of loans, mail too",
    "steps over ways": f"## Approach¶### 1. Small¶### 2. Safe¶## Steps¶{LIST}",
    "steps over commands": f"## Plan of work¶{LIST}## Concrete steps¶- Install it¶- Test it",
    "steps over progress": f"## Progress¶- [x] Create this plan¶- [ ] Ship¶## Steps¶{LIST}",
    "checks are no steps": f"## Task list¶{LIST}## Validation steps¶{CHECKS}",
    "an algorithm is no plan": f"## Changes¶{SECTIONS}## Details¶### Mail sending steps¶{CHECKS}",
    "what is needed first": f"## Blocker¶Send one of:¶1. A URL¶2. A path¶## Approach¶{SECTIONS}",
    "discarded options": f"## Implementations discarded¶### 1. Add x¶### 2. Add y¶## Tasks¶{PLAIN}",
    "german": f"## Umfang¶- Ausleihen¶## Umsetzungsschritte¶{LIST}",
    "korean": f"## 구현 방향¶1. 대출¶2. 알림¶## 구현 순서¶{LIST}",
}


@pytest.mark.parametrize("name", SAME_TWO)
def test_the_work_is_found(name: str) -> None:
    phases = [(phase["id"], phase["title"]) for phase in read(SAME_TWO[name])]
    assert phases == [("1", "Add the loans table"), ("2", "Write the reminder mail")]


@pytest.mark.parametrize(
    "plan",
    [
        "## Files to modify¶### 1. `loans.py`¶### 2. `mail.py`",
        "## Livraison¶1. Ajouter la table des prêts¶2. Écrire le rappel",
        "## Пятница¶1. Добавить таблицу¶2. Написать письмо",
        "## 周五¶1. 新增借阅表¶2. 实现提醒邮件",
    ],
)
def test_an_entry_that_names_a_file_or_a_change_is_work(plan: str) -> None:
    assert [phase["id"] for phase in read(plan)] == ["1", "2"]


def test_numbering_that_crosses_sections_keeps_the_order_of_the_file() -> None:
    plan = "## Work¶#### 1. Add a¶### Mail¶#### 3. Add c¶### 2. Add b"
    assert [phase["id"] for phase in read(plan)] == ["1", "3", "2"]


@pytest.mark.parametrize(
    ("plan", "message"),
    [
        (f"## Server changes¶{SECTIONS}## Client changes¶{SECTIONS}", "lines 4 and 9"),
        (f"## Server work¶{SECTIONS}## Client work¶{SECTIONS}", "lines 4 and 9"),
        (f"## Server changes¶{SECTIONS}## Client changes¶- Add a tab¶- Fix fines", "lines 4 and 9"),
        (f"## Work¶{SECTIONS}## More work¶### 3. Add a¶### 1. Add b", "lines 4 and 9"),
        (f"## Server¶{LIST}## Client¶{CHECKS}", "lines 4 and 7"),
        (f"## Key changes¶{BULLETS}## Fines¶- Add a rate¶- Document the waiver", "lines 4 and 7"),
        (f"## Changes¶{SECTIONS}## To-dos¶- [ ] Add a rate¶- [ ] Fix fines", "lines 4 and 9"),
        (f"## Parts¶### Store¶Words.¶### Mail¶{LIST}", "line 7 .* leaves out 'Store'"),
        ("## Algorithm¶### 1. First pass¶### 2. Second pass", "unclear whether '1. First pass'"),
        ("## Approach¶The tool:¶1. Takes a name¶2. Finds its loans", "list on line 5"),
        ("## Implementation details¶### Storage¶Words.¶### Errors¶Words.", "no phases"),
        (f"## Thursday¶{BULLETS}", "no phases"),
    ],
)
def test_a_part_of_the_work_or_a_description_is_not_taken_for_it(plan: str, message: str) -> None:
    with pytest.raises(UserError, match=message):
        read(plan)
