"""The words in which reviewers approve, reject and hedge."""

import re


def _any_case(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


# These are said of a whole change. The others are also said of a test run or of one aspect.
FIRM_YES = (
    r"(?:I (?:\w+ly )?)?approved?|approving|recommend (?:approv(?:al|ing)|merg(?:e|ing))|lgtm"
    r"|ship(?:[ -](?:it|ready))?|(?:ready|good|ok(?:ay)?|safe) (?:to|for) (?:ship|merge|go|land)"
    r"|(?:code )?review passed|(?-i:REVIEW PASS$)|patch is correct"
)
YES = (
    rf"{FIRM_YES}|(?:unconditional )?go|all good|pass(?:ed)?|looks good(?: to me)?|accept(?:ed)?"
    r"|no changes (?:are )?(?:required|needed|requested)"
)
FIRM_NO = (
    r"changes?[ -](?:are )?(?:required|requested|needed)|request(?:ing|ed)?[ -]changes|no[ -]go"
    r"|(?:needs?|requires?)[ -](?:(?:more|major|some) )?(?:work|fix(?:es)?|revisions?|changes"
    r"|rework)"
    r"|(?:do not|don't|cannot|can't|can not) (?:merge|ship|approve)|revisions? (?:required|needed)"
    r"|not (?:yet )?(?:approved|approving|ready|ship[ -]ready|mergeable|shippable|lgtm)"
    r"|(?:code )?review failed|(?-i:REVIEW FAIL$)|patch is incorrect|not (?:spec[ -])?compliant"
)
NO = (
    rf"{FIRM_NO}|fail(?:ed)?|reject(?:ed)?|block(?:ed)?|revise|rework|denied|nack"
    r"|(?:I (?:am )?|I'm )(?:cannot approve|can't approve|do not approve|request(?:ing)? changes)"
)
CONDITION = (
    r"once|after|if|when|until|unless|provided|providing|pending|assuming|subject to|as long as"
    r"|as soon as|conditional\w*|conditions?|contingent|modulo"
)
_CHANGE = r"(?:change|pr|patch|work|implementation|commit|fix|fixe|branch|task|code|diff)s?"
SUBJECT = rf"(?:(?:(?:this|the) )?{_CHANGE}(?: #?\d[\w.-]{{0,12}})?|this) (?:is |are )?(?:now )?"
_SMALL = r"(?:(?:a|an|the|few|some|one|two|three|\d+|minor|small|optional|non-blocking) )*"
_REMARKS = (
    r"(?:notes?|nits?|nitpicks?|comments?|suggestions?|warnings?|observations?|recommendations?"
    r"|follow-ups?|remarks?|findings?|advisory|advisories|issues(?<=minor issues))"
)
# All that may follow a word of approval in its own clause.
APPROVAL = _any_case(
    rf"(?:{SUBJECT})?(?:{YES})(?: (?:this|the) {_CHANGE}| this| it)?"
    r"(?: (?:for|to) (?:merge|merging|ship|release|proceed|commit)| as[ -]is| overall"
    r"| for (?:this|the) (?:[\w-]+ ){0,2}(?:round|task|phase|change|scope))?"
    r"(?: (?:at|as of) (?:the |this )?(?:exact |current |latest )?"
    r"(?:head|commit|revision)(?: [0-9a-f]{7,40})?)?"
    rf"(?:(?:,? \(?|-)with[ -]{_SMALL}{_REMARKS}(?: below| above| noted| inline)?"
    r"| without (?:changes|conditions|reservations?))?"
    r"(?= ?(?:$|[^\w\s?/|'’\"=>-]|-+ ))"
)
CONDITIONAL = _any_case(
    rf"conditional(?:ly)?[ -](?:{YES}|{NO}|approval)\b|(?:{SUBJECT})?(?:{YES}|ready"
    r"|merge)[ ,(—–-]++(?:but )?(?:only )?"
    rf"(?:{CONDITION}|with (?:required |these |the following )?(?:changes|fixes|conditions))\b"
)
REJECTION = _any_case(
    rf"(?:{SUBJECT}(?={FIRM_NO}))?(?:{NO})\b(?!-\w| ?(?:\?|[:=] ?(?:no|none|0|false|n/a)\b))"
)
INSUFFICIENT = _any_case(r"insufficient[ -]context\b")
ANY_APPROVAL = _any_case(rf"\b(?:{FIRM_YES})\b(?! (?:only )?(?:{CONDITION})\b)")
ANY_YES = _any_case(rf"\b(?:{FIRM_YES}|pass|go)\b")
# After an article, as in "a failed mail", the word is no verdict.
ANY_NO = _any_case(rf"(?<![\w-])(?<!\ba )(?<!\bthe )(?:{NO}|insufficient[ -]context)(?![\w-])")
DOUBT = (
    r"probably|tentative\w*|provisional\w*|kidding|withdrawn|revoked|retracted|reluctant\w*"
    r"|caveats?|reservations?"
)
_REQUEST = r"just|add|remove|change|make|close|revert|update|address|fix"
# In the verdict's own clause, any of these makes it less than an approval.
HEDGE = _any_case(
    rf"\b(?:{CONDITION}|{DOUBT}|only|but|except|however|although|though|yet|must|before|first"
    r"|not|never|no\W*$|cannot|false|would|could|maybe|perhaps|partial\w*|please|fix|needs?"
    r"|fail\w*|broken|still|mostly|almost|nearly|what)\b|n't\b|^\W*with\b"
    rf"|(?:^|[.:;,—–-]) ?(?:{_REQUEST})\b"
)
# These name a severity, and hedge nothing.
TERMS = _any_case(
    rf"\b(?:(?:must|should)[ -]fix|not (?:a )?block(?:ing|ers?)|only {_SMALL}{_REMARKS}"
    r"|0 fail\w*)\b"
)
SLIGHT = _any_case(
    r"\b(?:minor|nits?|nitpicks?|optional(?:ly)?|non-blocking|if you (?:like|want))\b"
)
COMPLAINT = _any_case(
    r"\b(?:but|however|except|must|needs?|should|missing|broken|breaks|bugs?|fail(?:s|ing)?|wrong"
    r"|crash\w*|panics|leaks?|incorrect|vulnerab\w+|injection|regressions?|unless|until|please)\b"
)
_NEGATION = _any_case(
    r"\b(?:no|none|nothing|neither|nor|zero|0|not)\b"
    r"(?:(?!\b(?:and|but|so|because|means)\b)[^,;:.(—–]){0,60}+$"
)
PAST = _any_case(
    r"\b(?:previous(?:ly)?|earlier|prior(?! to)|original(?:ly)?|formerly|superseded|history"
    r"|initial(?= verdict| review)|round[ -](?:1|one)\b"
    r"|(?:last|first) (?:round|time|review|pass|cycle)|(?:an)?other reviewer)\b"
)
PAST_TENSE = _any_case(
    r"\b(?:was|were|had|gave|said|raised|flagged|asked|ended|reported|returned)\b|verdict:"
)
FIELD = re.compile(r"[\w ]{1,24}:(?: |$)")
PUT_RIGHT = _any_case(
    r"\b(?:is|are|was|were|been|now|all|both) (?:now |all |\w+ly )?"
    r"(?:resolved|addressed|fixed|repaired|closed)\b|\((?:resolved|addressed|fixed)\)\W*$"
)
# What follows these in a clause is what the change did away with.
PUTS_RIGHT = _any_case(
    r"\b(?:clos(?:es|ed)|resolv(?:es|ed)|address(?:es|ed|ing)|fixe[sd])"
    r"(?: (?:all|both|the|each|every|of|\d+|two|three|four|five|prior|previous|earlier|original"
    r"|round-\d))*+ (?:round-)?$"
)
_QUALIFIER = _any_case(
    r"\b(?:but|once|if|until|when|after|unless|provided|again|too|unlike|new|cannot|can't)\b"
)
STILL_OPEN = _any_case(
    r"\b(?:(?:not|never|partially|partly|mostly|incompletely|incorrectly|be|n't)[ -](?:\w+ )?"
    r"(?:fixed|resolved|addressed)|un(?:fixed|resolved|addressed)|reopened|regressed|outstanding"
    r"|still|stands|remain(?:s|ing)?|persists?)\b|n't (?:\w+ )?(?:fixed|resolved|addressed)|❌"
)
NOT_OWN = _any_case(
    r"\b(?:examples?|templates?|format|sample|e\.g\.|says?|said|wrote|writes|claims?|claimed"
    r"|quot\w+|reported|asked|told|wants?|instruct\w+|author|implementer|if|once|would|otherwise)\b"
)


def before(found: re.Match[str]) -> str:
    """The words near enough to govern a match."""
    return found.string[max(0, found.start() - 70) : found.start()]


def is_said(found: re.Match[str]) -> bool:
    """Whether matched words stand without a negation before them."""
    return not _NEGATION.search(before(found))


def says(pattern: re.Pattern[str], text: str) -> bool:
    return any(map(is_said, pattern.finditer(text)))


def is_over(sentence: str) -> bool:
    """Whether the sentence tells of an earlier round, or of something put right, and of no more."""
    is_past = PAST.search(sentence) and PAST_TENSE.search(sentence)
    is_open = STILL_OPEN.search(sentence) or _QUALIFIER.search(sentence)
    return bool((is_past or PUT_RIGHT.search(sentence)) and not is_open)


def spoken(text: str) -> str:
    """Text as the patterns here expect it."""
    return " ".join(text.replace("_", " ").replace("’", "'").split())
