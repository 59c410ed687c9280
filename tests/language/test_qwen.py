"""Local decoding, on tiny random models of the real Qwen classes."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from safetensors.torch import load_file, save_file

from camcue.errors import ModelError
from camcue.language.branches import Branches
from camcue.language.describe import stream_descriptions
from camcue.language.faithfulness import check
from camcue.language.local import LocalModel, chat_inputs
from camcue.language.models import load_model, load_pretrained
from camcue.language.prose import ends_sentence
from camcue.language.speedups import speed_up

PROMPTS = ["Describe this.", "Describe it as a filmmaker would.", "Motion: [pan-left]\nDescribe it."]
LENGTHS = [12, 5, 20]


@pytest.fixture(scope="module", params=["qwen2.5", "qwen3"])
def folder(request, qwen_folders):
    return str(qwen_folders[request.param])


@pytest.fixture(scope="module")
def model(folder):
    network, processor = load_pretrained(folder)
    return LocalModel(folder, network.float(), processor)


def plain_tokens(folder, part):
    network, processor = load_pretrained(folder)
    rows = []
    for prompt, length in zip(PROMPTS, LENGTHS, strict=True):
        inputs = chat_inputs(processor, part, prompt)
        tokens = network.float().generate(**inputs, max_new_tokens=length, do_sample=False, eos_token_id=None)
        rows.append(tokens[0, -length:].tolist())
    return rows


def greedy_steps(model, part):
    branches, tokens = model.start(part, PROMPTS)
    rows = [[] for _ in PROMPTS]
    while tokens:
        yield rows
        for row, logits in branches.extend(tokens).items():
            rows[row].append(int(logits.argmax()))
        tokens = {row: ids[-1:] for row, ids in enumerate(rows) if len(ids) < LENGTHS[row]}


def test_two_interleaved_requests_give_the_tokens_of_plain_calls(folder, model, noise_part, monkeypatch):
    monkeypatch.setattr("camcue.language.branches._SPARE_TOKENS", 7)  # so that the cache has to grow
    parts = [noise_part([0.5, 1.5]), noise_part([1, 3, 5, 7], end_s=8, side_px=128)]
    *_, together = zip(*(greedy_steps(model, part) for part in parts), strict=True)
    assert model.network.get_decoder().config._attn_implementation == "camcue_sdpa"
    assert list(together) == [plain_tokens(folder, part) for part in parts]
    assert together[0] != together[1]


def test_on_real_weights_the_speedups_keep_the_logits_in_the_machines_own_type(smol_name):
    network, processor = load_pretrained(smol_name)
    tokens = processor.tokenizer("The capital of France is", return_tensors="pt")
    with torch.inference_mode():
        stock = network(**tokens).logits[0, -1].float()
    speed_up(network)
    branches = Branches(network, {"input_ids": tokens["input_ids"][:, :2]})
    logits = branches.extend({0: [7, 8, 9], 1: tokens["input_ids"][0, 2:].tolist()})[1]
    assert network.get_decoder().config._attn_implementation == "camcue_sdpa"
    assert logits.argmax() == stock.argmax() and (logits - stock).abs().mean() < 0.1


def test_two_threads_write_what_each_writes_alone(model, noise_part, timeline_of, monkeypatch):
    monkeypatch.setattr("camcue.language.describe._PART_WORDS", (5, 5))

    def describe(side_px):
        parts = [noise_part([0.5, 1.5], side_px=side_px)]
        return list(stream_descriptions(model, parts, timeline_of("pan_left pan_left")))[-1]

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(describe, [64, 128])) == [describe(64), describe(128)]


def test_frame_times_reach_the_model(model, noise_part):
    slow = noise_part([11, 13, 15, 17], start_s=10, end_s=18)
    inputs = chat_inputs(model.processor, slow, "Describe.")
    if "second_per_grid_ts" in inputs:
        assert inputs["second_per_grid_ts"].tolist() == [4]
    else:
        text = model.processor.decode(inputs["input_ids"][0])
        assert "<2.0 seconds>" in text and "<6.0 seconds>" in text

    def first_logits(part):
        branches, tokens = model.start(part, PROMPTS)
        return branches.extend(tokens)[0]

    assert torch.equal(first_logits(slow), first_logits(noise_part([1, 3, 5, 7], end_s=8)))
    assert not torch.allclose(first_logits(slow), first_logits(noise_part([0.25, 0.75, 1.25, 1.75])))


def test_even_a_babbling_model_is_guided_and_stops(folder, noise_part, timeline_of, monkeypatch):
    monkeypatch.setattr("camcue.language.describe._PART_WORDS", (5, 5))
    timeline = timeline_of("zoom_in arc_cw")
    *_, final = stream_descriptions(load_model(folder), [noise_part([0.5, 1.5])], timeline)
    assert check(final.texts["injected"], timeline).named == ("zoom_in", "arc_cw")
    assert all(map(ends_sentence, final.texts.values()))


def test_closing_stops_the_work(model, noise_part, timeline_of):
    passes = []
    with model.network.register_forward_hook(lambda *_: passes.append(1)):
        stream = stream_descriptions(model, [noise_part([0.5, 1.5])], timeline_of("static static"))
        next(stream), next(stream)
        stream.close()
    assert len(passes) == 2  # the video, then the prompts


def test_frames_beyond_the_context_are_refused(qwen_folders, noise_part):
    network, processor = load_pretrained(str(qwen_folders["qwen3"]))
    network.config.text_config.max_position_embeddings = 50
    with pytest.raises(ModelError, match="2 frames and a prompt are too long for tiny"):
        LocalModel("tiny", network, processor).start(noise_part([0.5, 1.5]), PROMPTS)


def pickle_weights(file):
    torch.save(load_file(file), file.with_name("pytorch_model.bin"))
    file.unlink()


@pytest.mark.parametrize(
    ("damage", "reason"),
    [
        (lambda file: shutil.rmtree(file.parent), "no such model"),
        (pickle_weights, "safetensors"),
        (lambda file: file.write_bytes(file.read_bytes()[:999]), "damaged"),
        (lambda file: save_file(dict(list(load_file(file).items())[1:]), file), "lacks some"),
        (lambda file: file.with_name("config.json").write_text('{"model_type": "gpt2"}'), "as a VideoLLM"),
    ],
)
def test_an_unfit_model_gets_one_sentence(qwen_folders, tmp_path, damage, reason):
    folder = shutil.copytree(qwen_folders["qwen2.5"], tmp_path / "model")
    damage(folder / "model.safetensors")
    with pytest.raises(ModelError, match=rf"^Cannot load {folder}: [^\n.]*{reason}[^\n.]*\.$"):
        load_model(str(folder))
