"""What can go wrong."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal


@dataclass(frozen=True)
class Fault:
    """One thing that is wrong, with its place as far as that is known."""

    message: str
    node: str | None
    parameter: str | None
    file: Path | None
    line: int | None
    kind: Literal["invalid", "overwrites_input", "not_frozen", "over_budget", "out_of_memory"]

    def __str__(self) -> str:
        if self.file:
            source = f"{self.file}:{self.line}" if self.line else str(self.file)
        else:
            source = f"line {self.line}" if self.line else ""
        names = [f'{what} "{name}"' for what, name in [("node", self.node), ("parameter", self.parameter)] if name]
        return ": ".join(part for part in [source, ", ".join(names), self.message] if part)


class Error(Exception):
    """The base of Cuesta's exceptions."""


class GraphError(Error):
    """Something is wrong with a graph, a node, a file or provided data. `faults` has everything that was found."""

    def __init__(self, faults: Sequence[Fault]) -> None:
        super().__init__(tuple(faults))
        self.faults = tuple(faults)

    @property
    def node(self) -> str | None:
        """The node of the first fault."""
        return self.faults[0].node

    @property
    def cause(self) -> str:
        """The message of the first fault, without its place."""
        return self.faults[0].message

    def __str__(self) -> str:
        return "\n".join(map(str, self.faults))


class GpuError(Error):
    """No GPU could be started, or it failed outside any node."""


class TerrainWarning(UserWarning):
    """Nothing failed, but the result may not be what was meant. The command line prints the same warnings."""


def warn(messages: Sequence[str]) -> None:
    """Called from a method of `Engine`, on behalf of that method's caller."""
    for message in messages:
        warnings.warn(message, TerrainWarning, stacklevel=3)
