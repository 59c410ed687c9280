"""Four-option questions about a dataset's segments, in which the options alone give nothing away.

Questions come in fours that share their options, in the same order, and in which each option is the answer
once. Whatever a guesser makes of the options, it gets one of the four right.
"""

import random
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence

from camcue.dataset.sample import SPLITS, Sample, digest
from camcue.dataset.schema import Question
from camcue.dataset.store import Dataset, write_questions
from camcue.language.wording import header_entry
from camcue.motion.vocabulary import axis_moves, legal_sets

LETTERS = "ABCD"

_ASK = "In cinematography terms, how does the camera move in this video?"
_INSTRUCTION = "Answer with the letter of the right option."

Labels = tuple[str, ...]


def add_questions(dataset: Dataset, seed: int) -> None:
    """Write questions for each split into the dataset's folder, in place of any that are there."""
    primitives = dataset.manifest.primitives
    write_questions(dataset.folder, {s: ask(dataset.samples(s), primitives, seed) for s in SPLITS})


def ask(samples: Sequence[Sample], primitives: tuple[str, ...], seed: int) -> list[Question]:
    """At least one question for each of one split's samples; some are asked again to complete a four."""
    rng = random.Random(seed)
    having = defaultdict(list)
    for sample in rng.sample(samples, len(samples)):
        having[sample.labels].append(sample)
    asked, letter_uses, questions = Counter[Labels](), Counter[str](), []

    def unasked(labels: Labels) -> int:
        return len(having[labels]) - asked[labels]

    def urgency(labels: Labels) -> tuple[bool, bool, float]:
        """Sets with samples still to ask come first, as often as they have them; sets with none, last."""
        if labels not in having:
            return False, False, rng.random()
        return True, unasked(labels) > 0, rng.random() ** (1 / max(1, unasked(labels)))

    while having and unasked(first := max(having, key=unasked)) > 0:
        options = [first]
        alike = [labels for labels in legal_sets(primitives) if len(labels) == len(first)]
        for labels in sorted(alike, key=urgency, reverse=True):
            if len(options) < len(LETTERS) and all(_distinct(labels, other) for other in options):
                options.append(labels)
        # In a small split some options have no sample to be true of: the others take the rarest letters.
        rng.shuffle(options)
        options.sort(key=lambda labels: labels not in having)
        letters = sorted(rng.sample(LETTERS, len(LETTERS)), key=letter_uses.__getitem__)
        lettered = dict(sorted(zip(letters, options, strict=True)))
        for letter, labels in lettered.items():
            if labels in having:
                turn, index = divmod(asked[labels], len(having[labels]))
                questions.append(_question(having[labels][index], turn, lettered, letter))
                asked[labels] += 1
                letter_uses[letter] += 1
    return sorted(questions, key=lambda question: digest(seed, question.id))


def blind_accuracies(train: Sequence[Question], test: Sequence[Question]) -> dict[str, float]:
    """The scores on `test` of guessers that know the answers of `train` and never see a video."""
    offered = Counter(option for question in train for option in question.options)
    true = Counter(question.options[LETTERS.index(question.answer)] for question in train)
    letters = Counter(question.answer for question in train)

    def shared_labels(question: Question, k: int) -> int:
        return sum(len({*question.option_labels[k]} & {*other}) for other in question.option_labels)

    guessers: dict[str, Callable[[Question, int], float]] = {
        "the option most often true": lambda q, k: (true[q.options[k]] + 1) / (offered[q.options[k]] + 4),
        "the option most like the others": shared_labels,
        "the longest option": lambda q, k: len(q.options[k]),
        "the commonest letter": lambda q, k: letters[LETTERS[k]],
    }
    return {name: _accuracy(test, liking) for name, liking in guessers.items()}


def _accuracy(questions: Sequence[Question], liking: Callable[[Question, int], float]) -> float:
    likings = ([liking(question, k) for k in range(len(LETTERS))] for question in questions)
    guesses: Iterable[str] = (LETTERS[scores.index(max(scores))] for scores in likings)
    return sum(guess == q.answer for guess, q in zip(guesses, questions, strict=True)) / len(questions)


def _distinct(a: Labels, b: Labels) -> bool:
    """Whether neither is the other, a part of it, or another name for it."""
    moves_a, moves_b = axis_moves(a), axis_moves(b)
    return not (moves_a <= moves_b or moves_b <= moves_a)


def _question(sample: Sample, turn: int, lettered: dict[str, Labels], answer: str) -> Question:
    options = [header_entry(labels) for labels in lettered.values()]
    lines = [f"({letter}) {option}" for letter, option in zip(LETTERS, options, strict=True)]
    prompt = "\n".join([_ASK, *lines, _INSTRUCTION])
    option_labels = [list(labels) for labels in lettered.values()]
    return Question(f"{sample.id}-{turn}", sample.id, sample.scene, prompt, options, option_labels, answer)
