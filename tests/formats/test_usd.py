import numpy as np
import pytest
from gltf_files import area, corners

import dollygrip as dg

pytest.importorskip("pxr")

SQUARE = """int[] faceVertexCounts = [4]
int[] faceVertexIndices = [0, 1, 2, 3]
point3f[] points = [(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)]"""


def stage(folder, body, about='upAxis = "Z"\nmetersPerUnit = 1', name="a.usda"):
    (folder / name).write_text(f"#usda 1.0\n(\n{about}\n)\n{body}\n".replace("{ ", "{\n").replace(" }", "\n}"))
    return folder / name


def moved(x):
    return f'double3 xformOp:translate = ({x}, 0, 0)\nuniform token[] xformOpOrder = ["xformOp:translate"]'


@pytest.mark.parametrize("suffix", [".usda", ".usdc", ".usdz"])
def test_instances_in_centimetres_with_y_up(tmp_path, suffix):
    from pxr import Sdf, UsdUtils

    stage(tmp_path, f'def Xform "tile" {{ def Mesh "face" {{ {SQUARE} }} }}', 'defaultPrim = "tile"', "tile.usda")
    copies = (
        f'def Xform "copy{x}" (instanceable = true\nreferences = @./tile.usda@) {{ {moved(x)} }}' for x in (0, 300)
    )
    path = stage(tmp_path, "\n".join(copies), about="")
    if suffix == ".usdc":
        Sdf.Layer.FindOrOpen(str(path)).Export(str(path.with_suffix(suffix)))
    elif suffix == ".usdz":
        UsdUtils.CreateNewUsdzPackage(str(path), str(path.with_suffix(suffix)))
    vertices = np.concatenate([mesh.vertices for mesh in dg.load(path.with_suffix(suffix)).meshes])
    assert vertices.max(axis=0) == pytest.approx((3.01, 0, 0.01))
    assert len(vertices) == 8


def test_point_instancers_and_hidden_prims(tmp_path):
    body = f"""def PointInstancer "wood" {{ point3f[] positions = [(0, 0, 0), (5, 0, 0), (9, 0, 0)]
    int[] protoIndices = [0, 0, 0]
    int64[] invisibleIds = [2]
    rel prototypes = </wood/tree>
    def Mesh "tree" {{ {SQUARE}\n{moved(1)} }} }}
    def Cube "hidden" {{ token visibility = "invisible" }}
    def Cube "helper" {{ uniform token purpose = "guide" }}"""
    scene = dg.load(stage(tmp_path, body))
    assert area(scene) == pytest.approx(2)
    assert corners(scene).max(axis=(0, 1)) == pytest.approx((7, 1, 0))


@pytest.mark.parametrize("axis", "XYZ")
@pytest.mark.parametrize("kind", ["Cube", "Sphere", "Cylinder", "Cone", "Capsule", "Plane"])
def test_shapes_fill_the_extent_that_usd_gives_them(tmp_path, kind, axis):
    from pxr import Usd, UsdGeom

    sizes = f'uniform token axis = "{axis}"\ndouble radius = 0.7\ndouble width = 5'
    path = stage(tmp_path, f'def {kind} "shape" {{ {sizes} }}')
    points, opened = corners(dg.load(path)).reshape(-1, 3), Usd.Stage.Open(str(path))
    extent = UsdGeom.Boundable.ComputeExtentFromPlugins(UsdGeom.Boundable(opened.GetPrimAtPath("/shape")), 0)
    assert np.array([points.min(axis=0), points.max(axis=0)]) == pytest.approx(np.array(extent), abs=1e-6)


def test_keyed_and_skinned_prims_are_subjects_or_movers(tmp_path):
    body = f"""def Xform "cart" {{ double3 xformOp:translate.timeSamples = {{ 0: (0, 0, 0), 48: (6, 0, 0) }}
    uniform token[] xformOpOrder = ["xformOp:translate"]
    def Cube "crate" {{ double size = 1 }} }}
    def SkelRoot "hero" (prepend apiSchemas = ["SkelBindingAPI"]) {{ rel skel:skeleton = </hero/bones>
    def Skeleton "bones" (prepend apiSchemas = ["SkelBindingAPI"]) {{ uniform token[] joints = ["hips"]
    uniform matrix4d[] bindTransforms = [((1,0,0,0),(0,1,0,0),(0,0,1,0),(0,0,0,1))]
    uniform matrix4d[] restTransforms = [((1,0,0,0),(0,1,0,0),(0,0,1,0),(0,0,0,1))]
    rel skel:animationSource = </hero/bones/walk>
    def SkelAnimation "walk" {{ uniform token[] joints = ["hips"]
    quatf[] rotations = [(0.70710678, 0.70710678, 0, 0)]
    half3[] scales = [(1, 1, 1)]
    float3[] translations.timeSamples = {{ 0: [(0, 0, 0)], 48: [(0, 4, 0)] }} }} }}
    def Mesh "skin" (prepend apiSchemas = ["SkelBindingAPI"]) {{ {SQUARE}
    int[] primvars:skel:jointIndices = [0, 0, 0, 0] (interpolation = "vertex")
    float[] primvars:skel:jointWeights = [1, 1, 1, 1] (interpolation = "vertex") }} }}"""
    scene = dg.load(stage(tmp_path, body), subjects="hero")
    hero = scene.motions["hero"]
    assert (hero.times[-1], hero.height) == pytest.approx((2, 1), abs=1e-5)
    assert hero.positions[60] == pytest.approx((0.5, 2, 0), abs=1e-5)
    assert scene.movers["crate"].poses.at(np.array([1.0]))[0][0] == pytest.approx((3, 0, 0))


@pytest.mark.parametrize(
    ("reference", "cause"),
    [("../outside.usda", "outside its folder"), ("gone.usda", "missing"), ("https://example.invalid/a.usd", "address")],
)
def test_a_reference_that_cannot_be_followed_is_refused(tmp_path, reference, cause):
    stage(tmp_path, 'def Cube "box" {}', 'defaultPrim = "box"', "outside.usda")
    (tmp_path / "level").mkdir()
    with pytest.raises(dg.BadInput, match=cause):
        dg.load(stage(tmp_path / "level", f'def Cube "own" {{}}\ndef "more" (references = @{reference}@) {{}}'))


def test_a_cut_off_stage_is_refused(tmp_path):
    with pytest.raises(dg.BadInput, match=r"a\.usda: is cut off"):
        dg.load(stage(tmp_path, f'def Mesh "face" {{ {SQUARE[:70]}'))
