"""Plans that hold more than one thing that looks like phases. In examples, ¶ is a line break."""

import pytest

from conductor_tui.core.plan import MAX_PHASES, MAX_PLAN_CHARS, MAX_PLAN_LINES, read_phases
from conductor_tui.errors import UserError

TWO = "## Phase 1: Store¶Words.¶¶More.¶¶## Phase 2: Remind¶Words.¶¶More.¶¶"
DEEPER = TWO.replace("## ", "### ")
BOLD = "**Phase 1**: Store¶¶**Phase 2**: Remind¶¶"
TASKS = "## Tasks¶### Task 1: Store¶### Task 2: Remind¶"


def summary(plan: str) -> str:
    return ", ".join(f"{p['id']} {p['title']}" for p in read_phases(plan.replace("¶", "\n")))


SAME_TWO = {
    "recap with other text": f"{TWO}## Effort¶- **Phase 1**: easy¶- **Phase 2**: hard",
    "one more": f"{TWO}## Order¶1. **Phase 1:** a¶2. **Phase 2:** b¶3. **Phase 3 (Tidy):** c",
    "recap inside the last": f"{TWO}**Phase 1:** a¶¶**Phase 2:** b¶¶**Phase 3: c**",
    "recap in headings": f"{TWO}## Testing¶### Phase 1: unit tests¶### Phase 2: by hand",
    "recap of bold lines": f"## Phases¶{BOLD}## Cost¶**Phase 1**: a day¶¶**Phase 2**: a week",
    "contents": f"# Plan¶- [Phase 1: Store](#a)¶- [Phase 2: Remind](#b)¶¶{TWO}",
    "overview table": f"# Plan¶| Phase | Goal |¶|-|-|¶| 1 | a |¶| 2 | b |¶¶{TWO}",
    "title is a phase": "# Phase 4: Library¶### Step 1: Store¶### Step 2: Remind",
    "title is one of them": f"# Phase 2 plan¶{TWO}",
    "title over a list": "# Phase 4: Library¶## Steps¶1. Store¶2. Remind",
    "title before an appendix": f"# Phase 4: Library¶{TASKS}# Appendix",
    "title sounds like an aside": f"# Rollback of future tests¶{TWO}",
    "other process": f"# Plan¶## Design¶- Phase 2: see it¶- Phase 5: ditto¶## Phases¶{BOLD}",
    "another process above tasks": f"# Plan¶- Phase 1: shipped¶- Phase 2: this¶{TASKS}",
    "steps of a flow": f"# Plan¶## Data flow¶### Step 1: Ask¶### Step 2: Get¶## Phases¶{BOLD}",
    "steps of a rollback": f"{TWO}## Rollback plan¶### Step 1: Stop¶### Step 2: Revert",
    "keyword without id": f"**Phases: 2**¶{TWO}## Phase Ordering¶## Tests¶## TODO¶## Parts",
    "decoy list": f"# Plan¶## How we work¶1. **Branch**¶2. **Merge**¶¶{TWO}",
    "numbered non-work": f"## Problema 1¶## Problema 2¶### Approach 1¶### Approach 2¶### P0¶{TWO}",
    "numbered chapters": f"# Plan¶## 1. Why¶## 2. How¶{DEEPER}## 3. When",
    "parts": f"# Plan¶## Part 1: Why¶## Part 2: How¶{DEEPER}",
    "parts around steps": f"# Plan¶## Part 1: Background¶## Part 2: The work¶{TASKS[9:]}",
    "next steps": "# Plan¶1. Store¶2. Remind¶## Next steps¶1. Approve this¶2. Begin",
    "today's steps": f"## Current implementation¶### Step 1: a¶### Step 2: b¶## Work¶{BOLD}",
    "weeks": "## Week 1¶### Phase 1: Store¶## Week 2¶### Phase 2: Remind",
    "lists under weeks": "## May¶- Phase 1: Store¶## June¶- Phase 2: Remind",
    "tasks": "## Phase 1: Store¶### Task 1: a¶### Task 2: b¶## Phase 2: Remind¶### Task 1: c",
    "chunks": "## Chunk 1: Store¶### Task 1: a¶### Task 2: b¶## Chunk 2: Remind¶### Task 3: c",
    "nested steps": "## Step 1: Store¶### Step 1: a¶### Step 2: b¶## Step 2: Remind¶### Step 1: c",
    "phases in one step": "## Step 1: Store¶## Step 2: Remind¶### Phase A: a¶### Phase B: b",
    "steps in numbers": "# Plan¶## 1. Store¶**Step 1: a**¶¶**Step 2: b**¶## 2. Remind",
    "sub-phases": "## Phase 1: Store¶### Phase 1.1: a¶### Phase 1b: b¶## Phase 2: Remind¶**2a. c**",
    "results": "## 阶段一：Store¶### 阶段一成果¶## 阶段二：Remind¶## 阶段二成果",
    "lessons": f"# Plan¶{TASKS}## Phase 1 lessons applied",
    "lone later phase": f"# Plan¶{TASKS}## Phase 2: what comes next",
    "future work": f"{TWO}## Out of scope¶### Phase 3: Fines",
    "rejected option": f"# Plan¶## Chosen¶{DEEPER}## Alternatives¶### Phase 1: x¶### Phase 2: y",
    "level rises": "# Plan¶## Phases¶### Phase 1: Store¶## Phase 2: Remind",
    "level falls": "# Plan¶## Phase 1: Store¶### Phase 2: Remind",
    "level falls from the top": "# Phase 1: Store¶## Phase 2: Remind",
    "last is bold": "# Plan¶## Phase 1: Store¶Words.¶¶**Phase 2: Remind**¶Words.",
    "unit changes": "# Plan¶## Phase 1: Store¶## Stage 2: Remind",
    "prose mentions": f"Phase 1 comes first.¶Phase 3 is not planned.¶¶{TWO}",
    "fence": f"{TWO}```md¶## Phase 3: x¶```¶~~~¶## Phase 4: y¶~~~¶¶    ## Phase 5: z",
    "nested fences": f"```markdown¶```sh¶ls¶```¶## Phase 7: x¶```¶{TWO}",
    "quote and comment": f"> ## Phase 0: x¶¶<!--¶## Phase 9: y¶-->¶{TWO}",
    "fence left open at the end": f"{TWO}```sh¶make",
    "deep list": "## Phase 1: Store¶" + "- " * 15 + "x¶¶## Phase 2: Remind",
    "numbering goes on": "# Plan¶## Implementation¶### Data¶1. Store¶### Mail¶2. Remind",
    "the task is no phase": "# Plan¶## Task: lend books¶## Steps¶1. Store¶2. Remind",
    "numbered aside": "# Plan¶## Steps¶### 1. Store¶### 2. Remind¶### 3. Non-goals (for now)",
    "current sprint": "# Plan¶## Current sprint¶### Task 1: Store¶### Task 2: Remind",
    "numbered changes": "# Plan¶## Planned changes¶### Edit 1: Store¶### Edit 2: Remind",
    "steps over notes": "# Plan¶## Implementation¶### Layout¶- a¶## Steps¶1. Store¶2. Remind",
    "lettered bullets": "## Work¶- W1. **Store**¶¶Files:¶- a¶¶Words.¶- W2. **Remind**¶¶Files:¶- b",
    "bold numbers": "# Plan¶## Changes¶**1. Store**¶- a¶- b¶¶**2. Remind**¶Words.",
    "tasks under the preamble": "# Plan¶## Global constraints¶### Task 1: Store¶### Task 2: Remind",
    "an order beside phases": f"# Plan¶{BOLD}¶## Implementation order¶1. Mail¶2. Loans¶3. Docs",
    "too long for a recap": f"# Plan¶## Order¶{DEEPER.replace('More.', 'More.¶' * 20)}"
    "## Milestones¶### Milestone 1: x¶### Milestone 2: y",
    "phases of a rollout": f"{TWO}## Rollout¶### Phase 1: Canary¶### Phase 2: All",
}


@pytest.mark.parametrize("name", SAME_TWO)
def test_only_the_plans_own_phases_count(name: str) -> None:
    assert summary(SAME_TWO[name]) == "1 Store, 2 Remind"


@pytest.mark.parametrize(
    ("plan", "expected"),
    [
        ("# Plan¶## Phase 1: Store¶### Step 1: a¶### Step 2: b¶## Risks", "1 Store"),
        ("## Phase 1: Store¶- Step 1: a¶- Step 2: b", "1 Store"),
        ("# Plan¶**Phase 1: Store**¶1. a¶2. b", "1 Store"),
        ("# Phase 3: Store¶Words.", "3 Store"),
        ("# Phase 3¶## Phase 3.1: a¶## Phase 3.2: b", "3.1 a, 3.2 b"),
        ("## Phase 1: a¶**Phase 2: b**¶## Phase 3: c", "1 a, 2 b, 3 c"),
        ("## Phase 1: a¶## Phsae 2: b¶## Phase 3: c", "1 a, 2 b, 3 c"),
        ("## Phase 1: a¶Phase 2 was dropped.¶- Phase 2: gone¶## Phase 3: c", "1 a, 3 c"),
        ("# Plan¶## Phase 2: a¶### Phase 2a: b¶### Phase 2b: c", "2a b, 2b c"),
        ("## Phase 1: a¶**Phase 2 was dropped.**¶## Phase 3: c", "1 a, 3 c"),
        ("## Phase 1¶## Phase 1 results¶## Phase 2", "1 , 2 "),
        ("Phase 1: a¶Phase 2 b¶Phase 3: c", "1 a, 2 b, 3 c"),
        (f"{TWO}## Final phase: Ship", "1 Store, 2 Remind, final Ship"),
        (f"{TWO}## Testing¶### Phase 3: Test", "1 Store, 2 Remind, 3 Test"),
        ("| PR | Scope |¶|-|-|¶| **3a** (done) | a |¶| 3a2 | b |", "3a a, 3a2 b"),
        ("## Tasks¶### T1 — a¶### T2 — Phase 2 notes", "1 a, 2 Phase 2 notes"),
    ],
)
def test_no_phase_is_lost(plan: str, expected: str) -> None:
    assert summary(plan) == expected


def test_the_detail_is_taken_over_its_overview() -> None:
    plan = f"# Plan¶## Phases¶### Phase 1: Store¶### Phase 2: Remind¶## Details¶{DEEPER}"
    assert all("Words." in phase["text"] for phase in read_phases(plan.replace("¶", "\n")))


@pytest.mark.parametrize(
    ("plan", "message"),
    [
        ("", "no phases. Give each phase a heading"),
        ("# Task: lend books¶Words.", "no phases"),
        ("# Plan¶## Implementation details¶- SQLite¶- No ORM", "no phases"),
        (f"# Plan¶{TASKS}## Milestones¶### M1: x¶### M2: y", "could begin at"),
        ("# Plan¶## Livraison¶1. Ranger¶2. Rappeler", "whether the list on line 3 is the phases"),
        ("# Notes¶Just words.¶- milk¶- eggs", "no phases"),
        ("# Loans¶## How we work¶1. Branch¶2. Merge", "no phases"),
        ("# Loans¶## Test plan¶- Step 1: Run¶- Step 2: Look", "no phases"),
        (f"{TWO}## Phase 2: Fines", r"id '2': 'Phase 2: Remind' \(line 6\) and .* \(line 11\)"),
        (f"{TWO}## Phase 2: Remind", "id '2'"),
        ("- Phase 1: a¶- Phase 2: b¶- Phase 2: c¶- Phase 3: d", "id '2'"),
        (f"# Plan¶## Server¶{DEEPER}## Client¶### Phase 1: x¶### Phase 2: y", "id '1'"),
        (f"# Plan¶## Option A¶{DEEPER}## Option B¶### Phase 1: x¶### Phase 2: y", "id '1'"),
        (f"{TWO}## Step 1: x¶## Step 2: y", "could begin at 'Phase 1: Store'.* or at 'Step 1: x'"),
        (
            f"- Phase 1: Store¶- Phase 2: Remind¶- Phase 3: Fine¶{TWO}",
            "'Phase 3: Fine'.* no section",
        ),
        ("| Phase | Task |¶|-|-|¶| 1 | a |¶| 1 | b |¶| 2 | c |", "id '1'"),
        (
            "| Phase | Goal |¶|-|-|¶| 1 | a |¶| 1bis | b |¶| 2 | c |",
            "row on line 4 has no plain id",
        ),
        ("# Plan¶## 1. Lanes¶### Lane 1: a¶### Lane 2: b¶### Lane 3: c¶## 2. Checks", "2 and 3"),
        (
            f"# Plan¶## Current state¶{DEEPER}## Work¶**Phase 3: a**¶¶**Phase 4: b**",
            "could begin at 'Phase 1: Store'",
        ),
        ("1. **Phase 1: a**¶2. **Phase 2: b**¶3. **Tidy**", "line 3 has no label"),
        ("- Phase 1: old¶- Phase 2: new¶## Steps¶1. a¶2. b", "or be the list on line 4"),
        (f"{TWO}## Phase: Fines", "'Phase: Fines'.* has no number"),
        (f"{TWO}## ~~Phase 3: Fines~~", "struck out"),
        ("# Plan¶## Server work¶1. a¶2. b¶## Client work¶1. c¶2. d", "lists on lines 3 and 6"),
        ("# Plan¶## 1. Overview¶## 2. Design¶## 3. Risks", "unclear whether '1. Overview'"),
        ("# Plan¶## Lote 1: a¶### Steps¶1. x¶## Lote 2: b", "unclear whether 'Lote 1: a'"),
        ("## Phase 1: a¶```sh¶ls¶## Phase 2: b", "line 2 is never closed, and '## Phase 2: b'"),
        ("## Phase 1: a¶```sh¶## Phase 2: b¶```sh¶ls¶```¶## Phase 3: c", "never closed"),
        ("## Phase 1: a¶<!-- note¶## Phase 2: b", "never closed"),
        (f"Here it is:¶```¶{TWO}```", "inside a code block"),
        (f"| Phase | Goal |¶|-|-|¶| 1 | a |¶| 2 | b |¶| 3 | c |¶¶{TWO}", "line 5.* no section"),
        (
            f"# Plan¶## Engine¶{DEEPER}## Delivery¶"
            + "".join(f"**Phase {n}: x**¶- a¶- b¶¶" for n in (1, 2, 3)),
            "id '1'",
        ),
        (
            "# Phase 4: Loans¶## Steps (option A)¶1. a¶2. b¶## Steps (option B)¶1. c¶2. d",
            "lists on lines 3 and 6",
        ),
        (
            "# Plan¶## Ideas¶### 1. Store¶### 2. Implement mail¶- a¶- b",
            "unclear whether '1. Store'",
        ),
        ("- " * 30 + f"x¶¶{TWO}", "Line 1 is nested over the limit"),
        pytest.param("x" * (MAX_PLAN_CHARS + 1), "limit of 2,000,000 characters", id="size"),
        pytest.param("¶" * (MAX_PLAN_LINES + 1), "limit of 50,000 lines", id="lines"),
        pytest.param("1. x¶" * (MAX_PHASES + 1), "501 phases; the limit is 500", id="phases"),
    ],
)
def test_what_is_unclear_is_named(plan: str, message: str) -> None:
    with pytest.raises(UserError, match=message):
        summary(plan)
