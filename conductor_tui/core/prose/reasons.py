"""Tells the reasons beside an approval from its reservations.

A reason describes the change. There are endless ways to word a reservation, but nearly all need
some of a few grammatical words: a modal, a person, a negation, a condition or a command.
"""

import re

from conductor_tui.core.prose import words

# Up to this many words are a rider on the verdict, such as "docs only", and not a statement.
_RIDER_WORDS = 5
_SOFT = re.compile(r"(?i)\b(?:only|could|maybe|perhaps)\b")
_INSISTENCE = re.compile(r"(?i)\b(?:must|but|however)\b")
_HARMLESS = re.compile(
    r"(?i)\bfix (?:is|looks) (?:complete|correct|minimal|sound|right|good)\b"
    r"|\b(?:(?:does|do|did)(?: not|n't)|but not|not) (?:add|affect|alter|block|break|change|execute"
    r"|expose|introduce|brought in|leak|modify|regress|touch|weaken)(?:e?d|ing)?\b"
    r"|\b(?:required|requested) (?:changes|fixes)|\bfails (?:closed|fast|safe)|\w-only\b"
    r"|\bI (?:\w+ly )?(?:verified|confirmed|checked|ran|reran|re-ran|read|found no|see no)\b"
)
_CONDITION = re.compile(
    rf"(?i)\b(?:{words.DOUBT}|if(?! you (?:like|want))|once|until|unless|provided that|assuming"
    r"|subject to|(?:as|so) (?:long|soon) as|contingent|(?<!race )conditions?|conditional on"
    r"|modulo|pending|assumes"
    r"|the moment|on the understanding|prerequisite|mandatory|before\w*|ahead of)\b"
)
_TURN = re.compile(
    # How a clause opens: against the verdict, back at it, or with a command.
    rf"(?i)^\W*+(?:(?:{words.CONDITION}|only|but|except|however|although|though|yet|first|then|just"
    r"|well|actually|wait|sorry|edit|either|fix|that|all that|what)\b"
    r"|this (?:is|was|covers|applies|excludes)\b"
    r"|(?!all |both |with |in |on |for |given )\w+(?<!s)(?<!ed)(?<!ly) (?:the|that|it|out|an?) )"
    r"|\b(?:ready|fine|good|ok|merg\w+|land|ship|proceed|go|time)\b[^,.;]{0,40} after\b"
)
_STANCE = re.compile(
    r"(?i)\b(?:must|should|shall|ought|needs?|needed|ha(?:s|ve) to|will|would|please|required"
    r"|requirement|I|my|you|your|someone|nobody|not|never|cannot|no longer|yet|still|when|first"
    r"|but|however|whereas|except|only|alone|(?:partial|most)ly"
    r"|missing|broken|wrong|incorrect|failing|incomplete|vulnerable|breaks|crashes|leaks|fails"
    r"|un(?:review|test|check|verifi)ed|unread)\b"
    r"|\w'(?:t|ll|d)\b"
)


def limits(clause: str) -> bool:
    """Whether a clause takes something from the approval that it stands beside."""
    clause = _HARMLESS.sub("fine", words.TERMS.sub("", clause))
    is_slight = words.SLIGHT.search(clause)
    if len(re.findall(r"\w+", clause)) <= _RIDER_WORDS:
        return bool(words.HEDGE.search(_SOFT.sub("", clause) if is_slight else clause))
    if _CONDITION.search(clause):
        return True
    if is_slight:
        return words.says(_INSISTENCE, clause)
    return bool(_TURN.search(clause) or words.says(_STANCE, clause))
