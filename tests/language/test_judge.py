"""`camcue evaluate judge`. No small model is a credible judge, so scripted ones answer on loopback."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import torch
from transformers import AutoTokenizer, Qwen2Config, Qwen2ForCausalLM

from camcue.dataset.store import Dataset
from camcue.evaluation.answers import AnswerLog, Remembering
from camcue.evaluation.judge import CRITERIA, Case, Verdict, read_grades, try_judge
from camcue.language.local import LocalModel
from camcue.language.models import load_chat
from camcue.language.phrases import find_claims


def grades(*values):
    return json.dumps(dict(zip(CRITERIA, values, strict=True)))


def careful(truth, text):
    true, told = ({claim.moves for claim in find_claims(words)} for words in (truth, text))
    return f"```json\n{grades(5 if true == told else 1, 3, 3, 3, 3)}\n```"


JUDGES = {
    "careful": careful,
    "kind": lambda truth, text: grades(5, 5, 5, 5, 5),
    "partial": lambda truth, text: grades(
        5 if re.search(r" (left|up|in|clockwise),", text) else 1, 3, 3, 3, 3
    ),
    "wordy": lambda truth, text: "It is a fine description.",
    "picky": lambda truth, text: careful(truth, text) if "camera" in text else "No grade.",
}


class Server(ThreadingHTTPServer):
    request_queue_size = 16  # a batch arrives at once


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        (content,) = request["messages"][0]["content"]
        truth, text = re.search(
            r"The truth:\n(.*)\n\nThe description:\n(.*)\n\n", content["text"], re.S
        ).groups()
        self.server.asked += 1
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        reply = JUDGES[request["model"]](truth, json.loads(text))
        self.wfile.write(json.dumps({"choices": [{"message": {"content": reply}}]}).encode())

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def server():
    with Server(("127.0.0.1", 0), Handler) as server:
        server.url, server.asked = f"http://127.0.0.1:{server.server_port}", 0
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def evaluate(command, qwen_folders, server, monkeypatch):
    monkeypatch.setattr("camcue.language.describe._PART_WORDS", (2, 2))
    models = "--model", qwen_folders["qwen3"], "--judge-server", server.url
    return lambda source, judge, *more: command("evaluate", "judge", source, *models, "--judge", judge, *more)


@pytest.mark.parametrize(
    ("values", "final"), [((1, 2, 1, 3, 4), 1.75), ((3, 3, 4, 5, 5), 3.65), ((4, 4, 3, 4, 5), 3.85)]
)
def test_the_weights_give_the_papers_table(values, final):
    assert Verdict(Case([], ""), "", read_grades(grades(*values))).final == final


def test_only_five_whole_grades_are_a_valid_reply():
    assert [*read_grades(f"Here: {grades('4', 3.0, 1, 2, 5).upper()} Done.").values()] == [4, 3, 1, 2, 5]
    invalid = [grades(value, 3, 3, 3, 3) for value in (0, 6, 45, 3.5, True, None, "good", [3])]
    valid = grades(3, 3, 3, 3, 3)
    invalid += ["", "{}", valid[:-1], valid.replace("language", "style"), valid + grades(1, 1, 1, 1, 1)]
    assert [read_grades(reply) for reply in invalid] == [None] * len(invalid)


@pytest.mark.parametrize(("name", "won"), [("careful", 16), ("kind", 0), ("partial", 4), ("wordy", 0)])
def test_only_a_judge_that_reads_the_directions_passes(server, tmp_path, name, won):
    trial = try_judge(Remembering(load_chat(name, server.url), {}, AnswerLog(tmp_path)))
    assert len(trial.pairs) == 16 and sum(margin > 0 for margin in trial.margins) == won
    assert trial.passed == (name == "careful")


def test_four_texts_are_scored_by_a_credible_judge_alone(
    evaluate, quiz_folder, server, tmp_path, monkeypatch
):
    status, tables = evaluate(quiz_folder, "careful", "--limit", 2, "-o", "out")
    assert status == 0 and "| careful | 16 | 0 | 0 | 0 | passed |" in tables
    assert "| guided | 5.000 | 3.000 | 3.000 | 3.000 | 3.000 | 3.600 (3.600 to 3.600) | 0 |" in tables
    assert "| injected | 1.000 |" in tables  # unguided, a random model names no move
    assert "to their true labels" in tables and "| guided | 100% (2/2) | 0% (0/2) |" in tables
    assert len((tmp_path / "out/verdicts.jsonl").read_text().splitlines()) == 32 + 4 * 2

    monkeypatch.delattr(LocalModel, "write")  # from here on the texts are remembered
    asked = server.asked
    assert (
        evaluate(quiz_folder, "careful", "--limit", 2, "-o", "out") == (0, tables) and server.asked == asked
    )
    _, tables = evaluate(quiz_folder, "picky", "--limit", 2)
    assert "| baseline |  |  |  |  |  |  | 2 |" in tables
    _, tables = evaluate(quiz_folder, "kind", "--limit", 2)
    assert "| kind | 0 | 16 | 0 | 0 | failed, so it gives no scores |" in tables
    assert "Mean grades" not in tables and "| guided | 100% (2/2) |" in tables


def test_plain_videos_are_judged_against_their_own_timelines(evaluate, quiz_folder, tmp_path):
    (tmp_path / "clips").mkdir()
    assert evaluate("clips", "careful") == (1, "camcue: There are no videos in clips.")
    dataset = Dataset(quiz_folder)
    (tmp_path / "clips/pan.mp4").write_bytes(dataset.video(dataset.samples()[0].id))
    _, tables = evaluate("clips", "careful", "-o", "out")
    assert "to their predicted timelines" in tables
    assert "pans left" in json.loads((tmp_path / "out/texts.jsonl").read_text())["guided"]


def test_a_model_of_text_alone_replies_in_a_batch_as_it_does_singly(qwen_folders, tmp_path):
    tokenizer = AutoTokenizer.from_pretrained(qwen_folders["qwen3"])
    tokenizer.chat_template = "{{ messages[0].content }}<|im_end|>"
    tokenizer.save_pretrained(tmp_path)
    torch.manual_seed(0)
    sizes = {"num_hidden_layers": 1, "num_attention_heads": 2, "num_key_value_heads": 2}
    config = Qwen2Config(vocab_size=264, hidden_size=32, intermediate_size=32, initializer_range=0.3, **sizes)
    Qwen2ForCausalLM(config).save_pretrained(tmp_path)
    model, prompts = load_chat(str(tmp_path)), ["Grade this.", "Grade this far longer text, please."]
    model._network.float()
    first, second = model.reply(None, prompts, 8)
    assert first != second and [[first], [second]] == [model.reply(None, [prompt], 8) for prompt in prompts]
