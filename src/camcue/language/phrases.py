"""Find the claims that English prose makes about the camera's motion.

Most camera verbs are ordinary words too ("the man pans the gold", "a truck drives left"), so a verb
counts only where the camera is its subject or where it stands as a term of the trade ("a slow pan left").
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from camcue.language.wording import AXIS, DIRECTION, VERBS
from camcue.motion.vocabulary import STATIC


@dataclass(frozen=True)
class Claim:
    """`text[start:end]` says that the camera makes at least one of `moves` or, if `denied`, none."""

    start: int
    end: int
    moves: frozenset[str]
    denied: bool = False


_compile = partial(re.compile, flags=re.IGNORECASE)
_LOOK_BACK = 80  # characters


def _on(*axes: str) -> frozenset[str]:
    return frozenset(move for move in AXIS if AXIS[move] in axes)


# Verbs, each with the moves that it may stand for.
_TRADE_VERBS = {
    **{"|".join(forms): _on(axis) for axis, forms in VERBS.items()},
    r"orbit(?:s|ing|ed)?": _on("arc"),
    r"(?:pedestal|boom|jib)(?:s|b?ing|b?ed)?": _on("crane"),
    r"(?:push|pull)(?:es|s|ing|ed)?": _on("dolly", "zoom"),
    r"track(?:s|ing|ed)?": _on(*VERBS) - _on("zoom", "roll"),
}
_ALL_VERBS = {
    **_TRADE_VERBS,
    r"circl(?:es?|ing|ed)": _on("arc"),
    r"ris(?:es?|ing)|ascend(?:s|ing|ed)?": frozenset({"crane_up"}),
    r"descend(?:s|ing|ed)?|lowers": frozenset({"crane_down"}),
    r"advanc(?:es|ing)|approach(?:es|ing)": frozenset({"dolly_in"}),
    r"retreat(?:s|ing|ed)|reced(?:es|ing)": frozenset({"dolly_out"}),
    r"(?:slid|glid)(?:es?|ing|ed)|travel(?:s|l?ing|l?ed)?": _on("truck", "crane", "dolly", "arc"),
    r"rotat(?:es?|ing|ed|ion)|turn(?:s|ing|ed)?|spin(?:s|ning)?|(?:swing|sweep)(?:s|ing)?": _on(
        "pan", "tilt", "roll", "arc"
    ),
    r"mov(?:es?|ing|ed|ements?)|motion|(?:drift|follow|shift)(?:s|ing|ed)?": _on(*VERBS),
}
_TRADE_VERB = _compile("|".join(_TRADE_VERBS))
_VERB = _compile(rf"\b(?:{'|'.join(_ALL_VERBS)})\b")
# Without a direction, "the camera movement is slow" and "the camera is tilted" claim no move.
_NEEDS_DIRECTION = _compile(r"motion|movements?|tilted|turned|shift\w*")

# Directions, by their names in `DIRECTION`.
_WAYS = {
    "left": r"left(?:wards?)?",
    "right": r"right(?:wards?)?(?! (?:after|before|away|into|up to)\b)",
    "up": r"up(?:wards?)?|higher",
    "down": r"down(?:wards?)?(?! (?:an?|the) )|lower",
    "in": r"in(?:wards?)?(?! (?:an?|the|front|place|circles)\b)|into|forwards?|closer|towards?",
    "out": r"out(?:wards?)?|back(?:wards?)?(?! and forth)|away",
    "counterclockwise": r"(?:counter|anti)[- ]?clockwise|ccw",
    "clockwise": r"clockwise|cw",
}
_ADVERB = r"(?!dolly)\w+ly|then|also|now|again|first|next|later|soon|still|further"
# "slowly to the left", "from right to left", "across the room to the left", "in a clockwise direction"
_WAY = _compile(
    rf"(?:[ -](?:{_ADVERB}|a bit|around|over|across(?: the \w+)?|in an?(?= \S*clockwise)"
    r"|back(?= (?:to|in|out|up|down|left|right)\b)"
    r"|(?:from )?(?:the )?(?:left|right)(?=[ -]to[ -](?:the )?(?:left|right))"
    r"|to(?:wards?)?(?: the| its)?(?=[ -](?:left|right)\b)))*+"
    rf"[ -](?:{'|'.join(f'(?P<{name}>{words})' for name, words in _WAYS.items())})\b"
)
_AND = _compile(r",? (?:and|then)\b")

# Who is moving.
_NOT = r"not|never|no|without|neither|nor|\w+n['\u2019]t|(?:lack|absence) of"
_PACE = r"slow|quick|fast|smooth|gentle|slight|subtle|steady|gradual|rapid|whip"
_HELPER = (
    r"is|was|are|be|been|has|does|did|will|to|it|and|or|but|while|as|before|by|any"
    r"|(?:makes?|performs?|with) an?|(?:begin|start|continue|seem|appear|keep|proceed)(?:s|ed)?|began|kept"
)
_FILLERS = rf"(?:[,:]? (?:{_ADVERB}|{_HELPER}|{_PACE}|{_NOT}))*[,:]? "
_CAMERA = rf"camera(?:work|['\u2019]s)?(?: (?:angle|position|view|perspective|movement|motion))?{_FILLERS}$"
_CAMERA_BEFORE = _compile(rf"\b{_CAMERA}")
_PICTURE = rf"(?:shot|view(?:point)?|perspective|frame|framing|scene|video|clip|image|lens){_FILLERS}$"
_PICTURE_BEFORE = _compile(rf"\b{_PICTURE}")
# In "she walks toward the camera and turns left", she turns.
_OBJECT_BEFORE = _compile(
    r"\b(?:at|to|towards?|from|in|into|(?<!lack )(?<!absence )of|for|past|near|behind|on|off|across"
    rf"|through|fac(?:es|ing)|hold(?:s|ing)|address(?:es|ing)|approach(?:es|ing))[ -](?:\w+ )?"
    rf"(?:{_CAMERA}|{_PICTURE})"
)
_ONLY_FILLERS = _compile(_FILLERS)
# "The camera pans left across the yard, then tilts up"; "... It then tilts up."
_SAME_SUBJECT = _compile(
    r"(?:[^.!?]|[.!?](?! ))*"
    rf"(?: then| before|, and| as it|[.!?]\W? (?:(?:then|as|next|finally),? )?it){_FILLERS}"
)
_DENIED_BEFORE = _compile(rf"\b(?:{_NOT})(?: (?:camera|\w+ly|any|significant|visible|noticeable|\w+ to))* $")
_DENIAL = _compile(rf"(?:{_NOT}) ")
_LISTED = _compile(r", |,? or ")

# Terms of the trade, which need no subject. Each is matched where its verb starts.
_TERM = _compile(
    r"(?:pan|tilt|dolly|truck|crane|arc|roll(?=\S*wise))-\w+|push-in|pull-back"
    r"|zoom(?!\w* (?:past|by|down|along|off|around|through|call|meeting|lens)\b)"
    r"|(?:panning|tilting|trucking|dollying) (?:left|right)|dollying"
    r"|\w+(?: \w+)? shots?\b|(?:panning|dolly) (?:motion|move)"
)
_NOUN = _compile(r"(?:pan|dolly|tilt)\b")
_ARTICLE_BEFORE = _compile(r"(?:^|[.:,] |\b(?:an?|then) )$")
_PACE_BEFORE = _compile(rf"\b(?:{_PACE})[ -]$")

_STILL = r"(?:static|stationary|still|motionless|fixed|unmoving|immobile|locked[ -](?:off|down))\b"
_STILL_TERM = _compile(
    rf"\b{_STILL}(?=,?(?: (?:medium|wide|long|overhead|close-?up|\w+-angle))*"
    r" (?:camera|shot|framing|viewpoint)\b)"
    r"|(?:(?<=\[)|(?<=, ))static(?=[,\]])"  # the header, repeated
)
_STILL_VERB = _compile(
    rf"\b(?:is|was|(?:remain|stay|hold|keep)(?:s|ed|ing)?|held|kept)(?: (?:{_ADVERB}|not))* {_STILL}"
    r"(?! (?:\w+ing|focused|visible)\b)(?<!fixed(?= on))"
)
_SHOT_BEFORE = _compile(r"\b(?:shot|framing) $")
_NO_MOVE = frozenset({STATIC})


def find_claims(text: str) -> list[Claim]:
    """Every camera phrase of `text`, in order."""
    claims: list[Claim] = []
    for verb in sorted([*_VERB.finditer(text), *_STILL_VERB.finditer(text)], key=re.Match.start):
        if not claims or verb.start() >= claims[-1].end:
            claims += _read(text, verb, claims[-1] if claims else None)
    for term in _STILL_TERM.finditer(text):
        if not any(claim.start <= term.start() < claim.end for claim in claims):
            claims.append(Claim(*term.span(), _NO_MOVE))
    return sorted(claims, key=lambda claim: claim.start)


def _read(text: str, verb: re.Match[str], last: Claim | None) -> Iterator[Claim]:
    """The claims of one verb. The claim before it may lend its subject and its "not"."""
    start, word = verb.start(), verb[0]
    before = text[max(start - _LOOK_BACK, 0) : start]
    since_last = text[last.end : start] if last else ""
    by_camera = _ONLY_FILLERS.fullmatch(since_last) or _is_subject(_CAMERA_BEFORE, before)
    if verb.re is _STILL_VERB:
        if by_camera or _SAME_SUBJECT.fullmatch(since_last) or _is_subject(_SHOT_BEFORE, before):
            yield Claim(*verb.span(), _NO_MOVE, denied=" not " in word)
        return

    way = _WAY.match(text, verb.end())
    of_trade = _TRADE_VERB.fullmatch(word)
    as_noun = _NOUN.fullmatch(word) and (
        _PACE_BEFORE.search(before) or (way and _ARTICLE_BEFORE.search(before))
    )
    if not (
        by_camera
        or as_noun
        or (of_trade and (_TERM.match(text, start) or _is_subject(_PICTURE_BEFORE, before)))
        or ((of_trade or way) and _SAME_SUBJECT.fullmatch(since_last))
    ):
        return

    moves = _meaning(word, way)
    denial = _DENIED_BEFORE.search(before)
    listed = last and _LISTED.fullmatch(since_last) and (last.denied or _DENIAL.match(text, last.start))
    denied = bool(denial or listed)
    first, end = start - len(denial[0]) if denial else start, way.end() if way else verb.end()
    if denial and moves == _on(*VERBS):  # "does not move"
        yield Claim(first, end, _NO_MOVE)
    elif way or not _NEEDS_DIRECTION.fullmatch(word):
        yield Claim(first, end, moves, denied)
    # "zooms in and out"
    if way and (joint := _AND.match(text, end)) and (second := _WAY.match(text, joint.end())):
        yield Claim(second.start() + 1, second.end(), _meaning(word, second), denied)


def _is_subject(noun: re.Pattern[str], before: str) -> bool:
    return bool(noun.search(before) and not _OBJECT_BEFORE.search(before))


def _meaning(verb: str, way: re.Match[str] | None) -> frozenset[str]:
    """The primitives that a verb, with or without a direction, may stand for."""
    moves = next(moves for pattern, moves in _ALL_VERBS.items() if re.fullmatch(pattern, verb, re.IGNORECASE))
    that_way = frozenset(move for move in AXIS if way and DIRECTION[move] == way.lastgroup)
    if moves & that_way:
        return moves & that_way
    # People say "pans up" for a tilt and "dollies left" for a truck: the direction is what they mean.
    return that_way if that_way and moves <= _on("pan", "dolly", "truck") else moves
