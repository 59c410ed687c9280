"""Find the claims that English prose makes about the camera's motion.

Most camera verbs are ordinary words too ("the man pans the gold", "a truck drives left"), so a verb
counts only where the camera is its subject or where it stands as a noun of the trade ("a slow pan left").
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from camcue.language.wording import AXIS, DIRECTION, VERBS
from camcue.motion.vocabulary import STATIC


@dataclass(frozen=True)
class Claim:
    """`text[start:end]` says that the camera makes at least one of `moves` or, if `denied`, none."""

    start: int
    end: int
    moves: frozenset[str]
    denied: bool = False


_TRAVEL = ("truck", "crane", "dolly", "arc")
_TURN = ("pan", "tilt", "roll", "arc")
# Verbs, each with the axes that it may mean. The trade's own come first.
_AXES_OF = {
    **{"|".join(forms): (axis,) for axis, forms in VERBS.items()},
    r"orbit(?:s|ing|ed)?|circl(?:es?|ing|ed)": ("arc",),
    r"(?:pedestal|boom|jib)(?:s|b?ing|b?ed)?": ("crane",),
    r"(?:push|pull)(?:es|s|ing|ed)?": ("dolly", "zoom"),
    r"(?:track|drift|follow)(?:s|ing|ed)?|(?:slid|glid)(?:es?|ing|ed)|travel(?:s|l?ing|l?ed)?": _TRAVEL,
    r"rotat(?:es?|ing|ed|ion)|(?:turn|swivel)(?:s|ing|ed)?|spin(?:s|ning)?|(?:swing|sweep)(?:s|ing)?": _TURN,
    r"mov(?:es?|ing|ed|ements?)|motion|shift(?:s|ing|ed)?": tuple(VERBS),
}
_AXES_OF[r"follow(?:s|ing)?"] = (*_TRAVEL, *_TURN)
# Verbs that hold their own direction.
_MOVES_OF = {
    r"ris(?:es?|ing)|ascend(?:s|ing|ed)?|lift(?:s|ing|ed)": ("crane_up",),
    r"descend(?:s|ing|ed)?|lower(?:s|ing)": ("crane_down",),
    r"advanc(?:es|ing)|approach(?:es|ing)": ("dolly_in",),
    r"retreat(?:s|ing|ed)|reced(?:es|ing)": ("dolly_out",),
}
_ANY_MOVE = frozenset(AXIS)

_WAYS = {
    "left": r"left(?:wards?)?",
    "right": r"right(?:wards?)?(?! (?:after|before|away|into|up to)\b)",
    "up": r"up(?:wards?)?|higher",
    "down": r"down(?:wards?)?|lower",
    "in": r"in(?:wards?)?(?! (?:an?|the|front|place|circles)\b)|into|forwards?|closer|towards?",
    "out": r"out(?:wards?)?|back(?:wards?)?(?! (?:and forth|to)\b)|away",
    "counterclockwise": r"(?:counter|anti)[- ]?clockwise|ccw",
    "clockwise": r"clockwise|cw",
}
_ADVERB = r"(?!dolly)\w+ly|then|also|now|again|first|next|later|soon|still|further|even"
_WAY = "|".join(f"(?P<{name}>{pattern})" for name, pattern in _WAYS.items())
# "slowly to the left", "from right to left", "in a clockwise direction", "back to the left"
_DIRECTION = re.compile(
    rf"(?:[ -](?:{_ADVERB}|a bit|around|over|across(?: the \w+)?|back(?= (?:to the|in|out|up|down|left|right)\b)"
    r"|(?:from )?(?:the )?(?:left|right|top|bottom)(?=[ -]to\b)|in an?(?= \S*clockwise)"
    r"|to(?:wards?)?(?: the| its)?(?=[ -](?:left|right)\b)))*"
    rf"[ -](?:{_WAY})\b",
    re.I,
)
_SECOND_DIRECTION = re.compile(r",? (?:and|then)\b", re.I)
_VERB = re.compile(rf"\b(?:{'|'.join([*_AXES_OF, *_MOVES_OF])})\b", re.I)
_TRADE_VERB = re.compile("|".join(form for forms in VERBS.values() for form in forms), re.I)

_NOT = r"not|never|no|without|neither|nor|\w+n['\u2019]t|lack of|absence of"
_HELPER = (
    r"is|was|are|be|been|being|has|have|does|do|did|will|can|to|it|and|or|but|while|as|before|after|by"
    r"|(?:begin|start|continue|seem|appear|keep|proceed)(?:s|ed)?|began|kept|a|an|makes?|performs?|any|with"
    r"|slow|quick|smooth|gentle|slight|subtle|steady"
)
_FILLERS = rf"(?:[,:]? (?:{_ADVERB}|{_HELPER}|{_NOT}))*[,:]? "
# After these words the camera is an object: in "she walks toward the camera and turns left", she turns.
_AS_OBJECT = re.compile(
    r"\b(?:at|to|towards?|from|into|of|for|past|near|behind|on|off|fac(?:es|ing)|hold(?:s|ing)|address(?:es|ing))"
    r"[ -](?:the |an? |his |her |their )?$",
    re.I,
)
_CAMERA = re.compile(r"\bcamera(?:work|['\u2019]s)?(?: (?:angle|position|view|perspective))?(?![\w'])", re.I)
_PICTURE = re.compile(
    rf"\b(?:shot|view(?:point)?|perspective|fram(?:e|ing)|scene|video|clip|image|lens){_FILLERS}$", re.I
)
_ONLY_FILLERS = re.compile(_FILLERS, re.I)
# The camera stays the subject: "the camera pans left across the yard, then tilts up".
_SAME_SUBJECT = re.compile(
    rf"[^.!?]*(?:,? (?:then|before)|, and|[.!?,] (?:then,? |as |next, |finally, )*it){_FILLERS}", re.I
)
_NOUN_BEFORE = re.compile(
    r"\b(?:slow|quick|fast|smooth|gentle|slight|subtle|steady|gradual|rapid|whip|no)[ -]$", re.I
)
_NOUN_AFTER = re.compile(r" (?:shots?|motions?|moves?|movements?|effect)\b", re.I)
_STILL = r"(?:static|stationary|still|motionless|fixed|unmoving|immobile|locked[ -](?:off|down))\b"
_STILL_NOUN = re.compile(
    rf"\b{_STILL}(?=,?(?: (?:medium|wide|long|overhead|close-?up|\w+-angle))* (?:camera|shot|framing|viewpoint)\b)"
    r"|(?<=\[)static|(?<=, )static(?=[,\]])",
    re.I,
)
_STILL_VERB = re.compile(
    rf"\b(?:is|was|(?:remain|stay|hold|keep)(?:s|ed|ing)?|held|kept)(?: (?:{_ADVERB}|not))* {_STILL}"
    r"(?! (?:on|\w+ing|focused|visible)\b)",
    re.I,
)


def find_claims(text: str) -> list[Claim]:
    """Every camera phrase of `text`, in order."""
    claims = [Claim(*found.span(), frozenset({STATIC})) for found in _STILL_NOUN.finditer(text)]
    last: Claim | None = None  # the claim before, which may lend its subject and its "not"
    for verb in sorted([*_VERB.finditer(text), *_STILL_VERB.finditer(text)], key=re.Match.start):
        if last is None or verb.start() >= last.end:
            found = list(_read(text, verb, last))
            claims += found
            last = found[-1] if found else last
    return sorted(claims, key=lambda claim: claim.start)


def camera_is_subject(text: str) -> bool:
    """Whether `text` brings up the camera other than as something that is looked at or faced."""
    return any(not _AS_OBJECT.search(text[: found.start()]) for found in _CAMERA.finditer(text))


def _read(text: str, verb: re.Match[str], last: Claim | None) -> Iterator[Claim]:
    start, word = verb.start(), verb[0].lower()
    before = text[max(start - 80, 0) : start]
    since_last = text[last.end : start] if last else "."
    chained = bool(_ONLY_FILLERS.fullmatch(since_last))
    by_camera = chained or _follows_camera(before)
    denied = bool(
        re.search(rf"\b(?:{_NOT})(?: (?:camera|\w+ly|any|significant|visible|\w+ to))* $", before, re.I)
    )
    denied |= chained and last is not None and last.denied and bool(re.fullmatch(",|,? or", since_last[:-1]))

    if verb.re is _STILL_VERB:
        if by_camera or re.search(r"\b(?:shot|framing) $", before, re.I):
            yield Claim(*verb.span(), frozenset({STATIC}), denied=" not " in word)
        return

    way = _DIRECTION.match(text, verb.end())
    moves = _meaning(word, way)
    noun = _NOUN_AFTER.match(text, way.end() if way else verb.end())
    if _TRADE_VERB.fullmatch(word) or word.startswith(("push", "pull", "track", "orbit")):
        hyphenated = way is not None and way[0].startswith("-") and not word.startswith(("roll", "pu"))
        hyphenated |= bool(
            way and re.fullmatch("push-in|pull-(?:back|out)|roll-.*wise", word + way[0].lower())
        )
        term = word in ("pan", "dolly", "tilt") and bool(
            way and _NOUN_AT.search(before) or _NOUN_BEFORE.search(before)
        )
        film_noun = noun is not None and ("shot" in noun[0] or word.startswith(("pan", "dolly")))
        by_camera |= (
            hyphenated or term or film_noun or word.startswith("zoom") and not _RUSH.match(text, verb.end())
        )
        by_camera |= bool(_PICTURE.search(before) and not _AS_PLACE.search(before)) and not word.endswith(
            "ed"
        )
    if not (by_camera or _SAME_SUBJECT.fullmatch(since_last) and (way or _TRADE_VERB.fullmatch(word))):
        return
    if not way and word in ("motion", "movement", "movements", "tilted") and not denied:
        return  # "the camera movement is slow" and "the camera is tilted" claim no move
    if denied and moves == _ANY_MOVE:  # "does not move"
        yield Claim(*verb.span(), frozenset({STATIC}))
        return
    end = way.end() if way else verb.end()
    yield Claim(start, end, moves, denied)
    # "zooms in and out"
    joint = _SECOND_DIRECTION.match(text, end) if way else None
    second = _DIRECTION.match(text, joint.end()) if joint else None
    if second and _meaning(word, second) != _meaning(word, None):
        yield Claim(second.start() + 1, second.end(), _meaning(word, second), denied)


_NOUN_AT = re.compile(r"(?:^|[.:,\[] ?|\b(?:an?|and|then) )$", re.I)
_RUSH = re.compile(r" (?:past|by|down|along|off|around|through|call|meeting|lens)\b", re.I)
_AS_PLACE = re.compile(rf"\b(?:in|of|into|on) (?:the|this) \w+{_FILLERS}$", re.I)


def _follows_camera(before: str) -> bool:
    return any(
        _ONLY_FILLERS.fullmatch(before, found.end()) and not _AS_OBJECT.search(before[: found.start()])
        for found in _CAMERA.finditer(before)
    )


def _meaning(verb: str, way: re.Match[str] | None) -> frozenset[str]:
    """The primitives that a verb, with or without a direction, may stand for."""
    for pattern, moves in _MOVES_OF.items():
        if re.fullmatch(pattern, verb):
            return frozenset(moves)
    axes = next(axes for pattern, axes in _AXES_OF.items() if re.fullmatch(pattern, verb))
    on_axes = frozenset(move for move in AXIS if AXIS[move] in axes)
    going_that_way = frozenset(move for move in AXIS if way and DIRECTION[move] == way.lastgroup)
    # People say "pans up" for a tilt and "dollies left" for a truck; the direction is what they mean.
    loosely = going_that_way if set(axes) <= {"pan", "dolly", "truck"} else None
    return on_axes & going_that_way or loosely or on_axes
