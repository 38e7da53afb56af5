import bpy
import numpy as np
import pytest
from numpy.testing import assert_allclose

SIDE = 65


def positions(subject):
    return np.array([subject.matrix_world @ vertex.co for vertex in subject.data.vertices])


def attribute(subject, name):
    return np.array([one.value for one in subject.data.attributes[name].data])


@pytest.fixture
def hill():
    """A grid 2 m wide, sculpted into a hill with a shoulder in the north-east."""
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=SIDE - 1, y_subdivisions=SIDE - 1, size=2, location=(5, 3, 1))
    for vertex in bpy.context.object.data.vertices:
        x, y, _ = vertex.co
        vertex.co.z = 0.5 * np.exp(-3 * (x * x + y * y)) + 0.2 * np.exp(-9 * ((x - 0.5) ** 2 + (y - 0.4) ** 2))
    bpy.context.view_layer.update()
    return bpy.context.object


def test_a_grid_is_eroded_as_cuesta_erodes_its_heights(extension, hill):
    import cuesta

    before = positions(hill)
    assert bpy.ops.cuesta.erode(seed=4) == {"FINISHED"}
    after = positions(hill)
    assert_allclose(after[:, :2], before[:, :2])

    # Blender's grid starts in the south.
    def rows(values):
        return values.reshape(SIDE, SIDE)[::-1]

    graph, engine = cuesta.Graph((2000, 2000), SIDE, seed=4), extension.live.engine()
    graph.add("it", "erode", {"height": graph.provide("land", 1000 * rows(before[:, 2] - before[:, 2].min()))})
    change = engine.evaluate(graph, "it") - engine.evaluate(graph, "land")
    assert np.ptp(change) > 20
    pairs = [(after[:, 2] - before[:, 2], change)]
    pairs += [(attribute(hill, name), engine.evaluate(graph, f"it.{name}")) for name in ("flow", "soil")]
    for found, wanted in pairs:
        assert np.corrcoef(rows(found).ravel(), wanted.ravel())[0, 1] > 0.9
    assert 1000 * np.std(pairs[0][0]) == pytest.approx(np.std(change), rel=0.1)


def test_it_can_be_undone_and_redone(hill):
    before = positions(hill)
    bpy.ops.ed.undo_push(message="Sculpted")
    bpy.ops.cuesta.erode("EXEC_DEFAULT", True)
    after = positions(hill)
    bpy.ops.ed.undo()
    assert (positions(bpy.context.object) == before).all() and "flow" not in bpy.context.object.data.attributes
    bpy.ops.ed.redo()
    assert (positions(bpy.context.object) == after).all() and (after != before).any()


def test_a_turned_solid_is_eroded_from_above_in_sculpt_mode():
    bpy.ops.mesh.primitive_ico_sphere_add(subdivisions=5, rotation=(1, 0.5, 0))
    ball = bpy.context.object
    ball.scale = (3, 2, 2)
    bpy.ops.object.mode_set(mode="SCULPT")
    before = positions(ball)
    bpy.ops.cuesta.erode()
    moved = positions(ball) - before
    assert ball.mode == "SCULPT" and np.abs(moved[:, :2]).max() < 1e-5
    assert np.abs(moved[before[:, 2] > 0.5, 2]).max() > 0.02 and not moved[before[:, 2] < -1.5].any()


def test_a_sculpt_mask_protects_the_mesh(hill):
    before = positions(hill)
    is_masked = before[:, 0] < 5
    hill.data.attributes.new(".sculpt_mask", "FLOAT", "POINT").data.foreach_set("value", is_masked.astype(np.float32))
    bpy.ops.cuesta.erode()
    moved = positions(hill) - before
    assert not moved[is_masked].any() and moved[~is_masked].any()


def test_what_would_hide_the_erosion_is_refused(hill):
    hill.shape_key_add()
    with pytest.raises(RuntimeError, match="shape keys"):
        bpy.ops.cuesta.erode()
    hill.shape_key_clear()
    hill.data.clear_geometry()
    with pytest.raises(RuntimeError, match="no faces"):
        bpy.ops.cuesta.erode()


@pytest.mark.parametrize("name", ["a.glb", "a.gltf", "a.obj"])
def test_blenders_exports_are_imported_from_above(extension, hill, tmp_path, name):
    import cuesta

    if name == "a.obj":
        bpy.ops.wm.obj_export(filepath=str(tmp_path / name))
    else:
        bpy.ops.export_scene.gltf(
            filepath=str(tmp_path / name), export_format="GLB" if name == "a.glb" else "GLTF_SEPARATE"
        )
    graph = cuesta.Graph((2, 2), SIDE)
    graph.add("mesh", "import", path=tmp_path / name, fit="true_scale", size=(SIDE, SIDE))
    assert_allclose(extension.live.engine().evaluate(graph, "mesh")[::-1].ravel(), positions(hill)[:, 2], atol=1e-5)
