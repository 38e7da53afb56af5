"""The tests of the Python module. `scripts/test` builds it, and names the command to compare it with in CUESTA."""

import os
import subprocess

import pytest

import cuesta

LAND = """// A comment that must survive.
Graph(
    version: 1,
    world: (size: (2000, 1000), resolution: 33, seed: 3, sea_level: 40),
    parameters: {"relief": (default: 300, range: (0, 900), help: "How tall the hills are.")},
    nodes: {
        "land": (kind: "noise", params: {"height": "$relief", "wavelength": 900}),
        "scree": (kind: "thermal", inputs: {"height": "land"}, params: {"angle": 20}),
        "tint": (kind: "colorize", inputs: {"field": "land"}),
        "plan": (kind: "curves", params: {"curves": [
            {"role": "summit", "name": "Peak", "points": [(300, 200)], "height": 500},
            {"role": "ridge", "points": [(-800, -300), (-200, 100)]},
        ]}),
        "heights": (kind: "export", inputs: {"field": "scree"}, params: {"path": "h.r32"}),
        "lines": (kind: "export_shapes", inputs: {"shapes": "plan.shapes"}),
        "trees": (kind: "scatter", inputs: {"height": "land"}, params: {"spacing": 90}),
    },
)
"""


@pytest.fixture(scope="session")
def engine():
    return cuesta.Engine()


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "länd.ron"
    path.write_text(LAND, newline="")
    return path


@pytest.fixture
def graph(file):
    return cuesta.Graph.load(file)


@pytest.fixture
def command(tmp_path):
    def run(*words):
        program = os.environ.get("CUESTA", "cuesta")
        return subprocess.run([program, *map(str, words)], cwd=tmp_path, check=True, capture_output=True).stdout

    return run
