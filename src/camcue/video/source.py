"""One local media file, opened safely and decoded on a clock that starts at its first frame."""

import os
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

import av
import cv2
from av.container import InputContainer
from av.stream import Disposition

from camcue.errors import VideoError
from camcue.video.clock import MAX_LOSS_S, Clock, nominal_rate
from camcue.video.thinning import Grid, mark_needed

# Only demuxers that read the file in hand: no playlist, concat list or image pattern. The audio
# formats are here so that such a file is named as audio.
_FORMATS = (
    "mov,matroska,avi,mpegts,mpeg,mpegvideo,flv,asf,mxf,ogg,nut,rm,dv,ivf,obu,h264,hevc,m4v,yuv4mpegpipe,"
    "gif,apng,mp3,aac,wav,flac,aiff"
)
_MAX_PIXELS = 100_000_000  # 12K fits; a few bytes can claim a size that exhausts memory
_MAX_THREADS = 16  # FFmpeg advises no more
_MAX_RUN_UP_S = 30


@dataclass(frozen=True)
class Decoded:
    """A frame as the decoder gives it."""

    time_s: float  # from the clip's first frame
    end_s: float  # by its own duration, which matters for the last frame only
    frame: av.VideoFrame


@dataclass(frozen=True)
class Header:
    """What a file states about itself."""

    timecode: str | None  # of the first frame, as the camera stamped it
    duration_s: float | None


def _decoder_threads(cores: int | None) -> int:
    """One in a pool's worker. Otherwise four a core, so that some have work while Python is busy."""
    cores = cores or (1 if os.environ.get("OMP_NUM_THREADS") == "1" else cv2.getNumberOfCPUs())
    return 1 if cores == 1 else min(4 * cores, _MAX_THREADS)


class Source:
    """The main video stream of an open file."""

    def __init__(self, path: Path, container: InputContainer, cores: int | None) -> None:
        self._path, self._container, self._cores = path, container, cores
        streams = [s for s in container.streams.video if not s.disposition & Disposition.attached_pic]
        if not streams:
            raise self._error("has only audio, no video" if container.streams.audio else "has no video")
        # Motion photos hold a large still beside the film.
        self._stream = max(streams, key=lambda s: (s.frames != 1, bool(s.disposition & Disposition.default)))
        self._codec = codec = self._stream.codec_context
        if codec is None:
            raise self._error("uses a video codec that cannot be decoded")
        if codec.width * codec.height > _MAX_PIXELS:
            raise self._error(f"has frames too large to decode ({codec.width} x {codec.height})")
        index = self._stream.index_entries
        if len(index) and index[-1].pos + index[-1].size > (container.size or 0):
            raise self._error("is cut short: part of its video is missing")
        self.pixel_aspect = float(self._stream.sample_aspect_ratio or 1)
        self.rate = nominal_rate(self._stream)
        self.fps = float(self.rate)
        self._tick_s = float(self._stream.time_base or 0)
        self._read_s = 0.0  # how far the packets of any stream have reached, on the file's clock
        self._clock = Clock(self._tick_s, self.fps)
        self._spared: deque[int | None] = deque(maxlen=256)  # stamps of the last frames not needed
        self._indexed = bool({"mov", "matroska"} & set(container.format.name.split(",")))
        # In HEVC, a frame that its own layer does not refer to may still be needed by a higher one.
        self.can_thin = self._indexed and codec.name == "h264" and codec.has_b_frames

    def frames(self, rough_px: float, grid: Grid | None = None) -> Iterator[Decoded]:
        """At least one frame, in rising time; without deblocking, if their long side reaches `rough_px`.

        With a grid, and if `can_thin`, frames that neither it nor any other frame needs are left out.
        """
        clock = self._clock
        marked: Iterator[tuple[av.Packet, bool]] = ((packet, True) for packet in self._packets())
        if grid and self.can_thin:
            marked = mark_needed(self._packets(), grid, self.fps, clock.origin_s)
        by_dts = self._container.format.name == "avi"  # it stores no presentation times
        for frame in self._decode(marked, rough_px):
            if clock.advance(frame.dts if by_dts else frame.pts, frame.duration):
                yield Decoded(clock.time_s, clock.end_s, frame)
        if not clock.end_s:
            raise self._error("has no video frame that can be decoded")
        # Matroska keeps its index at the end, so only its stated length shows that some is missing.
        stated_s = (self._container.duration or 0) / av.time_base
        if "matroska" in self._container.format.name and stated_s > self._read_s + MAX_LOSS_S:
            raise self._error(f"is cut short: it ends after {clock.end_s:.1f} s of {stated_s:.1f} s")

    def seeks_quickly(self, duration_s: float) -> bool:
        """Whether key frames are never far apart, going by a few places. Use a fresh source afterwards."""

        def run_up_s(time_s: float) -> float:
            stamp = (self._stream.start_time or 0) + round(time_s / self._tick_s)
            self._container.seek(stamp, stream=self._stream)
            return (stamp - (next(self._packets()).pts or 0)) * self._tick_s

        return self._indexed and all(
            run_up_s(share * duration_s) < _MAX_RUN_UP_S for share in (0.3, 0.6, 0.9)
        )

    def seek(self, time_s: float) -> Decoded:
        """Makes `frames` start at a key frame before that time. Gives the clip's first frame."""
        with open_video(self._path, cores=1) as again:
            first = next(again.frames(0))
        self._clock.origin_s = again._clock.origin_s
        self._container.seek(self._stamp(time_s), stream=self._stream)
        return first

    def thinned_near(self, time_s: float) -> bool:
        """Whether `frames` may have left out one of the two on either side of a frame that it lately gave."""
        return any(abs(self._time_s(stamp) - time_s) * self.fps < 2.5 for stamp in self._spared)

    def replay(self, start_s: float, end_s: float, rough_px: float) -> Iterator[Decoded]:
        """Every frame between two times on the clock of `frames`, decoded afresh from a key frame."""
        first = self._stamp(start_s)
        with open_video(self._path, self._cores) as again:
            again._container.seek(first, stream=again._stream)
            marked = ((packet, (packet.pts or 0) >= first) for packet in again._packets())
            for frame in again._decode(marked, rough_px):
                if (time_s := self._time_s(frame.pts)) > end_s:
                    return
                if time_s >= start_s:
                    yield Decoded(time_s, time_s + 1 / self.fps, frame)

    def header(self) -> Header:
        container, stream = self._container, self._stream
        # QuickTime has a track for the timecode, and MXF and Matroska a tag on the file.
        tags = stream.metadata, container.metadata, *(other.metadata for other in container.streams)
        timecode = next((own[key] for own in tags for key in own if key.lower() == "timecode"), None)
        if stream.duration and stream.time_base:
            return Header(timecode, float(stream.duration * stream.time_base))
        return Header(timecode, container.duration / av.time_base if container.duration else None)

    def duration_s(self) -> float:
        """From the packets, since a header may lack it or give that of a longer sound track."""
        shown = (packet for packet in self._packets() if not packet.is_discard)
        if not self._indexed:
            # No index, and times that may restart or be absent: walk it all.
            clock = Clock(self._tick_s, self.fps)
            for packet in shown:
                clock.advance(packet.dts, packet.duration)
            return clock.end_s
        head = list(islice(shown, 32))  # enough to undo any reordering
        start = min((packet.pts or 0 for packet in head), default=0)
        # To a key frame near the end, but not one that an edit list has trimmed away.
        near_end = (self._stream.duration or 2**62) - round(1 / self._tick_s)
        with suppress(av.FFmpegError):
            self._container.seek(start + max(0, near_end), stream=self._stream)
        tail = (packet for packet in self._packets() if not packet.is_discard)
        ends = ((p.pts or 0) + (p.duration or 1 / self.fps / self._tick_s) for p in chain(head, tail))
        return round((max(ends, default=start) - start) * self._tick_s, 6)

    def _decode(self, marked: Iterable[tuple[av.Packet, bool]], rough_px: float) -> Iterator[av.VideoFrame]:
        """Packets, and whether each one's frame is needed. Passes over a few bad ones, as a player would."""
        codec = self._codec
        codec.options = {"max_pixels": str(_MAX_PIXELS)}
        if max(codec.width, codec.height) >= rough_px:
            codec.options["skip_loop_filter"] = "all"  # shrinking averages the block edges away
        codec.thread_type, codec.thread_count = "AUTO", _decoder_threads(self._cores)
        lost = 0
        for packet, needed in chain(marked, [(None, True)]):  # None flushes the decoder
            codec.skip_frame = "DEFAULT" if needed else "NONREF"
            if packet and not needed:
                self._spared.append(packet.pts)
            try:
                frames = codec.decode(packet)
            except av.FFmpegError:
                lost += self._clock.end_s > 0  # a recording may begin between key frames
                if lost > MAX_LOSS_S * self.fps:
                    raise self._error(f"is damaged after about {self._clock.end_s:.1f} s") from None
                continue
            if frames:
                lost = 0
            yield from frames

    def _packets(self) -> Iterator[av.Packet]:
        try:
            for packet in self._container.demux():
                if packet.pts is not None:
                    end_s = (packet.pts + (packet.duration or 0)) * float(packet.time_base)
                    self._read_s = max(self._read_s, end_s)
                if packet.size and packet.stream is self._stream:
                    yield packet
        except av.FFmpegError as error:
            raise self._error(f"is damaged after about {self._read_s:.1f} s") from error

    def _time_s(self, stamp: int | None) -> float:
        return round((stamp or 0) * self._tick_s - self._clock.origin_s, 6)

    def _stamp(self, time_s: float) -> int:
        return round((self._clock.origin_s + max(0, time_s)) / self._tick_s)

    def _error(self, cause: str) -> VideoError:
        return VideoError(f"{self._path.name} {cause}.")


@contextmanager
def open_video(path: str | Path, cores: int | None = None) -> Iterator[Source]:
    """`cores` are the decoder's; by default all."""
    path = Path(path)
    name = path.name or str(path)
    try:
        if path.is_dir():
            raise VideoError(f"{name} is a folder, not a video.")
        if not path.is_file():
            raise VideoError(f"{name} {'is not a regular file' if path.exists() else 'does not exist'}.")
        if not path.stat().st_size:
            raise VideoError(f"{name} is empty.")
        container = av.open(
            f"file:{path.absolute()}",
            container_options={"format_whitelist": _FORMATS, "protocol_whitelist": "file"},
        )
    except PermissionError as error:
        raise VideoError(f"{name} cannot be read: permission denied.") from error
    except (av.FFmpegError, OSError) as error:
        raise VideoError(f"{name} is not a video, or is too damaged to open.") from error
    with container:
        yield Source(path, container, cores)
