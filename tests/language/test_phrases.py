import random
from dataclasses import replace

import pytest

from camcue.language.faithfulness import check
from camcue.language.guidance import beats, cues, strays
from camcue.language.phrases import find_claims
from camcue.language.prompts import FILMMAKER, prompts
from camcue.language.prose import repeats, whole_sentences
from camcue.motion.vocabulary import OPPOSITE, legal_sets

NO_CLAIM = [
    "The man pans the gold.",
    "A crane stands over the docks, and a crane lifts up a box.",
    "A truck drives left, and two trucks left the yard.",
    "A truck moves to the right.",
    "She tilts her head up and rolls out the dough.",
    "A car zooms past the zoo.",
    "She walks toward the camera and turns left.",
    "A man facing the camera moves forward.",
    "The woman does not move and remains still.",
    "There is a frying pan, pots and pans, and a dolly for boxes.",
    "A ball in the frame rolls down the hill.",
    "He pulls out a chair and pushes in a drawer.",
    "The train tracks run under an arc of trees.",
    "The camera movement is slow.",
    "The camera is tilted.",
    "The camera is still focused on him, and the camera remains fixed on her face.",
    "The video shows a static display of rolling hills.",
    "The scene shifts to a kitchen.",
]
CLAIMS = {
    "The camera then slowly pans to the right, revealing a door.": {"pans to the right": "pan_right"},
    "The camera pans from right to left.": {"pans from right to left": "pan_left"},
    "The camera pans across the room.": {"pans": "pan_left pan_right"},
    "The camera pans up.": {"pans up": "crane_up tilt_up"},
    "It zooms in on her face.": {"zooms in": "zoom_in"},
    "The video zooms in and out.": {"zooms in": "zoom_in", "out": "zoom_out"},
    "The camera does not move.": {"not move": "static"},
    "There is no camera movement.": {"no camera movement": "static"},
    "The camera doesn't move or zoom.": {"doesn't move": "static", "zoom": "not zoom_in zoom_out"},
    "A static shot, without zooming in.": {"static": "static", "without zooming in": "not zoom_in"},
    "The camera angle remains mostly stationary.": {"remains mostly stationary": "static"},
    "The camera is not static.": {"is not static": "not static"},
    "The camera moves left.": {"moves left": "pan_left truck_left"},
    "The camera pulls back.": {"pulls back": "dolly_out zoom_out"},
    "The camera is moving forward.": {"moving forward": "dolly_in zoom_in"},
    "The camera rises as a truck turns right.": {"rises": "crane_up"},
    "The camera circles around her.": {"circles": "arc_ccw arc_cw"},
    "The shot tilts downward.": {"tilts downward": "tilt_down"},
    "A slow pan left ends it.": {"pan left": "pan_left"},
    "Then, a pan-right returns to him.": {"pan-right": "pan_right"},
    "As the camera dollies in while rolling counter-clockwise, he sits.": {
        "dollies in": "dolly_in",
        "rolling counter-clockwise": "roll_ccw",
    },
    "The camera pans left across a yard, then tilts up.": {"pans left": "pan_left", "tilts up": "tilt_up"},
}


@pytest.mark.parametrize("text", NO_CLAIM)
def test_ordinary_uses_of_camera_words_are_no_claim(text):
    assert find_claims(text) == []


@pytest.mark.parametrize(("text", "expected"), CLAIMS.items())
def test_claims(text, expected):
    found = {text[c.start : c.end]: "not " * c.denied + " ".join(sorted(c.moves)) for c in find_claims(text)}
    assert found == expected


def told(text):
    return [move for claim in find_claims(text) for move in claim.moves]


def test_every_legal_set_survives_the_header_the_sentence_and_the_cue(timeline_of):
    for labels in legal_sets():
        segments = timeline_of("+".join(labels)).segments
        header, sentence, _ = prompts(segments, guidance=True)["injected"].split("\n")
        assert told(header) == told(sentence) == told(*cues(segments)) == list(labels)
        if labels[0] in OPPOSITE:
            reverse = timeline_of("+".join(OPPOSITE[move] for move in labels))
            assert check(sentence, reverse).contradicted == len(labels)


@pytest.mark.parametrize("seed", range(40))
def test_cues_among_other_prose_tell_the_whole_timeline_in_order(seed, timeline_of):
    rng = random.Random(seed)
    pool = ["?", "static", *("+".join(labels) for labels in rng.sample(legal_sets(), 4))]
    timeline = timeline_of(" ".join(rng.choices(pool, k=rng.randint(1, 15))))
    text = " ".join([rng.choice(NO_CLAIM), *(f"{cue} showing a road." for cue in cues(timeline.segments))])
    result = check(text, timeline)
    assert not result.missed and all(phrase.agrees for phrase in result.phrases)
    assert told(text) == [move for beat in beats(timeline.segments) for move in beat]
    seconds = iter(timeline)
    assert all(any(set(beat) <= set(s.labels) for s in seconds) for beat in beats(timeline.segments))


def test_any_jumble_of_camera_words_gives_ordered_phrases_that_do_not_overlap():
    rng = random.Random(0)
    words = " ".join([*NO_CLAIM, *CLAIMS]).split()
    for _ in range(500):
        text = " ".join(rng.choices(words, k=30))
        edges = [edge for claim in find_claims(text) for edge in (claim.start, claim.end)]
        assert edges == sorted(edges) and all(0 <= edge <= len(text) for edge in edges)


def test_the_prompts(timeline_of):
    segments = timeline_of("static pan_left+tilt_up ? dolly_in").segments
    header = "Per-second camera motion: [static, pan-left and tilt-up, unknown, dolly-in]"
    sentence = "The camera holds still, then pans left and tilts up, then dollies in."
    assert prompts(segments, guidance=False)["injected"] == f"{header}\n{FILMMAKER}"
    assert prompts(segments, guidance=True)["injected"] == f"{header}\n{sentence}\n{FILMMAKER}"


@pytest.mark.parametrize(
    ("shake", "camera"), [(0, "camera"), (1e-3, "handheld camera"), (0.1, "shaky camera")]
)
def test_speed_and_steadiness_are_told_but_leave_the_header_alone(timeline_of, shake, camera):
    plain = timeline_of("dolly_in+pan_left dolly_in pan_right pan_left")
    rates = [{"dolly": 0.07, "pan": -0.2}, {"dolly": 0.02}, {"pan": 0.2}, {"pan": -0.9}]
    segments = [replace(s, rates=r, shake=shake) for s, r in zip(plain, rates, strict=True)]
    assert cues(segments) == (
        f"The {camera} pans left and slowly dollies in,",
        "It then pans right,",
        "Finally, it quickly pans left,",
    )
    sentence = f"The {camera} pans left and slowly dollies in, then pans right, then quickly pans left."
    assert sentence in prompts(segments, guidance=True)["injected"]
    for text in (sentence, " a road. ".join(cues(segments))):
        assert told(text) == ["pan_left", "dolly_in", "pan_right", "pan_left"]
    assert prompts(segments, guidance=False) == prompts(plain.segments, guidance=False)


def test_a_reversal_is_told_again_but_a_flicker_is_not(timeline_of):
    timeline = timeline_of("pan_left+dolly_in dolly_in pan_left+dolly_in pan_right pan_left")
    assert list(map(tuple, beats(timeline.segments))) == [
        ("pan_left", "dolly_in"),
        ("pan_right",),
        ("pan_left",),
    ]
    assert len(beats(timeline_of("pan_left pan_right " * 7).segments)) == 2


def test_unknown_seconds_are_no_claim_and_contradict_none(timeline_of):
    assert cues(timeline_of("? ?").segments) == ()
    result = check("The camera pans left and tilts up.", timeline_of("pan_left ?"))
    assert [phrase.agrees for phrase in result.phrases] == [True, None]


def test_figures(timeline_of):
    text = "The camera tilts, pans right and zooms in. There is no zoom out."
    result = check(text, timeline_of("tilt_up arc_cw zoom_in zoom_out"))
    verdicts = {text[phrase.start : phrase.end]: phrase.agrees for phrase in result.phrases}
    assert verdicts == {"tilts": True, "pans right": True, "zooms in": True, "no zoom out": False}
    assert (result.named, result.missed) == (("zoom_in",), ("tilt_up", "arc_cw", "zoom_out"))


def test_a_paragraph_answers_for_its_own_time_range(timeline_of):
    text = "[0.00-1.00 s] The camera pans left.\n\n[1.00-2.00 s] The camera pans left."
    result = check(text, timeline_of("pan_left | static"))
    assert [(text[p.start : p.end], p.agrees) for p in result.phrases] == [
        ("pans left", True),
        ("pans left", False),
    ]
    assert result.missed == ("static",)


@pytest.mark.parametrize(
    ("own", "expected"),
    [
        (" a man looking at the camera.", False),
        (" a truck that turns left.", False),
        (" a road that the camera", True),
        (" a road, then", True),
        (" a slow boat and a fast car.", False),
        (" a road, moving", True),
        (" a road. The shot is steady", True),
        (" a road. The movement is relatively quick", True),
        (" a road in a smooth, even shot", True),
        (" a road, with a hand-held", True),
        (" a road. It zooms", True),
        (" a road. The dollies", True),
        (" a road. The scene transitions", True),
    ],
)
def test_guidance_refuses_the_models_own_claims(own, expected):
    cue = "A town. The camera pans left, showing"
    assert strays(cue + own, len(cue)) == expected


def test_sentences_and_loops():
    assert whole_sentences('Dr. Lee is 1.5 m\ntall.\n\nHe says "go." And th') == [
        "Dr. Lee is 1.5 m tall.",
        'He says "go."',
    ]
    assert repeats("A cat sits on a mat. A cat sits on a")
    assert not repeats("A cat sits on a mat. A cat sits on the")
