"""Random camera moves, one segment each, as operators and machines make them."""

from dataclasses import dataclass

import numpy as np

from camcue.motion.rules import CRANE, DOLLY, PAN, ROLL, SLIDING_AXES, TILT, TRUCK, ZOOM, label_masks
from camcue.motion.trajectory import CameraPath

_KINDS = {"still": 0.22, "rig": 0.4, "orbit": 0.11, "jib": 0.04, "free": 0.2, "vertigo": 0.03}
_AXIS_ODDS = np.array([0.25, 0.16, 0.05, 0.14, 0.08, 0.21, 0.11])  # of leading a rig's move
_FRAME_RATES = {6: 0.07, 8: 0.03, 10: 0.06, 12: 0.03, 15: 0.07, 24: 0.27, 25: 0.15, 30: 0.25, 60: 0.07}


@dataclass(frozen=True)
class Moves:
    """B segments of T frames, in a scene whose depth is 1."""

    path: CameraPath  # as filmed, shake included
    labels: np.ndarray  # (B, 17) bool, of the move as intended: shake is not a move
    rates: np.ndarray  # (B, 7), likewise


def draw_moves(
    rng: np.random.Generator,
    frames: int,
    subject_depths: np.ndarray,
    starts: np.ndarray | None = None,
    times_s: np.ndarray | None = None,
) -> Moves:
    """One move for each of `subject_depths` (B,), about which orbits turn.

    A segment continues the shot of the one before unless it `starts` (B,) its own, as by default all do.
    `times_s` (B, T) are drawn unless given.
    """
    n = len(subject_depths)
    shot = np.arange(n) if starts is None else last_of(starts)
    kinds = rng.choice(list(_KINDS), n, p=list(_KINDS.values()))
    focals = np.exp(rng.normal(-0.1, 0.4, n) + (rng.random(n) < 0.1) * rng.uniform(0.3, 1.3, n)).clip(0.36, 6)
    focals = focals[shot]
    times_s = _draw_times(rng, shot, frames) if times_s is None else times_s

    if starts is None:
        rates = _draw_rates(rng, kinds, subject_depths)
    else:
        kinds, rates = _draw_phrases(rng, kinds, subject_depths, starts)
    rates[:, SLIDING_AXES] /= np.maximum(focals, 1)[:, None]  # long lenses move gently
    rates = _follow_the_horizon(rng, rates, shot)
    steps = ease(rng, rates, times_s, loose=kinds == "free")
    handheld = (kinds == "free") | (rng.random(n) < 0.35)[shot]
    shake = draw_shake(rng, times_s, np.abs(rates).max(axis=1), shot) * handheld[:, None, None]
    shake[..., [PAN, TILT]] /= np.maximum(focals, 1)[:, None, None]

    intended = CameraPath.from_steps(times_s, steps, focals)
    filmed = CameraPath.from_steps(times_s, steps + shake, focals)
    return Moves(filmed, label_masks(intended, 1.0), steps.sum(axis=1) / times_s[:, -1:])


def last_of(marks: np.ndarray) -> np.ndarray:
    """For each place, the last one up to it that `marks` (B,) marks."""
    return np.maximum.accumulate(np.arange(len(marks)) * marks)


def _draw_phrases(
    rng: np.random.Generator, kinds: np.ndarray, subject_depths: np.ndarray, starts: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Kinds and rates of shots in which a move is held for a while, drifts, and gives way to another."""
    n, shot = len(kinds), last_of(starts)
    # A hand keeps wandering, and most fixed cameras stay fixed.
    stays = (kinds == "free") & (rng.random(n) < 0.8) | (kinds == "still") & (rng.random(n) < 0.75)
    restless = rng.uniform(0, 0.6, n) * (rng.random(n) < 0.6) * ~stays
    phrase = last_of(starts | (rng.random(n) < restless[shot]))
    kinds = kinds[phrase]
    fresh = _draw_rates(rng, kinds, subject_depths)

    rates, sway, memory = fresh.copy(), rng.uniform(0, 0.4, n), rng.uniform(0.1, 1, n)
    for k in np.flatnonzero(phrase != np.arange(n)):
        first, pace = phrase[k], np.linalg.norm(fresh[phrase[k]])
        if kinds[k] == "free":
            change = fresh[k] * pace / np.linalg.norm(fresh[k])
            rates[k] = memory[first] * rates[k - 1] + np.sqrt(1 - memory[first] ** 2) * change
        else:
            drift = np.exp(sway[first] * (rng.normal() + 0.4 * rng.normal(size=7)))
            rates[k] = (rates[k - 1] + fresh[first]) / 2 * drift
    rates[:, TRUCK:] = rates[:, TRUCK:].clip(-0.9, 0.9)
    return kinds, rates


def _draw_times(rng: np.random.Generator, shot: np.ndarray, frames: int) -> np.ndarray:
    """Evenly spaced times (B, T) from 0, snapped to each `shot`'s frame rate; slow ones repeat frames."""
    n = len(shot)
    spans_s = np.where(rng.random(n) < 0.8, 1.0, rng.uniform(0.1, 1.5, n))[:, None]
    fps = rng.choice(list(_FRAME_RATES), (n, 1), p=list(_FRAME_RATES.values()))[shot]
    fps = np.maximum(fps, 2 / spans_s)
    late = rng.normal(0, 0.5, (n, frames)).clip(-0.45, 0.45) * (rng.random((n, 1)) < 0.15)  # dropped frames
    ticks = np.sort(np.floor(np.linspace(0, 1, frames) * spans_s * fps + rng.random((n, 1)) + late))
    return (ticks - ticks[:, :1]) / fps


def _draw_rates(rng: np.random.Generator, kinds: np.ndarray, subject_depths: np.ndarray) -> np.ndarray:
    n = len(kinds)
    signs = rng.choice([-1.0, 1.0], (n, 7))
    # Axes in a random order, likely ones first; the first leads and up to two more join it.
    places = np.argsort(np.argsort(rng.exponential(size=(n, 7)) / _AXIS_ODDS))
    joined = places < rng.choice([1, 2, 3], (n, 1), p=[0.55, 0.3, 0.15])
    shares = signs * np.where(places == 0, 1.0, rng.uniform(0.1, 1, (n, 7)) * joined)
    extras = shares * (rng.random((n, 1)) < 0.4) * rng.random((n, 1))

    pivots = np.where(rng.random(n) < 0.75, subject_depths, 1.0) * np.exp(rng.normal(0, 0.25, n))
    for kind, turn, travel in (("orbit", PAN, TRUCK), ("jib", TILT, CRANE)):
        rows = kinds == kind
        shares[rows] = extras[rows]
        shares[rows, turn], shares[rows, travel] = signs[rows, 0], -(signs[:, 0] * pivots)[rows]
    rows = kinds == "vertigo"
    shares[rows] = 0.3 * extras[rows]
    shares[rows, ZOOM], shares[rows, DOLLY] = signs[rows, 0], -(signs[:, 0] * pivots)[rows]
    rows = kinds == "free"
    free = rng.normal(size=(n, 7)) * np.exp(rng.normal(0, 0.5, (n, 7))) * [1, 0.7, 0.4, 0.7, 0.45, 0.8, 0]
    free[:, TRUCK : DOLLY + 1] *= np.exp(rng.normal(-0.2, 0.6, (n, 1)))
    shares[rows] = (free / np.abs(free).max(axis=1, keepdims=True))[rows]

    slop = rng.normal(0, 0.06, (n, 7)) * (rng.random((n, 1)) < 0.5) * [1, 1, 0.5, 0.5, 0.5, 0.5, 0]
    speeds = np.exp(rng.triangular(np.log(0.008), np.log(0.07), np.log(1.3), n))
    speeds = np.where(kinds == "free", speeds**0.75, speeds)
    creep = np.exp(rng.uniform(np.log(0.001), np.log(0.012), n)) * (rng.random(n) < 0.3)
    rates = (shares + slop) * np.where(kinds == "still", creep, speeds)[:, None]
    rates[:, TRUCK:] = 0.9 * np.tanh(rates[:, TRUCK:] / 0.9)  # the camera stays inside the scene
    return rates


def _follow_the_horizon(rng: np.random.Generator, rates: np.ndarray, shot: np.ndarray) -> np.ndarray:
    """Some cameras look up or down while they pan about the vertical and travel on the level."""
    pitch = rng.normal(-0.12, 0.22, len(rates)) * (rng.random(len(rates)) < 0.35)
    cos, sin = np.cos(pitch[shot]), np.sin(pitch[shot])
    pitched = rates.copy()
    for a, b in ((PAN, ROLL), (CRANE, DOLLY)):
        turn = sin if a == CRANE else -sin
        pitched[:, a] = cos * rates[:, a] - turn * rates[:, b]
        pitched[:, b] = turn * rates[:, a] + cos * rates[:, b]
    return pitched


def ease(rng: np.random.Generator, rates: np.ndarray, times_s: np.ndarray, loose: np.ndarray) -> np.ndarray:
    """Steps (B, T - 1, 7) that speed up, slow down, start or stop; `loose` ones wander on every axis."""
    n = len(rates)
    phase = ((times_s[:, 1:] + times_s[:, :-1]) / times_s[:, -1:] - 1)[..., None]  # (B, T - 1, 1) in -1..1
    ramp = 1 + rng.normal(0, 0.3, (n, 1, 1)) * phase
    gate = 1 + np.tanh(rng.normal(0, 4, (n, 1, 1)) * (phase - rng.uniform(-0.7, 0.7, (n, 1, 1))))
    pace = np.where(rng.random((n, 1, 1)) < 0.15, gate, ramp)

    wander = rng.normal(size=(n, 1, 7)) * phase + rng.normal(size=(n, 1, 7)) * (phase**2 - 1 / 3)
    own = np.abs(rates) * np.where(loose, 0.5, 0.2 * rng.random(n))[:, None]
    spill = np.abs(rates).max(axis=1) * loose * rng.uniform(0, 0.6, n)
    amounts = own + spill[:, None] * [1, 0.8, 0.5, 0.4, 0.3, 0.3, 0]
    return (rates[:, None] * pace + amounts[:, None] * wander) * np.diff(times_s)[..., None]


def draw_shake(
    rng: np.random.Generator, times_s: np.ndarray, speeds: np.ndarray, hands: np.ndarray | slice = slice(None)
) -> np.ndarray:
    """Steps (B, T - 1, 7) of tremor and sway, which grow with the move. Equal `hands` (B,) shake as much."""
    n = len(times_s)
    hertz = np.exp(rng.uniform(np.log(0.5), np.log(7), (n, 1, 7, 3)))
    waves = np.sin(2 * np.pi * (hertz * times_s[..., None, None] + rng.random((n, 1, 7, 3))))
    sizes = np.exp(rng.uniform(np.log(0.0002), np.log(0.004), n))[hands] + 0.015 * speeds * rng.random(n)
    offsets = (waves * rng.normal(size=(n, 1, 7, 3)) / hertz).sum(axis=-1) * [1, 1, 0.7, 0.3, 0.4, 0.2, 0]
    return np.diff(offsets, axis=1) * sizes[:, None, None]
