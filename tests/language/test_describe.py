import pickle
import re
from itertools import pairwise

import numpy as np
import pytest

from camcue.data.examples import write_clip
from camcue.errors import VideoError
from camcue.language.describe import sample_frames, stream_descriptions
from camcue.language.faithfulness import check
from camcue.language.local import chat_inputs
from camcue.language.models import load_model
from camcue.language.parts import split_shots
from camcue.language.prose import ends_sentence, repeats


@pytest.fixture(scope="module")
def model(smol_name):
    return load_model(smol_name)


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    """A forest, then a cut to a living room."""
    path = tmp_path_factory.mktemp("clips") / "clip.mp4"
    write_clip(path, [(21, [(("pan_left",), 1)]), (17, [(("dolly_in",), 1)])], (320, 180), fps=8)
    return path


def test_long_shots_are_split_evenly_at_whole_seconds():
    assert split_shots([(0, 0.2), (0.2, 15.5), (15.5, 46.75)]) == [
        (0, 0.2),
        (0.2, 15.5),
        (15.5, 25.5),
        (25.5, 36.5),
        (36.5, 46.75),
    ]


def test_frames_come_from_their_own_shot_and_need_no_timeline(clip, model, timeline_of):
    parts = pickle.loads(pickle.dumps(sample_frames(clip, [(0, 1), (1, 2)], model)))
    assert [part.times_s.tolist() for part in parts] == [[0.25, 0.75], [1.25, 1.75]]
    again = sample_frames(clip, timeline_of("pan_left | dolly_in"), model)
    assert np.array_equal(parts[1].frames, again[1].frames)


def test_too_long_a_clip_is_refused_before_it_is_opened(model):
    with pytest.raises(VideoError, match=r"film\.mp4 is too long to describe: it has 40 .* limit is 24"):
        sample_frames("film.mp4", [(0, 600)], model)


def test_frame_times_reach_smolvlm(model, noise_part):
    inputs = chat_inputs(model.processor, noise_part([21.2, 24, 29.5], start_s=20, end_s=30), "Describe.")
    text = model.processor.decode(inputs["input_ids"][0])
    assert all(f"Frame from 00:0{second}" in text for second in (1, 4, 9)) and "0:00:10" in text


def test_a_real_model_describes_two_shots(clip, model, timeline_of, monkeypatch):
    monkeypatch.setattr("camcue.language.describe._CLIP_WORDS", 60)
    timeline = timeline_of("pan_left+tilt_up | dolly_in")
    snapshots = list(stream_descriptions(model, sample_frames(clip, timeline, model), timeline))
    final = pickle.loads(pickle.dumps(snapshots[-1]))

    for column, text in final.texts.items():
        assert all(b.texts[column].startswith(a.texts[column]) for a, b in pairwise(snapshots))
        forest, room = text.split("\n\n")
        assert forest.startswith("[0.00-1.00 s] ") and room.startswith("[1.00-2.00 s] ")
        assert re.search("tree|forest|cabin", forest) and "room" in room
        assert ends_sentence(forest) and ends_sentence(room)
        assert not any(repeats(forest[:end]) for end in range(len(forest)) if forest[end] == " ")

    result = check(final.texts["injected"], timeline)
    assert result.named == ("pan_left", "tilt_up", "dolly_in") and len(result.phrases) == 3
    assert final.guidance == "decoding"
    assert final.forced_words == 13 <= len(final.texts["injected"].split()) / 3
    assert "[1.00-2.00 s] Per-second camera motion: [dolly-in]" in final.prompts["injected"]


def test_without_guidance_nothing_is_forced(qwen_folders, noise_part, timeline_of, monkeypatch):
    monkeypatch.setattr("camcue.language.describe._PART_WORDS", (5, 5))
    model = load_model(str(qwen_folders["qwen3"]))
    *_, final = stream_descriptions(model, [noise_part([0.5, 1.5])], timeline_of("zoom_in"), guidance=False)
    assert (final.guidance, final.forced_words) == ("off", 0)
    assert "zooms in" not in final.prompts["injected"] + final.texts["injected"]
