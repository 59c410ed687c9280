"""A MultiCamVideo tree, or any folder of videos with pose files, as a source."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from camcue.corpus import find_videos
from camcue.dataset.cutting import cut_clips
from camcue.dataset.sample import FRAMES, Sample
from camcue.dataset.source import Clip, each
from camcue.errors import CamcueError
from camcue.motion.exports import Failure
from camcue.motion.pose_files import Poses, read_poses
from camcue.motion.seconds import covered, joined, label_sets, nearest_poses, scene_depth, take
from camcue.motion.trajectory import CameraPath
from camcue.video.decode import probe

_MULTICAM_POSES = "cameras/camera_extrinsics.json"
_POSE_SUFFIXES = (".tum", ".txt", ".csv", ".json")
_RECONSTRUCTIONS = ("transforms.json", "images.txt", "sparse/0/images.txt")


@dataclass(frozen=True)
class _Shoot:
    """A pose file, and the video that it belongs to unless it is MultiCamVideo's."""

    scene: str
    poses: Path
    video: Path | None = None


@dataclass(frozen=True)
class _Seconds:
    """The N whole seconds of one video, as arrays, which pass between processes quickly."""

    scene: str
    source: str
    length: int
    depth: float
    lens_known: bool
    frames: np.ndarray  # (N, FRAMES)
    paths: CameraPath

    def samples(self, labels: Iterator[tuple[str, ...]]) -> Iterator[Sample]:
        """Takes the next N of `labels`."""
        from_zero = replace(self.paths, times_s=self.paths.times_s - self.paths.times_s[:, :1])
        for k, frames in enumerate(self.frames):
            yield Sample(
                next(labels), take(from_zero, k), self.depth, self.lens_known,
                self.scene, self.source, self.length, frames.copy(), self.paths.times_s[k].copy(),
            )  # fmt: skip


@dataclass(frozen=True)
class Footage:
    root: Path
    depth: float | None = None  # of every scene, in its pose file's units

    @cached_property
    def kind(self) -> str:
        return "multicamvideo" if any(self.root.rglob(_MULTICAM_POSES)) else "footage"

    def samples(self, jobs: int) -> Iterator[Sample | Failure]:
        if not self.root.is_dir():
            raise CamcueError(f"{self.root} is not a folder of footage.")
        found = list(self._multicam_shoots() if self.kind == "multicamvideo" else self._shoots())
        yield from (failure for failure in found if isinstance(failure, Failure))
        shoots = [shoot for shoot in found if isinstance(shoot, _Shoot)]
        for videos, labels in each(self._label, shoots, jobs, "Labelling", chunk=32):
            remaining = iter(labels)
            for video in videos:
                yield from [video] if isinstance(video, Failure) else video.samples(remaining)

    def film(self, samples: Sequence[Sample], size_px: int) -> Iterator[Clip | Failure]:
        return cut_clips(self.root / samples[0].source, samples, size_px)

    def version(self, source: str) -> object:
        status = (self.root / source).stat()
        return status.st_size, status.st_mtime_ns

    def _multicam_shoots(self) -> Iterator[_Shoot]:
        for file in sorted(self.root.rglob(_MULTICAM_POSES)):
            yield _Shoot(self._name(file.parents[1]), file)

    def _shoots(self) -> Iterator[_Shoot | Failure]:
        videos = find_videos([self.root])
        neighbours, namesakes = Counter(v.parent for v in videos), Counter(v.stem for v in videos)
        by_stem = defaultdict(list)
        for file in sorted(self.root.rglob("*")):
            if file.suffix.lower() in _POSE_SUFFIXES:
                by_stem[file.stem].append(file)
        for video in videos:
            named = sorted(by_stem[video.stem], key=lambda file: _POSE_SUFFIXES.index(file.suffix.lower()))
            files = [file for file in named if file.parent == video.parent]
            if namesakes[video.stem] == 1:
                files += named
            if neighbours[video.parent] == 1:
                files += filter(Path.is_file, map(video.parent.joinpath, _RECONSTRUCTIONS))
            # Videos that were sorted into folders may well be takes of one scene.
            scene = video.parent if len(neighbours) > 1 and video.parent != self.root else video
            if files:
                yield _Shoot(self._name(scene), files[0], video)
            else:
                yield Failure(self._name(video), f"{video.name} has no pose file of the same name.")

    def _label(self, shoot: _Shoot) -> tuple[list[_Seconds | Failure], list[tuple[str, ...]]]:
        """A shoot's videos, and the labels of all their seconds: one batch is far quicker than ten."""
        videos = self._read(shoot)
        if not (usable := [video for video in videos if isinstance(video, _Seconds)]):
            return videos, []
        depths = np.concatenate([[video.depth] * len(video.frames) for video in usable])
        return videos, label_sets(joined((video.paths for video in usable), np.concatenate), depths)

    def _read(self, shoot: _Shoot) -> list[_Seconds | Failure]:
        try:
            if not shoot.video:
                folder = shoot.poses.parents[1] / "videos"
                cameras = read_poses(shoot.poses).items()
                return [self._seconds(shoot.scene, folder / f"{name}.mp4", poses) for name, poses in cameras]
            info = probe(shoot.video)
            poses, *others = read_poses(shoot.poses, untimed_fps=info.fps).values()
            if others:
                raise CamcueError(f"{shoot.poses.name} holds several cameras.")
            if poses.lens_known:  # only the central square is kept
                crop = max(info.width_px, info.height_px) / min(info.width_px, info.height_px)
                poses = replace(poses, path=replace(poses.path, focals=poses.path.focals * crop))
            return [self._seconds(shoot.scene, shoot.video, poses)]
        except (CamcueError, OSError) as error:
            return [Failure(self._name(shoot.video or shoot.poses), str(error))]

    def _seconds(self, scene: str, video: Path, poses: Poses) -> _Seconds | Failure:
        path, source = poses.path, self._name(video)
        if not video.is_file():
            return Failure(source, f"{video.name} does not exist.")
        # A second counts as whole when only the frame at its very end is missing.
        edges_s = np.arange(int(path.times_s[-1] + path.times_s[1] + 1e-3) + 1.0)
        frames = nearest_poses(path, edges_s, FRAMES)
        frames = frames[covered(path.times_s[frames], edges_s)]
        if not len(frames):
            return Failure(source, f"{video.name} has less than a second of poses.")
        depth, paths = scene_depth(poses, self.depth), take(path, frames)
        return _Seconds(scene, source, len(path.times_s), depth, poses.lens_known, frames, paths)

    def _name(self, path: Path) -> str:
        return path.relative_to(self.root).as_posix()
