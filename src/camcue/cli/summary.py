"""Not built yet."""

from argparse import ArgumentParser, Namespace


def add_arguments(parser: ArgumentParser) -> None:
    pass


def run(args: Namespace) -> int:
    raise NotImplementedError
