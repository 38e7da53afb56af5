import bpy
import numpy as np
import pytest
from numpy.testing import assert_allclose

LEVEL = """Graph(
    version: 1,
    world: (size: (2000, 1000), resolution: 65, sea_level: 20),
    view: (node: "tint"),
    parameters: {"relief": (default: 300, range: (0, 900))},
    nodes: {
        "hills": (kind: "noise", params: {"height": "$relief", "wavelength": 900}),
        "plan": (kind: "curves", params: {"curves": [
            {"role": "road", "name": "Track", "route": "drawn", "points": [(-800, 300), (0, 250), (800, 300)]},
            {"role": "summit", "name": "Peak", "points": [(500, -200)], "height": 400},
        ]}),
        "water": (kind: "rivers", inputs: {"height": "hills", "shapes": "plan.shapes"}),
        "land": (kind: "roads", inputs: {"height": "water"}),
        "tint": (kind: "colorize", inputs: {"field": "land"}),
        "trees": (kind: "scatter", inputs: {"height": "land"}, params: {"spacing": 70}),
    },
)
"""


def positions(mesh):
    return np.array([vertex.co for vertex in mesh.vertices])


def instances():
    found = bpy.context.evaluated_depsgraph_get().object_instances
    return [
        (one.object.data.name, one.matrix_world.translation.copy())
        for one in found
        if one.is_instance and "Cuesta" in one.object.data.name
    ]


@pytest.fixture
def file(tmp_path):
    (tmp_path / "level.ron").write_text(LEVEL)
    return tmp_path / "level.ron"


@pytest.fixture
def land(file):
    assert bpy.ops.cuesta.add(filepath=str(file), resolution=65) == {"FINISHED"}
    return bpy.context.object


@pytest.fixture
def expected(extension, file):
    """The heights that Cuesta gives for the file as it is, with some parameters set."""
    import cuesta

    def heights(**params):
        graph = cuesta.Graph.load(file)
        for name, value in params.items():
            graph.set(name.replace("__", "."), value)
        return extension.live.engine().evaluate(graph, "land").ravel()

    return heights


def test_the_terrain_is_at_true_scale_with_north_along_y(land, expected):
    found = positions(land.data)
    assert_allclose([found[0, :2], found[-1, :2]], [(-1000, 500), (1000, -500)])
    assert_allclose(found[:, 2], expected())
    assert all(face.normal.z > 0 for face in land.data.polygons) and not land.data.validate()
    assert np.ptp([one.color[0] for one in land.data.color_attributes["Color"].data]) > 0.05
    assert land.data.materials[0].name == "Cuesta ground"


def test_a_scene_in_centimetres_gets_the_same_size(file):
    bpy.context.scene.unit_settings.scale_length = 0.01
    bpy.ops.cuesta.add(filepath=str(file), resolution=9)
    assert bpy.context.object.dimensions.x == pytest.approx(200_000)


def test_water_curves_and_instances_lie_on_the_terrain(extension, land, file):
    import cuesta

    engine, graph = extension.live.engine(), cuesta.Graph.load(file)
    parts = {child.name.removeprefix("level "): child for child in land.children}
    assert tuple(parts["Peak"].location) == (500, -200, 400)

    surface = engine.evaluate(graph, "land") + engine.evaluate(graph, "water.depth")
    water = parts["water"].data
    deep = [
        vertex.co
        for vertex, depth in zip(water.vertices, water.attributes["depth"].data, strict=True)
        if depth.value > 0
    ]
    wanted = [max(surface[round((500 - y) / 31.25), round((x + 1000) / 31.25)], 20) for x, y, _ in deep]
    assert len(deep) > 20 and np.allclose([z for *_, z in deep], wanted)

    features = engine.shapes(graph, "land.shapes")["features"]
    (road,) = (one for one in features if one["properties"]["role"] == "road")
    assert_allclose(
        [point.co.xyz for point in parts["Track"].data.splines[0].points], road["geometry"]["coordinates"], atol=1e-3
    )
    ribbon = parts["Track"].evaluated_get(bpy.context.evaluated_depsgraph_get()).to_mesh()
    assert np.median([face.normal.z for face in ribbon.polygons]) > 0.9
    assert (ribbon.vertices[0].co - ribbon.vertices[1].co).length == pytest.approx(
        road["properties"]["widths"][0], rel=0.01
    )

    points, placed = engine.points(graph, "trees"), instances()
    assert {name for name, _ in placed} == {"Cuesta broadleaf", "Cuesta conifer"}
    assert_allclose(sorted(tuple(at) for _, at in placed), sorted(points[["x", "y", "z"]].tolist()), atol=1e-3)


def test_the_stand_ins_follow_the_model_until_the_user_has_models(land, settle):
    land.cuesta.settings["trees.model"]["value"] = "rocks"
    settle()
    assert {name for name, _ in instances()} == {"Cuesta rock"}
    models, holder = bpy.data.collections.new("Mine"), bpy.data.objects["level trees"]
    models.objects.link(bpy.data.objects.new("Oak", bpy.data.meshes["Cuesta conifer"]))
    modifier = holder.modifiers["Instances"]
    socket = modifier.node_group.interface.items_tree["Models"].identifier
    if bpy.app.version < (5, 2):
        modifier[socket] = models
    else:
        getattr(modifier.properties.inputs, socket).value = models
    land.cuesta.settings["trees.model"]["value"] = "bushes"
    settle()
    assert {name for name, _ in instances()} == {"Cuesta conifer"}


def test_a_parameter_updates_it_in_place(land, expected, settle):
    mesh, children, own = land.data, set(land.children), bpy.data.materials.new("Mine")
    mesh.materials[0] = own
    land.cuesta.settings["relief"]["value"] = 500.0
    land.cuesta.settings["hills.wavelength"]["value"] = 700.0
    settle()
    assert_allclose(positions(mesh)[:, 2], expected(relief=500, hills__wavelength=700))
    assert (land.data, mesh.materials[0]) == (mesh, own) and children <= set(land.children)
    assert "hills.height" not in land.cuesta.settings
    assert land.cuesta.settings["relief"].id_properties_ui("value").as_dict()["max"] == 900

    bpy.ops.cuesta.reset(setting="relief")
    settle()
    assert_allclose(positions(mesh)[:, 2], expected(hills__wavelength=700))


def test_saving_the_graph_updates_it_and_keeps_overrides_through_a_fault(land, file, expected, settle):
    land.cuesta.settings["relief"]["value"] = 500.0
    settle()
    before = positions(land.data)
    for broken, words in [
        (LEVEL[:200], "level.ron"),
        (LEVEL.replace('"noise"', '"nose"'), '"hills"'),
        (LEVEL.replace('"field": "land"', '"field": "lnd"'), '"tint"'),
    ]:
        file.write_text(broken)
        settle()
        assert words in land.cuesta.error and (positions(land.data) == before).all()
    file.write_text(LEVEL.replace('"wavelength": 900', '"wavelength": 650'))
    settle()
    assert (land.cuesta.error, land.cuesta.settings["hills.wavelength"]["value"]) == ("", 650)
    assert_allclose(positions(land.data)[:, 2], expected(relief=500))


def test_a_reopened_file_keeps_its_terrain_and_follows_the_graph(extension, land, file, expected, settle):
    land.cuesta.settings["relief"]["value"] = 123.4
    settle()
    bpy.ops.wm.save_as_mainfile(filepath=str(file.with_suffix(".blend")))
    bpy.ops.wm.open_mainfile(filepath=str(file.with_suffix(".blend")))
    extension.live.tick()
    assert extension.live.job is None and instances()
    file.write_text(LEVEL.replace("sea_level: 20", "sea_level: 20, seed: 5"))
    settle()
    assert_allclose(positions(bpy.data.objects["level"].data)[:, 2], expected(relief=123.4))


def sculpt(land):
    land.data.vertices[7].co.z = 9999


def paint(land):
    land.data.color_attributes["Color"].data[7].color = (1, 0, 1, 1)


def group_and_resize(land):
    land.vertex_groups.new().add([7], 1, "REPLACE")
    land.cuesta.resolution = 33


@pytest.mark.parametrize("work", [sculpt, paint, group_and_resize, lambda land: land.shape_key_add()])
def test_work_by_hand_is_not_overwritten(land, expected, settle, work):
    work(land)
    before = positions(land.data)
    land.cuesta.settings["relief"]["value"] = 500.0
    settle()
    assert (positions(land.data) == before).all() and "by hand" in land.cuesta.error
    land.cuesta.resolution = 65
    bpy.ops.cuesta.update()
    assert_allclose(positions(land.data)[:, 2], expected(relief=500))
    bpy.ops.cuesta.detach()
    assert not land.cuesta.path and land.children


def only(chosen):
    bpy.ops.object.select_all(action="DESELECT")
    chosen.select_set(True)
    bpy.context.view_layer.objects.active = chosen


def test_copied_converted_and_edited_parts_are_the_users(land, expected, settle):
    water, track = bpy.data.objects["level water"], bpy.data.objects["level Track"]
    only(water)
    bpy.ops.object.duplicate()
    mine = bpy.context.object
    mine.name = "A lake"
    only(track)
    bpy.ops.object.convert(target="MESH")
    before = [positions(one.data) for one in (mine, track, land)]
    only(water)
    bpy.ops.object.mode_set(mode="EDIT")
    land.cuesta.settings["relief"]["value"] = 500.0
    settle()
    assert (positions(land.data) == before[2]).all()
    bpy.ops.object.mode_set(mode="OBJECT")
    settle()
    assert_allclose(positions(land.data)[:, 2], expected(relief=500))
    assert (positions(mine.data) == before[0]).all() and (positions(track.data) == before[1]).all()
    assert positions(water.data).tolist() != before[0].tolist()


def test_a_linked_copy_goes_its_own_way_with_its_own_settings(land, expected, settle):
    bpy.ops.object.duplicate(linked=True)
    other = bpy.context.object
    other.cuesta.settings["hills.fractal"]["value"] = "ridged"
    settle()
    assert_allclose(positions(other.data)[:, 2], expected(hills__fractal="ridged"))
    assert_allclose(positions(land.data)[:, 2], expected())
    assert other.children and not land.cuesta.error


def test_an_override_outlasts_the_absence_of_its_node(land, file, expected, settle):
    land.cuesta.settings["hills.wavelength"]["value"] = 700.0
    for text in (LEVEL.replace('"hills"', '"downs"'), LEVEL):
        file.write_text(text)
        settle()
    assert_allclose(positions(land.data)[:, 2], expected(hills__wavelength=700))


def test_the_graph_is_found_wherever_the_file_is_saved(land, file):
    (file.parent / "sub").mkdir()
    for name, copy, path in [
        ("a", False, "//level.ron"),
        ("sub/b", True, "//level.ron"),
        ("sub/c", False, "//../level.ron"),
    ]:
        bpy.ops.wm.save_as_mainfile(filepath=str(file.parent / f"{name}.blend"), copy=copy)
        assert land.cuesta.path == path
    bpy.ops.wm.open_mainfile(filepath=str(file.parent / "sub/b.blend"))
    assert bpy.data.objects["level"].cuesta.path == "//../level.ron"


def test_a_graph_that_cannot_be_shown_adds_nothing(file):
    file.write_text("Graph(")
    with pytest.raises(RuntimeError, match="level.ron"):
        bpy.ops.cuesta.add(filepath=str(file))
    assert not bpy.data.objects


def test_the_panel_shows_properties_that_exist(extension, land):
    shown = []

    class Layout:
        """Blender draws panels only in a window."""

        def prop(self, owner, name, **_):
            owner.path_resolve(name)
            shown.append(owner.name or name)

        def panel(self, *_, **__):
            return self, self

        def __getattr__(self, name):
            assert name in bpy.types.UILayout.bl_rna.functions
            return lambda *_, **__: Layout()

    panel = type("Panel", (), {"layout": Layout()})()
    extension.panels.TerrainPanel.draw(panel, bpy.context)
    assert {"path", "world seed", "relief", "water.meander", "trees.spacing"} <= set(shown)
