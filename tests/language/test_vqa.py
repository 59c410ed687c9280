"""`camcue evaluate vqa`, on tiny random models of the real Qwen classes and the shipped classifier."""

import json
from dataclasses import replace

import pytest
import torch

from camcue.dataset.quiz import Quiz
from camcue.dataset.store import Dataset
from camcue.evaluation import vqa, vqa_report
from camcue.evaluation.answers import AnswerLog, remembering_videollm
from camcue.language.local import LocalModel, chat_inputs
from camcue.language.models import load_pretrained
from camcue.motion.timeline import Segment
from camcue.training.vision_cache import cache_vision


@pytest.fixture(scope="module")
def quiz(quiz_folder):
    return Quiz(Dataset(quiz_folder), "test", frames=2)


@pytest.fixture
def benchmark(command, quiz_folder, qwen_folders):
    model = "--model", qwen_folders["qwen2.5"], "--frames", 2, "--max-tokens", 2
    return lambda *options: command("evaluate", "vqa", quiz_folder, *model, *options)


@pytest.fixture
def asked(monkeypatch):
    """The prompts that reach a local model, a list for each encoding of a video."""
    calls, reply = [], LocalModel.reply

    def spy(self, part, prompts, max_tokens):
        calls.append(prompts)
        return reply(self, part, prompts, max_tokens)

    monkeypatch.setattr(LocalModel, "reply", spy)
    return calls


@pytest.mark.parametrize("family", ["qwen2.5", "qwen3"])
def test_replies_are_those_of_plain_calls_with_a_video_cached_or_absent(qwen_folders, quiz, tmp_path, family):
    network, processor = load_pretrained(str(qwen_folders[family]))
    network.float()
    part, prompts = quiz.part(quiz.questions[0]), ["Which way?", "Motion: [static]\nWhich way?"]

    def plain(part, prompt):
        inputs = chat_inputs(processor, part, prompt)
        tokens = network.generate(**inputs, max_new_tokens=6, do_sample=False)[0, inputs.input_ids.shape[1] :]
        return processor.decode(tokens, skip_special_tokens=True).strip()

    seen, blind = ([plain(given, prompt) for prompt in prompts] for given in (part, None))
    cache_vision(network, tmp_path)
    model, passes = LocalModel("tiny", network, processor), []
    network.base_model.visual.register_forward_hook(lambda *_: passes.append(1))
    assert model.reply(part, prompts, 6) == model.reply(part, prompts, 6) == seen != blind
    assert model.reply(None, prompts, 6) == blind
    assert len(passes) == 1

    (file,) = tmp_path.glob("*/*.pt")
    file.write_bytes(b"damaged")
    assert model.reply(part, prompts, 6) == seen


def test_another_tower_has_another_cache_and_another_language_model_does_not(qwen_folders, tmp_path):
    network, _ = load_pretrained(str(qwen_folders["qwen3"]))
    for changed, caches in [
        (network.get_decoder(), 1),
        (network.get_decoder(), 1),
        (network.model.visual, 2),
    ]:
        torch.nn.init.normal_(next(changed.parameters()))
        cache_vision(network, tmp_path)
        assert len(list(tmp_path.iterdir())) == caches


def test_every_condition_is_asked_scored_and_drawn(benchmark, quiz, asked, tmp_path):
    status, table = benchmark("-o", "out")
    assert (
        status == 0 and "4 test questions of 4 scenes, 2 frames each" in table and "chance is 0.25" in table
    )
    assert "| tracks classifier | no VideoLLM | 1.000 (1.000 to 1.000) |  | 0 | 1 / 1 / 1 / 1 |" in table
    assert (tmp_path / "out/test.png").read_bytes().startswith(b"\x89PNG")

    rows = [json.loads(line) for line in (tmp_path / "out/test-replies.jsonl").read_text().splitlines()]
    prompts = {(row["question"], row["condition"]): row["prompt"] for row in rows}
    for question in quiz.questions:
        true = f"Per-second camera motion: [{question.options['ABCD'.index(question.answer)]}]"
        assert prompts[question.id, "blind"] == prompts[question.id, "video"] == question.prompt
        assert prompts[question.id, "predicted"] == prompts[question.id, "true"]
        assert true in prompts[question.id, "true"].splitlines()
    true, shuffled = ([prompts[q.id, name] for q in quiz.questions] for name in ("true", "shuffled"))
    assert true != shuffled and sorted(true) == sorted(shuffled)
    assert len(asked) == 4 + 1  # each video once, and the one text without any


def test_a_rerun_asks_only_what_it_has_not_been_told(benchmark, quiz, asked, monkeypatch, tmp_path):
    unbroken = benchmark("--cache", "other")
    everything = asked.copy()
    assert benchmark("--limit", 2)[0] == 0
    log = tmp_path / "runs/cache/answers.jsonl"
    log.write_bytes(log.read_bytes() + b'\n{"asked": {"mod')  # as a kill leaves it
    assert benchmark() == unbroken and asked == everything * 2

    def another_classifier(*args):
        labels, answers = vqa.classify(*args)
        return labels | {quiz.questions[1].segment_id: ("zoom_in",)}, answers

    monkeypatch.setattr(vqa_report, "classify", another_classifier)
    asked.clear()
    assert benchmark()[0] == 0
    assert asked == [[vqa.with_header(quiz.questions[1], ("zoom_in",))]]


def test_answers_are_not_shared_between_models_videos_or_lengths(qwen_folders, quiz, asked, tmp_path):
    first, second = (quiz.part(question) for question in quiz.questions[:2])
    for folder in qwen_folders.values():
        model = remembering_videollm(str(folder), None, tmp_path)
        for part, max_tokens in [(first, 1), (second, 1), (None, 1), (first, 2), (first, 1)]:
            model.reply(part, ["?"], max_tokens)
    assert len(asked) == 8
    assert AnswerLog(tmp_path).recall([{"new": 1}, {"new": 1}], lambda missing: [len(missing)]) == [1, 1]


def test_the_table_counts_unparsed_replies_as_wrong_and_pairs_the_gain(benchmark, quiz, monkeypatch):
    def copies_the_header(self, part, prompts, max_tokens):
        told = [next((o for o in quiz.questions[0].options if f"[{o}]" in p), None) for p in prompts]
        return [words or ("B." if part else "C or B") for words in told]

    monkeypatch.setattr(LocalModel, "reply", copies_the_header)
    _, table = benchmark("--conditions", "true", "video", "blind")
    blind, video, true = (
        [cell.strip() for cell in line.split("|")[3:-1]] for line in table.splitlines()[-3:]
    )
    assert (blind[0][:5], blind[1][:6], *blind[2:]) == ("0.000", "-0.250", "4", "0 / 0 / 0 / 0")
    assert (video[0][:5], *video[1:]) == ("0.250", "", "0", "0 / 4 / 0 / 0")
    assert (true[0][:5], true[1][:5], *true[2:]) == ("1.000", "0.750", "0", "1 / 1 / 1 / 1")


def test_the_classifier_picks_the_likeliest_option_and_never_guesses(quiz):
    options = [["pan_left", "tilt_up"], ["pan_left", "dolly_in"], ["zoom_in", "tilt_up"], ["static"]]
    question = replace(quiz.questions[0], option_labels=options)
    scores = {"pan_left": 1.0, "tilt_up": 0.1, "dolly_in": 0.3, "static": 0.0}  # a checkpoint without zoom
    assert vqa.likeliest_option(question, Segment(0, 0, 1, ("pan_left",), scores)) == "B"
    assert vqa.likeliest_option(question, Segment(0, 0, 1, (), dict.fromkeys(scores, 0.0))) is None


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        (["--frames", 9], "2 to 8 frames"),
        (["--split", "validation"], "has no validation questions"),
        (["--split", "dev"], "no split called dev"),
        (["-o", "."], "choose an empty folder"),
        (["--model", "./nowhere"], "Cannot load ./nowhere"),
    ],
)
def test_bad_input_gets_one_sentence_before_any_question(benchmark, asked, tmp_path, options, reason):
    (tmp_path / "notes.txt").touch()
    status, message = benchmark(*options)
    assert status == 1 and reason in message and not asked
