"""The file behind a row's `video`, as an editing program needs it."""

from functools import lru_cache

from camcue import storage
from camcue.errors import VideoError
from camcue.motion.exports import Media


@lru_cache(maxsize=1)  # a search's hits in one video come together
def locate(video: str) -> Media:
    """Resolve links a clip only if its range lies within the file's own timecode."""
    from camcue.video.source import open_video  # slow to load

    url = storage.absolute(video)
    try:
        with open_video(url) as source:
            header = source.header()
    except VideoError:  # remote, or moved since it was labelled
        return Media(url)
    return Media(url, header.timecode, header.duration_s)
