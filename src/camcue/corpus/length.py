"""A video's length, asked of a short-lived process: merely opening a file can hang or crash the decoder."""

import subprocess
import sys

from camcue.corpus.processes import python_process

_PATIENCE_S = 5


def seekable_length_s(video: str) -> float:
    """0 unless the video opens, states its length, and can be read from any time."""
    try:
        asking = python_process(__name__, video, threads=1)
        return float(subprocess.run(**asking, capture_output=True, timeout=_PATIENCE_S).stdout)
    except (subprocess.TimeoutExpired, OSError, ValueError):  # the worker will name the cause
        return 0.0


if __name__ == "__main__":
    from camcue.video.source import open_video

    with open_video(sys.argv[1]) as source:
        duration_s = source.header().duration_s or 0
        print(duration_s if source.seeks_quickly(duration_s) else 0)
