"""Terrain from a graph of nodes, computed on the GPU.

    import cuesta

    graph = cuesta.Graph.load("land.ron")
    heights = cuesta.Engine().evaluate(graph, "valleys", resolution=513)

Lengths are metres. Positions are east and north of the world's centre, and an array's first row is the northernmost.
"""

import os
import sys

from . import _native
from .catalogue import Input, Kind, Output, Param, kind, kinds
from .engine import Engine
from .errors import Error, Fault, GpuError, GraphError, TerrainWarning
from .graph import Graph, Node, World
from .results import Ledger, NodeReport, Picture, Report, Scatter, Scene
from .simulation import Simulation

__version__ = _native.VERSION
__all__ = [
    "Engine",
    "Error",
    "Fault",
    "GpuError",
    "Graph",
    "GraphError",
    "Input",
    "Kind",
    "Ledger",
    "Node",
    "NodeReport",
    "Output",
    "Param",
    "Picture",
    "Report",
    "Scatter",
    "Scene",
    "Simulation",
    "TerrainWarning",
    "World",
    "kind",
    "kinds",
]

# Outside a desktop, Mesa's device-ordering layer prints errors about Wayland that mean nothing here.
if sys.platform == "linux" and "XDG_RUNTIME_DIR" not in os.environ:
    os.environ.setdefault("NODEVICE_SELECT", "1")
