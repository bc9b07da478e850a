"""Reviews without a handoff. In examples, ¶ is a line break."""

import pytest

from conductor_tui.core.prose import MAX_REVIEW_CHARS, read_review

YES = "**Verdict:** APPROVED¶¶"


def read(review: str, prompt: str = "") -> tuple[str | None, list[tuple[str, str]]]:
    return read_review(review.replace("¶", "\n"), prompt)


@pytest.mark.parametrize(
    "review",
    [
        "**Verdict**: approve",
        "**Verdict: SHIP**",
        "## VERDICT: ✅ GO",
        "# Verdict¶¶approve¶¶# Findings¶¶No blocking findings.",
        "\ufeff# Review\r¶\r¶Status: Approved\r¶",
        "# Review¶**Status:** PASS WITH WARNINGS",
        "Decision: approve with minor notes",
        "Recommendation: APPROVE_WITH_NITS",
        "Assessment: All good",
        "| Field | Value |¶|-|-|¶| Verdict | Approved |",
        "---¶verdict: approved¶---¶It reads well.",
        "### Assessment¶**Ready to merge?** Yes",
        "## Verdict¶- [x] Approve¶- [ ] Request changes",
        "My verdict is APPROVED.",
        "LGTM!",
        "Verdict: \x1b[32mAPPROVED\x1b[0m",
        f"Previous verdict: CHANGES_REQUIRED¶¶{YES}",
        f"{YES}There are no BLOCKER or MAJOR findings.",
        "**APPROVED** ✅¶¶One minor nit: the helper should be renamed.",
        "Verdict: APPROVED - only minor nits.",
        "# Code review — APPROVED¶¶Nice work.",
        "Everything checks out. Verdict: APPROVED",
        "## Verdict¶The change is approved.",
        "Here is my review:¶¶Verdict: APPROVED",
        f"{YES}0 blockers, 0 major, 2 minor.",
        f"{YES}If you like, rename the helper later.",
        f"{YES}## Cycle 1: CHANGES REQUIRED¶A leak.¶## Cycle 2: APPROVED",
        "I approve this change.",
        "The loans are stored and tested. Nothing critical. Approved.",
        "Nothing to do: no changes required.¶¶Verdict: approved",
        "Let me open the file.Now the tests.¶¶---¶VERDICT: APPROVE¶CONFIDENCE: HIGH¶---",
        "# Review¶## Tests¶They cover the due date.¶¶Verdict: APPROVED",
        "# Review¶## Nits¶- Rename `x`¶¶**Verdict:** APPROVED",
        f"Last round was NEEDS WORK.¶¶{YES}",
        f"The previous review said:¶> Verdict: CHANGES_REQUIRED¶¶{YES}",
        f"{YES}## Round 1¶Verdict: NEEDS WORK¶- [MAJOR] Leak - FIXED¶## Round 2¶Clean.",
        f"<!-- pick: approve / request changes -->¶{YES}",
        f"{YES}## Blockers¶None.¶## Required Changes¶- None in this change",
        f"{YES}## Changes required¶None",
        f"{YES}- **CRITICAL**: 0¶- **HIGH**: 0¶- **LOW**: 2",
        f"{YES}| Severity | Count |¶|-|-|¶| Critical | 0 |¶| Major | 0 |",
        f"{YES}### Critical issues (0)¶### Major¶_No major issues found._",
        f"{YES}### HIGH-1: leak - FIXED",
        f"{YES}### [HIGH] Leak¶It was never closed.¶¶**Status:** Resolved",
        f"{YES}### HIGH-1: leak¶Words.¶## Follow-up¶- HIGH-1: fixed in the last commit",
        f"{YES}## Resolved issues¶- [BLOCKER] Leak",
        f"{YES}Risk: HIGH¶¶| Risk | Level |¶|-|-|¶| Outage | High |",
        f"{YES}## High-level view¶The critical path is covered.",
        f"{YES}Nothing needs to be fixed before merging. The typo is not a blocker.",
        f"{YES}## Blockers (fix before merging)¶- None¶## To do if REJECTED¶N/A",
        f"{YES}I met one major bug (resolved).",
        "Verdict: OK",
        "### Issues¶None.¶¶REVIEW_PASS",
        "It reads well.¶¶overall: patch is correct (0.9)",
        "Verdict: LGTM. The fix is correct and small.",
        "Verdict: approved. It adds a reminder and does not touch the fines.",
        "## Required changes¶None.¶¶STATUS: APPROVED",
        "Verdict: approved at commit 1a2b3c4",
        "Verdict: approve with the nits below",
        "Verdict: APPROVED. The two nits are a matter of taste only.",
        "# Loans¶> Branch: loans¶> Date: Monday¶> Verdict: APPROVED¶¶It reads well.",
        "## Peer review (loans)¶### Outcome¶Approve¶### Notes¶It reads well.",
        "# Review¶## Not run¶- The mail server¶¶VERDICT: PASS",
        f"{YES}## Retry helper¶**Verdict:** fine for now",
        "Verdict: approve with notes — the report is read-only and a failed mail is sent again.",
        "Verdict: PASS — every check passes after the rework of the due date.",
        "Verdict: PASS (the two warnings came from a stale cache on the runner)",
        "Verdict: LGTM. Some older faults were seen but not brought in by this change.",
        "Verdict: APPROVED. All the changes requested last time are addressed.",
        "Verdict: MERGE",
        "Conclusion: the commit is safe to merge.",
        "Model: small · Commit 1a2b3c4 · Verdict: approved · 0 issues",
        "I read it twice. Verdict: ship. Carry on with the fines.",
        "## Verdict¶Loans survive a restart and the suite is green. The change is ready to merge.",
        "## Verdict¶**Status:** APPROVED",
        "## Task 4 review: PASS¶It reads well.",
        "### Assessment¶**Task quality:** Approved for this fix round.",
        "# Review: reject overdue loans¶Verdict: APPROVED",
        "---¶verdict: approve¶findings:¶  - blocking: false¶---¶It reads well.",
        "Status: PASS WITH WARNINGS¶Verdict: all six criteria are met at run time.",
        f"{YES}Findings: Critical 0, Important 0, Minor 1.",
        f"{YES}Findings: 1 resolved (high), 1 open (low)",
        f"{YES}This round closes all three blocking findings.",
        f"{YES}The first review reported two must-fix findings.",
        f"{YES}Tests failing: 0",
        f"{YES}Synthesis:¶It is plain code. Ship it.",
    ],
)
def test_an_approval_is_read(review: str) -> None:
    assert read(review)[0] == "APPROVED"


@pytest.mark.parametrize(
    "review",
    [
        "Verdict: CHANGES_REQUIRED",
        "**Verdict:** ❌ Changes requested",
        "VERDICT: REQUEST_CHANGES¶SUMMARY: It leaks.¶---",
        "---¶VERDICT: REQUEST_CHANGES¶CONFIDENCE: HIGH¶---¶It leaks.",
        "## Decision¶¶**NEEDS FIXES**",
        "Status: needs_revision",
        "Result: FAILED",
        "VERDICT: CHANGES",
        "Rating: needs work",
        "It leaks.¶¶REVIEW_FAIL",
        "It leaks.¶¶overall: patch is incorrect (0.9)",
        "QA result: blocked",
        "# Review¶## Bottom line¶Rework the fines.",
        "## Peer review (loans)¶Outcome: changes requested¶### Notes¶It leaks.",
        "Verdict: NOT READY TO SHIP",
        "Verdict: needs work. Fix both and it is a SHIP.",
        "Verdict: Ready once the leak is fixed",
        "Verdict: Conditional pass",
        "Verdict: approved, provided that the test is added",
        "Verdict: APPROVED¶if the migration is reverted",
        "**Ready to merge?** With fixes",
        "Two leaks remain. Not approved.",
        "I cannot approve this. It leaks.",
        "# Review¶## Style¶Verdict: PASS¶## Overall verdict¶FAIL",
        "## Previous review¶Verdict: APPROVED¶## Verdict¶Needs changes",
        "## Verdict¶**Status:** NEEDS FIXES",
        "# Release verdict: not ready",
        "## Loans review — BLOCK¶It leaks.",
        "**FAIL.** The fine is charged twice.",
        "Verdict: ❌ not spec compliant",
        "Decision: conditional block",
        "- Overall correctness: patch is incorrect",
        "# Review¶## Summary¶It is a fair start, but I would not merge this as it stands.",
        "The leak should be fixed before this goes in.¶¶- [P1] Close the file",
        "# Review¶## Blockers¶- Leak¶## Gating¶- Status: FAIL",
    ],
)
def test_a_rejection_is_read(review: str) -> None:
    assert read(review)[0] == "CHANGES_REQUIRED"


def test_a_lack_of_context_is_read() -> None:
    assert read("Verdict: insufficient_context¶¶I saw no diff.")[0] == "INSUFFICIENT_CONTEXT"


@pytest.mark.parametrize(
    "review",
    [
        "",
        "Verdict:¶_",
        "The code is tidy and the tests pass.",
        "| Check | Result |¶|-|-|¶| Lint | PASS |",
        "I ran the tests.¶Result: PASS¶¶The fine is charged twice.",
        "I ran the tests. All good.",
        "# Review¶## Logic¶It charges twice.¶## Style¶Verdict: PASS",
        "# Review¶## Logic¶It charges twice.¶## Docs¶LGTM",
        "# Review¶### Finding 2: naming¶Verdict: approve",
        "I cannot call this a PASS.",
        "Verdict: APPROVED | CHANGES_REQUIRED",
        "Verdict: CHANGES_REQUIRED or APPROVED",
        "Verdict: APPROVED, REJECTED",
        "Verdict: <APPROVED>",
        "## Verdict¶- APPROVED¶- CHANGES_REQUIRED",
        "## Verdict¶- [ ] Approved",
        "Verdict: approved?",
        "OK, let me look.",
        "Status: OK",
        "Verdict: OK, but it leaks",
        "Verdict: clean up the handler",
        "Verdict: approved at the previous commit",
        "Verdict: APPROVED. Only the docs were read.",
        "Verdict: APPROVED. The nits can wait only if the leak is closed.",
        "# Loans¶> Author: Kim¶> Date: Monday¶> Status: approved¶¶It charges twice.",
        "# Previous review¶> Branch: loans¶> Date: Monday¶> Verdict: APPROVED",
        "# Review¶## Logic¶Twice.¶¶VERDICT: shaky¶## Style¶Tidy.¶¶VERDICT: PASS",
        "# Review¶Verdict: needs work¶## Re-review: PASS",
        f"{YES}## Fix before merging¶None of the dates is checked.",
        "Approved: false",
        "Verdict: ~~APPROVED~~",
        "Verdict: ❌ Approved",
        "Verdict: go back and add tests",
        "Verdict: approved by nobody",
        "Verdict: Approved. But the fine is wrong.",
        "Verdict: ship it (with patches)",
        "> Verdict: APPROVED¶¶That is what the author hopes for.",
        "```¶Verdict: APPROVED¶```¶is the format.",
        "The implementer wrote:¶¶Verdict: APPROVED",
        "If the tests ran, I would write:¶¶Approved.",
        "Previous verdict: APPROVED",
        "## Earlier review¶Verdict: APPROVED¶## Now¶It charges twice.",
        "Looks good.¶¶However, the query is open to injection.",
        "The export is broken. LGTM.",
        "Add the index and rerun. Then it is¶approved.",
        f"{YES}Verdict: CHANGES_REQUIRED",
        f"{YES}Final verdict: hold off for now",
        f"{YES}> **Verdict: NEEDS WORK**",
        f"{YES}## Security¶Status: FAIL",
        f"{YES}Only after the migration is reverted.",
        f"{YES}Actually, no.",
        f"{YES}That was my earlier verdict.",
        f"{YES}Merge only after the leak is closed.",
        f"{YES}I recommend against merging.",
        f"{YES}| Check | Result |¶|-|-|¶| Security | FAIL |",
        f"{YES}<!--¶``` -->¶```¶- [BLOCKER] lost in an open fence",
        "## Logic¶It crashes.¶## Style¶Verdict: LGTM",
        "Verdict: Approved, mostly.",
        "Verdict: Approve. Just remove the password.",
        f"{YES}## Conditions for approval¶- Add the test",
        f"{YES}Hold off until the leak is closed.",
        f"{YES}The tests are failing.",
        f"{YES}Critical: 0, Major: 2",
        f"{YES}Unlike the previous round, this has a critical bug.",
        f"{YES}## Verdict¶I don't think this should go in.",
        f"{YES}- HIGH-1: fixed¶## New¶- HIGH-1: another leak",
        f'{YES}```¶{{"verdict": "CHANGES_REQUIRED"}}¶```',
        "End with one of:¶¶Verdict: APPROVED",
        "Status: PASS¶¶The tests pass but the feature is missing.",
        "## Test summary¶Result: PASS",
        f"{YES}That leak is what still blocks us.",
        f"{YES}The leak must be¶fixed.",
        f"{YES}Close the file before merging.",
        f"{YES}No tests were added and this must be fixed.",
        f"{YES}Fix both and it is a SHIP.",
        f"{YES}Once the leak is fixed, this is good to merge.",
        f"{YES}The earlier CHANGES_REQUIRED still stands.",
        f"{YES}I found 2 critical issues.",
        "## Review pass¶It leaks.",
        "Review passed: no",
        "Verdict: APPROVED — docs only",
        "Verdict: APPROVED — it can land after the handle is closed.",
        "Verdict: APPROVED (the fine is still wrong for loans that span a year).",
        "Verdict: APPROVED. The tidy parts are welcome, but it charges the fine twice.",
        "## Verdict¶The fine for a second loan is wrong today. The change is ready to merge.",
        "Verdict: PASS WITH CONCERNS¶¶Passwords are stored in the clear.",
        "Quality: approved¶Spec compliance: ❌ the flag is ignored",
        "**Approved**¶¶Not for merge while the script drops the table.",
        "# Review: reject overdue loans¶It reads well.",
        "- [P1] Close the file",
        f"{YES}Findings: Critical 0, Important 2, Minor 1.",
        f"{YES}This has not fixed the two blocking findings.",
        "Patch is correct. It leaks the file.",
        "Verdict: approved. It adds a reminder and does not work.",
        "Verdict: approved. Fix is needed in the reminder.",
        f"{YES}I could not read the diff.",
        f"{YES}```¶- [BLOCKER] lost in an open fence",
        f"{YES}" + "- " * 30 + "deep¶¶- [BLOCKER] Leak",
        pytest.param(YES + "x" * MAX_REVIEW_CHARS, id="size"),
    ],
)
def test_in_doubt_there_is_no_verdict(review: str) -> None:
    assert read(review) == (None, [])


@pytest.mark.parametrize(
    "finding",
    [
        "## Blockers¶- Leak",
        "## Blockers¶- Approve button crashes",
        "## Blockers¶The decision table is wrong.",
        "## 🔴 Must fix (blocks release)¶### Leak",
        "## Critical issues¶No check is made of the due date.",
        "## Major¶- None of the inputs is checked",
        "## Required changes¶1. Close the file",
        "## Changes required¶1. Close the file",
        "## Issues (high priority)¶- Leak",
        "**Important:**¶- Leak",
        "**Blocking**¶¶The file leaks.",
        "- Critical¶  - Leak",
        "- [P1] Leak",
        "- **MAJOR** loans.py leaks",
        "- `loans.py:3` [major] Leak",
        "- Leak (critical)",
        "- `loans.py`: **MAJOR** leak",
        "- severity=major file=loans.py",
        "- MAJOR: No tests for the changes",
        "- MAJOR: nothing in the handler checks the date",
        "- [MAJOR] It leaks. Fixed by adding close().",
        "loans.py:3: MAJOR: Leak",
        "- **Critical** the file leaks",
        "### Critical security flaw in the login",
        "- [BLOCKER] Leak ✅ confirmed by a test",
        "## Blockers¶No issues in the API, but the command crashes.",
        "- 🔴 Leak",
        "> **BLOCKER:** Leak",
        "### HIGH-2: Leak",
        "### [HIGH-2] Leak¶**Severity:** MEDIUM",
        "1. **Leak**¶   - Severity: High",
        "| # | Severity | Issue |¶|-|-|-|¶| 1 | Major | Leak |",
        "| Critical | Minor |¶|-|-|¶| 1 | 0 |",
        "- **HIGH**: 2",
        "- [MAJOR] Uses a fixed seed",
        "- [MAJOR] Leak: not fixed",
        "### HIGH-1: Leak¶Result: PARTIALLY FIXED",
        "## Earlier findings¶- [MAJOR] Leak",
        "## Risks¶- [BLOCKER] Loses data",
    ],
)
def test_an_open_blocker_spoils_an_approval_and_explains_a_rejection(finding: str) -> None:
    assert read(YES + finding)[0] is None
    verdict, findings = read("Verdict: needs work¶¶" + finding)
    assert verdict == "CHANGES_REQUIRED"
    assert [severity in ("BLOCKER", "MAJOR") for severity, _ in findings] == [True]


def test_a_finding_keeps_its_details_and_counts_once() -> None:
    _, findings = read(
        "Verdict: FAIL¶## Major¶- **H-1 Leak**¶  - Fix: close it¶## Nits¶- Typo¶"
        "## Summary¶| Id | Severity |¶|-|-|¶| H-1 | Major |"
    )
    assert findings == [("MAJOR", "**H-1 Leak**\n  - Fix: close it"), ("NIT", "Typo")]


def test_a_rejection_over_small_things_leaves_the_whole_text_as_its_reason() -> None:
    assert read("Verdict: needs work¶¶- [MEDIUM] Slow") == ("CHANGES_REQUIRED", [])


def test_a_line_of_the_prompt_gives_no_approval_but_can_spoil_one() -> None:
    assert read("Verdict: APPROVED", prompt="Write\nVerdict: APPROVED\nif so.")[0] is None
    earlier = "It must be fixed.¶- MAJOR: Leak"
    assert read(earlier, prompt=earlier.replace("¶", "\n"))[0] is None
    assert read("Fine.\f LGTM", prompt="Fine.\f LGTM")[0] is None
    assert read(f"{YES}- MAJOR: Leak", prompt="Earlier:\n- MAJOR: Leak")[0] is None
