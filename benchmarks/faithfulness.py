"""How well each text tells the timeline of real clips, and how much of the scene it keeps."""

import argparse
import json
from pathlib import Path
from tempfile import TemporaryDirectory

import camcue
from camcue.evaluation.answers import remembering_videollm
from camcue.evaluation.judge_faithfulness import faithfulness_table
from camcue.evaluation.judge_texts import Clip, describe_all


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="of .mp4 clips")
    parser.add_argument("--every", type=int, default=4, help="take every n-th clip in name order")
    parser.add_argument("--skip", type=int, default=0, help="after skipping this many")
    parser.add_argument("--model", help="a Hub id or folder")
    args = parser.parse_args()

    videos = sorted(args.folder.glob("*.mp4"))[args.skip :: args.every]
    with TemporaryDirectory() as cache:
        writer = remembering_videollm(args.model, None, Path(cache))
        clips = describe_all(writer, (Clip(video.name, video.name, video) for video in videos), camcue.label)
    for clip in clips:
        print(clip.truth, json.dumps(clip.texts, indent=2), sep="\n")
    print(f"\n{writer.model.name}\n\n{faithfulness_table(clips)}")


if __name__ == "__main__":
    main()
