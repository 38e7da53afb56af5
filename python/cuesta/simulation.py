"""Water, lava, wind, snow and droplets, a step at a time."""

import json
from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from . import _native
from .results import Ledger, Map

Progress: TypeAlias = Callable[[float, str], object]


class Simulation:
    """A run of a time-stepped node, from `Engine.simulate`.

    Until it is steered, its outputs after `n` steps are those of the node with `steps` set to `n`.
    """

    def __init__(self, native: _native.Simulation) -> None:
        self._native = native

    @property
    def steps(self) -> int:
        """The steps taken so far."""
        return self._native.clock()[0]

    @property
    def length(self) -> int:
        """The steps in the node's whole run. The simulation can go further."""
        return self._native.clock()[1]

    @property
    def step_seconds(self) -> float | None:
        """The simulated seconds in a step of `water` or `lava`. The other kinds keep no clock."""
        return self._native.clock()[2]

    def step(self, count: int = 1, *, progress: Progress | None = None) -> None:
        """Takes `count` steps. After Ctrl-C, `steps` says how far it came, and it can go on."""
        self._native.step(count, progress)

    def field(self, output: str) -> Map:
        """One of the node's outputs as it is now, such as `"height"` or `"depth"`."""
        return np.asarray(self._native.field(output))

    def raise_ground(self, centre: tuple[float, float], radius: float, metres: float) -> None:
        """Raises a round hill by `metres` at its centre, or digs a pit if that is negative."""
        self._native.raise_ground(centre, radius, metres)

    def add_source(self, place: tuple[float, float], rate: float, radius: float | None = None) -> None:
        """Opens a spring of `water` or a vent of `lava` that gives `rate` cubic metres a second."""
        self._native.add_source((place, rate, radius))

    def remove_source(self, place: tuple[float, float], rate: float, radius: float | None = None) -> bool:
        """Closes the source that was added with the same arguments, and says whether there was one."""
        return self._native.remove_source((place, rate, radius))

    def ledger(self) -> Ledger:
        """The account of the ground so far."""
        return Ledger(**json.loads(self._native.ledgers())[0])

    def water_ledger(self) -> Ledger | None:
        """The account of the water so far, if the node is `water`."""
        fields = json.loads(self._native.ledgers())[1]
        return None if fields is None else Ledger(**fields)
