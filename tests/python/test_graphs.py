import copy
import dataclasses
import json
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import cuesta


def test_saving_changes_only_what_was_edited(graph, file):
    before = file.read_text()
    graph.provide("land", np.zeros((2, 2)))
    graph.set("scree.angle", np.float32(25))
    graph.set("relief", 450)
    with pytest.raises(cuesta.GraphError, match="without_data=True"):
        graph.save(file)
    assert file.read_text() == before
    graph.save(file, without_data=True)
    assert file.read_text() == before.replace('"angle": 20', '"angle": 25').replace("default: 300", "default: 450")
    assert str(graph) == file.read_text()


def test_a_graph_made_in_python_opens_on_the_command_line(tmp_path, command):
    graph = cuesta.Graph((4000, 2000), 65, seed=2**53 - 1, sea_level=0, wrap="east_west")
    graph.add("scree", "thermal", {"height": graph.add("land", "noise", height=900)}, angle=30)
    name = graph.expose("land", "height")
    graph.save(tmp_path / "made.ron")
    assert b"ok" in command("check", "made.ron", "--set", f"{name}=500")
    again = cuesta.Graph.load(tmp_path / "made.ron")
    assert (again.world, again.get(name), again.parameters[name].unit) == (graph.world, 900, "m")


def test_edits_follow_the_wires(graph):
    graph.add("soft", "blur", {"field": "land"})
    graph.connect("scree", "height", "soft")
    other = copy.deepcopy(graph)
    graph.rename("land", "hills")
    graph.bypass("scree")
    assert graph.nodes["soft"].inputs == {"field": "hills"}
    graph.remove("soft")
    assert graph.nodes["scree"] == cuesta.Node("thermal", {"height": "hills"}, {"angle": 20}, bypassed=True)
    assert other.nodes["scree"].inputs == {"height": "soft"}
    with pytest.raises(cuesta.GraphError, match="loop"):
        other.connect("soft", "field", "scree")


def test_a_value_is_the_one_in_use(graph):
    graph.add("valleys", "erode", {"height": "land"}, preset="canyons")
    assert [graph.get(name) for name in ("land.height", "valleys.plateaus", "valleys.sea_level")] == [300, 1, "auto"]
    assert (graph.parameters["relief"].limits, graph.parameters["relief"].help) == ([0, 900], "How tall the hills are.")


def test_a_path_object_is_relative_to_the_working_directory_and_text_to_the_graph(graph, file, monkeypatch):
    (file.parent / "sub").mkdir()
    monkeypatch.chdir(file.parent / "sub")
    graph.add("a", "import", path=Path("$a.png"))
    graph.add("b", "import", path="b.png")
    assert set(graph.files) == {file, file.parent / "sub/$a.png", file.parent / "b.png"}


def test_the_catalogue_is_the_command_lines(command):
    listed = json.loads(command("nodes", "--json"))
    kinds = cuesta.kinds()
    assert list(kinds) == [kind["kind"] for kind in listed]
    for kind in listed:
        assert [dataclasses.asdict(param) for param in kinds[kind["kind"]].params.values()] == kind["params"]
    assert next(iter(cuesta.kinds("hydraulic erosion"))) == "erode"
    assert "parameter hillslope = 100 (number, m): Length of slope" in str(cuesta.kind("erode"))


def test_a_fault_has_its_node_and_cause(graph, file, engine):
    graph.set("scree.angle", 500)
    with pytest.raises(cuesta.GraphError) as raised:
        engine.evaluate(graph, "scree")
    error = pickle.loads(pickle.dumps(raised.value))
    (fault,) = error.faults
    assert (error.node, fault.parameter, fault.file, fault.line) == ("scree", "angle", file, 8)
    assert "out of range" in error.cause
    assert str(error) == f'{file}:8: node "scree", parameter "angle": {error.cause}'


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda graph: graph.set("scree.angel", 3), cuesta.GraphError, 'did you mean "angle"'),
        (lambda graph: graph.set("releif", 3), cuesta.GraphError, 'did you mean "relief"'),
        (lambda graph: graph.set("relief", float("nan")), ValueError, "finite"),
        (lambda graph: graph.set("relief", None), TypeError, "auto"),
        (lambda graph: graph.add("a", "erode", height="land"), TypeError, "is an input"),
        (lambda graph: graph.set_world(size=4000), ValueError, "pair of metres"),
        (lambda graph: graph.remove("scre"), cuesta.GraphError, 'did you mean "scree"'),
        (lambda graph: graph.connect("scree", "heigth", "land"), cuesta.GraphError, 'did you mean "height"'),
        (lambda graph: graph.set_world(wrap="yes"), ValueError, "east_west"),
        (lambda _: cuesta.Graph.load("absent.ron"), cuesta.GraphError, "absent.ron"),
        (lambda _: cuesta.kind("erod"), cuesta.GraphError, 'did you mean "erode"'),
        (lambda _: cuesta.Engine(adapter="no such card"), cuesta.GpuError, "no such card"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(graph, call, error, words):
    before = str(graph)
    with pytest.raises(error, match=words):
        call(graph)
    assert str(graph) == before


def test_the_wheels_command_is_the_program(command, file):
    def run(*words):
        code = "import sys; from cuesta.command import main; sys.exit(main())"
        return subprocess.run([sys.executable, "-c", code, *words], capture_output=True)

    assert run("--version").stdout == command("--version") == f"cuesta {cuesta.__version__}\n".encode()
    assert [run("check", file).returncode, run("check", "absent.ron").returncode, run("biuld").returncode] == [0, 1, 2]
