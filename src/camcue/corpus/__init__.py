"""Many videos: finding them, labelling them on every core or on a cluster, and reading the results."""

from camcue.corpus.folders import find_videos
from camcue.corpus.mapping import RowLabeller
from camcue.corpus.processes import cores, worker_pool

__all__ = ["RowLabeller", "cores", "find_videos", "worker_pool"]
