"""Check a backbone on this machine against rendered clips of known motion."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from tempfile import TemporaryDirectory

from camcue.cli.options import add_backbone_options, labeller
from camcue.evaluation.metrics import micro_f1
from camcue.motion.vocabulary import PRIMITIVES

_PASS_F1 = 0.85


def add_arguments(parser: ArgumentParser) -> None:
    add_backbone_options(parser)


def run(args: Namespace) -> int:
    from camcue.data.examples import write_clip

    label = labeller(args)
    truths, answers = [(name,) for name in PRIMITIVES], []
    with TemporaryDirectory() as folder:
        for scene, truth in enumerate(truths):
            clip = Path(folder, f"{scene}.mp4")
            write_clip(clip, [(scene, [(truth, 1.0)])], (448, 252), fps=12)
            answers.append(label(clip).segments[0].labels)
            verdict = "ok" if answers[-1] == truth else f"got {' + '.join(answers[-1]) or 'unknown'}"
            print(f"{truth[0]:12} {verdict}", flush=True)
    f1 = micro_f1(answers, truths)
    passes = f1 >= _PASS_F1
    print(f"The {args.backbone} backbone {'passes' if passes else 'fails'}: F1 {f1:.2f}, {_PASS_F1} needed.")
    return 0 if passes else 1
