import numpy as np
import pytest

from camcue.video import source
from camcue.video.segments import Sampling, read_windows
from camcue.video.thinning import Grid

GREY = Sampling(9, 160, color=False)


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv"])
@pytest.mark.parametrize("fps", [24, 30, 60])
def test_frames_are_left_out_and_the_windows_stay_the_same(encode, shot, monkeypatch, name, fps):
    path = encode(shot(0, 5 * fps), name, fps)
    with source.open_video(path) as video:
        assert sum(1 for _ in video.frames(0, Grid(1 / 8, 1.5))) < 0.95 * 5 * fps
    thinned = list(read_windows(path, GREY))
    monkeypatch.setattr(source, "mark_needed", lambda packets, *_: ((packet, True) for packet in packets))
    for ours, whole in zip(thinned, read_windows(path, GREY), strict=True):
        np.testing.assert_array_equal(ours.times_s, whole.times_s)
        np.testing.assert_array_equal(ours.frames, whole.frames)


@pytest.mark.parametrize("cut", range(44, 49))
def test_a_cut_that_no_packet_foretells_keeps_its_frame(encode, shot, monkeypatch, cut):
    monkeypatch.setattr("camcue.video.thinning._JUMP", np.inf)
    blind = {"x264-params": "scenecut=0:b-adapt=0:bframes=3"}
    frames = np.concatenate([shot(0, cut), shot(1, 90)])
    path = encode(frames, fps=30, setup=lambda stream: stream.codec_context.options.update(blind))
    first = next(window for window in read_windows(path, GREY) if window.shot)
    assert first.start_s == pytest.approx(cut / 30, abs=1e-4)


@pytest.mark.parametrize(
    ("name", "codec"), [("a.mp4", "libx264"), ("a.mkv", "libx264"), ("a.webm", "libvpx-vp9")]
)
def test_a_later_start_gives_the_same_windows(encode, shot, name, codec):
    def often_keyed(stream):
        stream.codec_context.gop_size = 25

    frames = np.concatenate([shot(0, 37, size=(96, 64)), shot(1, 200, size=(96, 64))])
    path = encode(frames, name, 30, codec, setup=often_keyed)
    whole = list(read_windows(path, GREY))
    assert [window.shot for window in whole[:2]] == [0, 1]
    for first in (1, 4):  # at the cut, and within the shot after it
        for ours, theirs in zip(read_windows(path, GREY, whole[first].start_s), whole[first:], strict=True):
            assert (ours.shot, ours.start_s, ours.end_s) == (0, theirs.start_s, theirs.end_s)
            np.testing.assert_array_equal(ours.frames, theirs.frames)
