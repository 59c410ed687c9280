"""Render the demo's example clips into space/examples/."""

from pathlib import Path

from tqdm import tqdm

from camcue.data.examples import EXAMPLES, write_clip

FOLDER = Path(__file__).parents[1] / "space" / "examples"

if __name__ == "__main__":
    FOLDER.mkdir(parents=True, exist_ok=True)
    for name, shots in tqdm(EXAMPLES.items(), unit="clip"):
        write_clip(FOLDER / f"{name}.mp4", shots, (640, 360), fps=24, quality=24)
