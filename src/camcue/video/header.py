"""What a file states about itself, without decoding or walking it."""

from dataclasses import dataclass
from pathlib import Path

import av

from camcue.video.source import open_video


@dataclass(frozen=True)
class Header:
    timecode: str | None  # of the first frame, as the camera stamped it
    duration_s: float | None


def read_header(path: str | Path) -> Header:
    with open_video(path) as source:
        container, stream = source._container, source._stream
        # QuickTime has a track for the timecode, and MXF and Matroska a tag on the file.
        tags = stream.metadata, container.metadata, *(other.metadata for other in container.streams)
        timecode = next((own[key] for own in tags for key in own if key.lower() == "timecode"), None)
        if stream.duration and stream.time_base:
            return Header(timecode, float(stream.duration * stream.time_base))
        return Header(timecode, container.duration / av.time_base if container.duration else None)
