import subprocess
import sys
from fractions import Fraction
from pathlib import Path
from urllib.request import urlopen

import av
import cv2
import numpy as np
import pytest
from PIL import Image

from camcue.errors import VideoError
from camcue.video.decode import VideoInfo, frames_at, probe
from camcue.video.segments import Sampling, read_windows
from camcue.video.write import jpeg_url, write_preview, write_video


def windows(path):
    return list(read_windows(path, Sampling(9, 160, color=False)))


def assert_shows(path, frames, fps=24, tolerance=4):
    """Every reader gives these upright grey frames on the right clock."""
    info = probe(path)
    assert (info.height_px, info.width_px) == frames.shape[1:]
    assert info.duration_s == pytest.approx(len(frames) / fps, abs=0.002)
    pictures, times_s = frames_at(path, [0.25, 0], 160)
    assert times_s == pytest.approx([0.25, 0], abs=0.5 / fps)
    assert np.abs(pictures.mean(axis=-1) - frames[np.round(times_s * fps).astype(int)]).mean() < tolerance
    window = windows(path)[-1]
    assert window.end_s == pytest.approx(info.duration_s, abs=0.002)
    assert np.abs(1.0 * window.frames - frames[np.round(window.times_s * fps).astype(int)]).mean() < tolerance


def test_frames_at_picks_the_nearest_in_any_order(encode, shot):
    frames = shot(0, 20, speed=4)
    pictures, times_s = frames_at(encode(frames, fps=10), [1.26, -1, 0.34, 9, 0.34], 160)
    assert times_s == pytest.approx([1.3, 0, 0.3, 1.9, 0.3])
    assert np.abs(pictures - 1.0 * frames[[13, 0, 3, 19, 3], ..., None]).mean() < 3


@pytest.mark.parametrize("degrees", [0, 90, 180, 270])
@pytest.mark.parametrize("mirrored", [False, True])
def test_rotation_and_mirror_tags(encode, shot, degrees, mirrored):
    upright = shot(0, 8)
    stored = np.rot90(upright[..., ::-1] if mirrored else upright, -degrees // 90, axes=(1, 2))
    assert_shows(encode(stored, setup=lambda s: s.set_display_rotation(degrees, hflip=mirrored)), upright)


def test_pixel_aspect(encode, shot):
    frames = shot(0, 8)
    squeezed = [cv2.resize(frame, (120, 120), interpolation=cv2.INTER_AREA) for frame in frames]
    path = encode(squeezed, setup=lambda s: setattr(s.codec_context, "sample_aspect_ratio", Fraction(4, 3)))
    assert_shows(path, frames)


@pytest.mark.parametrize(
    ("name", "codec", "pix_fmt"),
    [
        ("a.mov", "prores_ks", "yuv422p10le"),
        ("a.mp4", "libx264", "yuv420p10le"),
        ("a.webm", "libvpx", "yuv420p"),
        ("a.mkv", "libsvtav1", "yuv420p"),
        ("a.avi", "mjpeg", "yuvj420p"),
        ("a.avi", "libx264", "yuv420p"),
        ("a.ts", "libx264", "yuv420p"),
        ("a.mxf", "mpeg2video", "yuv420p"),
        ("a.flv", "libx264", "yuv420p"),
        ("a.h264", "libx264", "yuv420p"),
        ("a.gif", "gif", "gray"),
    ],
)
def test_formats(encode, shot, name, codec, pix_fmt):
    frames = shot(0, 30, speed=3)
    assert_shows(encode(frames, name, 25, codec, pix_fmt), frames, fps=25, tolerance=6)


def test_no_duration_in_the_header(encode, shot):
    frames = shot(0, 30)
    path = encode(frames, "live.mkv", live="1")
    with av.open(path) as container:
        assert container.duration is None
    assert_shows(path, frames)


def test_an_edit_list_that_trims_the_end(encode, shot):
    frames = shot(0, 144)
    path = encode(frames, setup=lambda s: setattr(s.codec_context, "gop_size", 12))
    data = bytearray(path.read_bytes())
    length_at = data.rindex(b"elst") + 12
    data[length_at : length_at + 4] = (3750).to_bytes(4)  # milliseconds
    path.write_bytes(data)
    assert_shows(path, frames[:90])


def test_a_size_change_midway_keeps_the_first_size(encode, shot, tmp_path):
    frames = shot(0, 48)
    parts = encode(frames[:24], "a.ts"), encode(frames[24:].repeat(2, 1).repeat(2, 2), "b.ts")
    joined = tmp_path / "joined.ts"
    joined.write_bytes(b"".join(part.read_bytes() for part in parts))
    assert [(w.shot, w.frames.shape) for w in windows(joined)] == [(0, (9, 120, 160))] * 2


def test_pq_is_brought_to_an_ordinary_screen(encode):
    frames = np.zeros((1, 64, 128), np.uint8)
    frames[..., :64], frames[..., 64:] = 38, 148  # 1 and 203 nits: deep shadow and paper white
    path = encode(frames, pix_fmt="yuv420p10le", setup=lambda s: setattr(s.codec_context, "color_trc", 16))
    (picture,), _ = frames_at(path, [0], 128)
    assert picture[32, [16, 112], 1] == pytest.approx([31, 212], abs=5)


@pytest.mark.parametrize("name", ["a b.MP4", "pipe:0.mp4", "100%d%03d.mp4", 'it\'s "x".mp4', "镜头 кадр.mp4"])
def test_any_name_is_only_a_name(shot, tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    frames = shot(0, 8)
    write_video(name, frames[..., None].repeat(3, -1), 24, quality=10)
    assert_shows(name, frames)


def write_song(path):
    """Silence with cover art."""
    with av.open(path, "w") as container:
        audio, cover = container.add_stream("aac", 8000), container.add_stream("mjpeg")
        codec = cover.codec_context
        codec.width, codec.height, codec.pix_fmt = 64, 64, "yuvj420p"
        cover.disposition = av.stream.Disposition.attached_pic.value
        silence = av.AudioFrame.from_ndarray(np.zeros((1, 8000), np.float32), "fltp", "mono")
        silence.sample_rate = 8000
        container.mux([*cover.encode(av.VideoFrame(64, 64, "yuvj420p")), *cover.encode()])
        container.mux([*audio.encode(silence), *audio.encode()])


@pytest.mark.parametrize("read", [probe, windows, lambda path: frames_at(path, [0], 64)])
@pytest.mark.parametrize(
    ("name", "make", "cause"),
    [
        ("a.mp4", lambda _: None, "does not exist"),
        ("a.mp4", Path.mkdir, "is a folder"),
        ("a.mp4", Path.touch, "is empty"),
        ("a.txt", lambda path: path.write_text("words\n" * 500), "is not a video"),
        ("a.png", lambda path: cv2.imwrite(str(path), np.zeros((8, 8), np.uint8)), "is not a video"),
        ("a.mp4", write_song, "has only audio"),
    ],
)
def test_what_is_not_a_video_is_named(tmp_path, read, name, make, cause):
    make(tmp_path / name)
    with pytest.raises(VideoError, match=f"^{name} {cause}"):
        read(tmp_path / name)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("list.mp4", "ffconcat version 1.0\nfile real.ts\n"),
        ("list.m3u8", "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nreal.ts\n#EXT-X-ENDLIST\n"),
    ],
)
def test_a_playlist_cannot_open_another_file(encode, shot, tmp_path, name, text):
    encode(shot(0, 24), "real.ts")
    playlist = tmp_path / name
    playlist.write_text(text)
    with av.open(playlist) as unguarded:
        assert next(unguarded.decode(video=0)).width == 160
    with pytest.raises(VideoError, match="is not a video"):
        probe(playlist)


@pytest.mark.parametrize(
    ("name", "muxer", "cause"),
    [("a.mp4", {}, "damaged"), ("a.mp4", {"movflags": "faststart"}, "cut short"), ("a.mkv", {}, "cut short")],
)
def test_truncation_is_an_error(encode, shot, name, muxer, cause):
    path = encode(shot(0, 96, speed=6), name, **muxer)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(VideoError, match=cause):
        windows(path)


def blank_packets(path, chosen):
    with av.open(path) as container:
        spans = [(p.pos, p.size) for p in container.demux(video=0) if p.size][chosen]
    data = bytearray(path.read_bytes())
    for start, size in spans:
        data[start : start + size] = bytes(size)
    path.write_bytes(data)
    return path


def test_a_little_damage_is_passed_over_and_much_is_an_error(encode, shot):
    path = encode(shot(0, 72), "a.mov", codec="mjpeg", pix_fmt="yuvj420p")
    assert [w.end_s for w in windows(blank_packets(path, slice(30, 32)))] == [1, 2, 3]
    with pytest.raises(VideoError, match=r"damaged after about 1\.2 s"):
        windows(blank_packets(path, slice(30, 60)))
    with pytest.raises(VideoError, match="no video frame that can be decoded"):
        windows(blank_packets(path, slice(None)))


def test_files_close_on_every_path(encode, shot, tmp_path):
    descriptors = Path("/dev/fd")
    path = encode(shot(0, 96))
    write_song(tmp_path / "song.mp4")
    before = len(list(descriptors.iterdir()))
    probe(path)
    frames_at(path, [0], 64)
    next(read_windows(path, Sampling(9, 64, color=False)))  # abandoned
    with pytest.raises(VideoError):
        probe(tmp_path / "song.mp4")
    assert len(list(descriptors.iterdir())) == before


def test_written_video_suits_a_browser(tmp_path):
    path = tmp_path / "odd.mp4"
    write_video(path, (np.full((91, 121, 3), (200, 90, 30), np.uint8) for _ in range(5)), 25)
    assert probe(path) == VideoInfo(120, 90, 0.2, 25)
    assert frames_at(path, [0], 120)[0][0, 0, 0] == pytest.approx([200, 90, 30], abs=4)
    with av.open(path) as container:
        stream = container.streams.video[0]
        assert (stream.codec_context.name, stream.codec_context.pix_fmt) == ("h264", "yuv420p")


def test_preview_is_upright_and_on_the_timeline_clock(encode, shot, tmp_path):
    frames = np.concatenate([shot(0, 12), shot(1, 12)])
    source = encode(
        np.rot90(frames, -1, axes=(1, 2)),
        times_s=3 + np.r_[np.arange(12) / 12, 1 + np.arange(12) / 24],
        setup=lambda s: s.set_display_rotation(90),
    )
    write_preview(source, tmp_path / "preview.mp4")
    first, second = windows(tmp_path / "preview.mp4")
    assert (second.shot, second.start_s, second.end_s) == pytest.approx((1, 1, 1.5), abs=0.045)
    assert np.abs(1.0 * first.frames[0] - frames[0]).mean() < 6


def test_torch_is_not_imported():
    code = "import sys, camcue.video.segments, camcue.video.write; sys.exit('torch' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_picture_as_a_url_keeps_its_colours():
    with urlopen(jpeg_url(np.full((16, 16, 3), (200, 100, 0), np.uint8))) as picture:
        assert np.asarray(Image.open(picture))[8, 8] == pytest.approx([200, 100, 0], abs=3)
