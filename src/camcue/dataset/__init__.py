"""Posed footage as a dataset of labelled segments, and a benchmark of questions about them."""

from importlib.util import find_spec

from camcue.errors import CamcueError

if not all(map(find_spec, ("datasets", "matplotlib", "pyarrow"))):
    raise CamcueError("Datasets need camcue's `hub` extra: run `pip install -e '.[hub]'` in its checkout.")
