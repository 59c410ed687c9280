"""A small 3-D renderer on NumPy and OpenCV: seeded scenes, filmed along exact camera paths."""

from camcue.data.render.film import render
from camcue.data.render.places import KINDS, make_scene
from camcue.data.render.scene import Scene

__all__ = ["KINDS", "Scene", "make_scene", "render"]
