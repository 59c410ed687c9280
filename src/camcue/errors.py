"""Errors whose message is one plain sentence, fit to show to a user."""


class CamcueError(Exception):
    """The input or the set-up is at fault, not the program."""


class VideoError(CamcueError):
    """A file cannot be read as a video."""


class ModelError(CamcueError):
    """A model or checkpoint is missing, broken, or unfit for the job."""
