"""See what the camera does in a clip, beside three descriptions of it."""

import os
import shlex
import signal
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from pathlib import Path
from threading import Thread

from camcue.cli.options import add_backbone_options, add_model_options


def main(examples: Path | None = None) -> None:
    """Serve the demo until interrupted; `examples` is a folder of MP4 clips to offer."""
    args = _parse_arguments()
    gpu = _zero_gpu()
    # Only now: `spaces` must be imported before torch, and --help needs neither.
    from camcue.demo.analysis import Analyst
    from camcue.demo.files import swept_folder
    from camcue.demo.loading import Models, offered_backbones
    from camcue.demo.page import launch

    backbones = offered_backbones(args.backbone, args.weights)
    models = Models(backbones, args.checkpoint, args.weights, args.model, args.server)
    if gpu:
        models.load()  # ZeroGPU takes over only what the main thread has put on cuda before the launch
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the folder is removed then too
    with swept_folder() as folder:
        clips = sorted(examples.glob("*.mp4")) if examples else []
        try:
            page = launch(Analyst(models, gpu), folder, clips, args.guidance, args.host, args.port)
        except OSError:
            sys.exit("camcue: Cannot listen on that address; choose another --host or --port.")
        if not gpu:
            Thread(target=models.load, daemon=True).start()
        page.block_thread()


def _parse_arguments() -> Namespace:
    parser = ArgumentParser(
        description=__doc__,
        epilog="With a GPU or --weights, the backbone defaults to vggt and visitors may switch to tracks. "
        "Options are also read from CAMCUE_OPTIONS, for hosts that pass none.",
    )
    parser.add_argument("--host", help="the address to listen on; default: 127.0.0.1, or GRADIO_SERVER_NAME")
    parser.add_argument("--port", type=int, help="default: the first free one from 7860")
    add_model_options(parser)
    add_backbone_options(parser)
    parser.set_defaults(backbone=None)
    return parser.parse_args([*shlex.split(os.environ.get("CAMCUE_OPTIONS", "")), *sys.argv[1:]])


def _zero_gpu() -> Callable | None:
    """The decorator that borrows a GPU for one call, on a Space that needs it."""
    try:
        import spaces
    except ImportError:
        return None
    return spaces.GPU if spaces.config.Config.zero_gpu else None


if __name__ == "__main__":
    main()
