"""Answering CameraMotionVQA: by a VideoLLM, with and without the motion header, or by the classifier."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from scipy.special import logit
from tqdm import tqdm

from camcue.dataset.lmms_task import chosen_letter
from camcue.dataset.questions import LETTERS, Labels
from camcue.dataset.quiz import Quiz
from camcue.dataset.schema import Question
from camcue.evaluation.answers import Remembering
from camcue.labelling import Labeller
from camcue.language.prompts import header
from camcue.motion.timeline import Segment
from camcue.training.tokens import windows

_SUREST = 1e-7  # scores this close to 0 or 1 have lost their odds to rounding


@dataclass(frozen=True)
class Answer:
    question: Question
    model: str
    condition: str
    prompt: str
    reply: str
    letter: str | None  # None if the reply cannot be read

    @property
    def is_right(self) -> bool:
        return self.letter == self.question.answer


def classify(labeller: Labeller, quiz: Quiz) -> tuple[dict[str, Labels], list[Answer]]:
    """The labels that `camcue label` gives each segment, and its own answers: the likeliest options."""
    segments: dict[str, Segment] = {}
    names = dict.fromkeys(question.segment_id for question in quiz.questions)
    for name in tqdm(names, "labels", leave=False, mininterval=5):
        seen = windows(quiz.dataset, [quiz.samples[name]], labeller.backbone.sampling)
        (segments[name],) = labeller.label_windows(name, seen)
    letters = [likeliest_option(question, segments[question.segment_id]) for question in quiz.questions]
    return {name: segment.labels for name, segment in segments.items()}, [
        Answer(question, f"{labeller.name} classifier", "alone", "", letter or "", letter)
        for question, letter in zip(quiz.questions, letters, strict=True)
    ]


def likeliest_option(question: Question, segment: Segment) -> str | None:
    """None where the motion is unknown. An option with a primitive that has no score is never chosen."""
    log_odds = {name: logit(min(max(p, _SUREST), 1 - _SUREST)) for name, p in segment.scores.items()}
    likelihoods = {
        letter: sum(log_odds[name] for name in labels)
        for letter, labels in zip(LETTERS, question.option_labels, strict=True)
        if segment.labels and log_odds.keys() >= set(labels)
    }
    return max(likelihoods, key=likelihoods.__getitem__, default=None)


def known_labels(quiz: Quiz, seed: int) -> dict[str, dict[str, Labels]]:
    """Each segment's true labels, and the same labels dealt out at random."""
    true = {name: sample.labels for name, sample in quiz.samples.items()}
    dealt = random.Random(seed).sample(list(true.values()), len(true))
    return {"true": true, "shuffled": dict(zip(true, dealt, strict=True))}


def ask_all(
    model: Remembering,
    quiz: Quiz,
    conditions: Sequence[str],
    labels: Mapping[str, Mapping[str, Labels]],
    max_tokens: int,
) -> list[Answer]:
    """`labels` has the segments' labels for each condition with a header. A video is encoded once for all."""
    answers = []
    for question in tqdm(quiz.questions, model.model.name, leave=False, mininterval=5):
        asked = {
            name: with_header(question, labels[name][question.segment_id])
            if name in labels
            else question.prompt
            for name in conditions
        }
        seen = [name for name in conditions if name != "blind"]
        said = model.reply(quiz.part(question), [asked[name] for name in seen], max_tokens)
        replies = dict(zip(seen, said, strict=True))
        if "blind" in conditions:
            (replies["blind"],) = model.reply(None, [question.prompt], max_tokens)
        answers += [
            Answer(
                question, model.model.name, name, asked[name], replies[name], read(replies[name], question)
            )
            for name in conditions
        ]
    return answers


def with_header(question: Question, labels: Labels) -> str:
    return f"{header([labels])}\n{question.prompt}"


def read(reply: str, question: Question) -> str | None:
    """The one letter that a reply names or, failing that, the option whose very words it is."""
    by_words = dict(zip(question.options, LETTERS, strict=True))
    return chosen_letter(reply) or by_words.get(reply.strip(" .*").lower())
