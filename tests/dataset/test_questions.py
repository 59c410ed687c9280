import random
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from camcue.dataset.balance import rebalance, split_by_scene
from camcue.dataset.lmms_task import chosen_letter
from camcue.dataset.questions import LETTERS, ask, blind_accuracies
from camcue.dataset.sample import Sample
from camcue.motion.vocabulary import ARC_PARTS, PRIMITIVES, is_legal, legal_sets


def samples_of(label_sets):
    return [
        Sample(labels, None, 1.0, True, f"scene{k // 7}", f"{k}.mp4", 8, np.arange(8), np.arange(8) / 7)
        for k, labels in enumerate(label_sets)
    ]


@pytest.fixture(scope="module")
def skewed():
    """A few combinations are far commoner than the rest, as in real footage."""
    rng = random.Random(0)
    sets = rng.sample(legal_sets(), len(legal_sets()))
    return samples_of(rng.choices(sets, [1 / rank for rank in range(1, len(sets) + 1)], k=3000))


def test_rebalancing_caps_each_combination_by_seed_alone(skewed):
    kept, before = rebalance(skewed, 20, seed=0)
    counts = Counter(sample.labels for sample in skewed)
    assert before == {"+".join(labels): count for labels, count in counts.items()}
    assert Counter(sample.labels for sample in kept) == {labels: min(n, 20) for labels, n in counts.items()}
    assert rebalance(skewed[::-1], 20, seed=0)[0] == kept != rebalance(skewed, 20, seed=1)[0]


def test_copies_only_fill_the_places_that_originals_leave():
    originals = samples_of([("static",)] * 3)
    copies = [replace(sample, augmentation=name) for sample in originals for name in ("mirror", "reverse")]
    kept, _ = rebalance(copies + originals, 4, seed=0)
    assert len(kept) == 4 and set(originals) < set(kept)


def test_the_split_is_80_10_10_by_scene(skewed):
    split = split_by_scene(skewed, seed=0)
    shares = {name: n / len(split) for name, n in Counter(sample.split for sample in split).items()}
    assert shares == pytest.approx({"train": 0.8, "validation": 0.1, "test": 0.1}, abs=0.005)
    assert len({(sample.scene, sample.split) for sample in split}) == len({s.scene for s in skewed})


def moves(labels):
    return {part for name in labels for part in ARC_PARTS.get(name, [name])}


@pytest.mark.parametrize("count", [1, 12, 600])
def test_each_question_has_one_true_option_among_fair_ones(skewed, count):
    truths = {sample.id: list(sample.labels) for sample in skewed[:count]}
    questions = ask(skewed[:count], PRIMITIVES, seed=0)
    assert {question.segment_id for question in questions} == truths.keys()
    assert len({question.id for question in questions}) == len(questions)
    for question in questions:
        others = list(question.option_labels)
        truth = others.pop(LETTERS.index(question.answer))
        assert truth == truths[question.segment_id] and len(set(question.options)) == 4
        assert all(is_legal(x) and len(x) == len(truth) and not moves(x) <= moves(truth) for x in others)
        assert f"\n(C) {question.options[2]}\n" in question.prompt
    letters = [sum(question.answer == letter for question in questions) for letter in LETTERS]
    assert max(letters) - min(letters) <= 1
    assert questions == ask(skewed[:count], PRIMITIVES, seed=0)


def test_an_arc_never_meets_its_own_truck_or_pan():
    sets = [("arc_cw",), ("truck_left",), ("pan_right",), ("arc_cw", "tilt_up"), ("pan_right", "truck_left")]
    for question in ask(samples_of(sets * 10), PRIMITIVES, seed=0):
        offered = set(map(tuple, question.option_labels))
        assert not any({sets[arc], sets[part]} <= offered for arc, part in [(0, 1), (0, 2), (3, 4)])


def test_options_alone_give_chance_even_in_skewed_data(skewed):
    train, test = ask(skewed[:1000], PRIMITIVES, seed=0), ask(skewed[1000:1300], PRIMITIVES, seed=0)
    assert all(abs(score - 0.25) <= 0.03 for score in blind_accuracies(train, test).values())


def test_the_guesser_does_see_through_distractors_drawn_at_random(skewed):
    rng = random.Random(0)
    (model,) = ask(skewed[:1], PRIMITIVES, seed=0)
    naive = [
        replace(model, options=[*map(str, rng.sample(legal_sets(), 3)), str(sample.labels)], answer="D")
        for sample in skewed
    ]
    assert blind_accuracies(naive[:2000], naive[2000:])["the option most often true"] > 0.5


@pytest.mark.parametrize(
    ("reply", "letter"),
    [
        ("B", "B"),
        ("(A) pan-left", "A"),
        ("The answer is C.", "C"),
        ("A slow pan: D", "D"),
        ("(A) or (B)", None),
    ],
)
def test_replies_are_parsed(reply, letter):
    assert chosen_letter(reply) == letter
