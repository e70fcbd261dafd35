"""The triangles of an OBJ, glTF or GLB file, read by trimesh.

trimesh is given a checked copy of the geometry, and never a path: it can open no file and fetch no address.
The checks also catch what it would misread in silence, or spend unlimited memory on.
"""

import base64
import io
import re
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal, TypeAlias
from urllib.parse import unquote

import numpy as np
import shapely
from pydantic import Field
from pydantic_core import from_json
from trimesh.exchange.gltf import load_gltf
from trimesh.exchange.obj import load_obj

from fieldcraft.core.errors import InputError
from fieldcraft.core.files import MAX_FILE_BYTES, is_file, read_bytes, read_text, resolve_reference
from fieldcraft.core.tables import Floats
from fieldcraft.maps.geometry.shapes import polygon
from fieldcraft.maps.limits import MAX_ELEMENTS, MAX_FILE_NUMBER, MAX_NESTING, MAX_WALL_EDGES, check_total
from fieldcraft.maps.parsing import Coordinate, FileSchema, UInt32, read_json, validate

MAX_TRIANGLES = MAX_WALL_EDGES // 3

_EXPORT_AGAIN = "Export it again."


def read_triangles(path: Path) -> Floats:
    """A file's triangles in its world coordinates, as an array indexed by [triangle, corner, axis]."""
    triangles = _read_obj(path) if path.suffix.lower() == ".obj" else _read_gltf(path)
    if not len(triangles):
        raise InputError("The file holds no faces. Export the navigation mesh with its faces.")
    if not (np.abs(triangles) <= MAX_FILE_NUMBER).all():
        raise InputError(f"Coordinates must be finite numbers within {MAX_FILE_NUMBER:g} of zero.")
    return triangles


def _check_triangles(count: int) -> None:
    check_total(count, MAX_TRIANGLES, "triangles", "Export only the navigation mesh, or simplify it.")


# OBJ

_NUMBER = r"[-+]?(?:[0-9]++\.?+[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]++)?"
_VERTEX = re.compile(rf"({_NUMBER})\s++({_NUMBER})\s++({_NUMBER})(?:\s++{_NUMBER})*+\s*+")
_CORNER = re.compile(r"(-?[0-9]{1,10})(?:/[-0-9/]*+)?")
_STATEMENT = re.compile(r"^[^\S\n]*+([vf])(?![^\s#])[^\S\n]*+((?:[^\n#\\]++|\\\n?)*+)", re.MULTILINE)


def _read_obj(path: Path) -> Floats:
    text = read_text(path, errors="replace")  # only comments and names can hold other than ASCII
    vertices, faces = _obj_statements(text)
    if not faces:
        return np.empty((0, 3, 3))
    lines = [*(f"v {vertex}" for vertex in vertices), *(f"f {a} {b} {c}" for a, b, c in _fans(faces))]
    [mesh] = load_obj(io.StringIO("\n".join(lines)), skip_materials=True)["geometry"].values()
    fans = np.split(
        mesh["vertices"][mesh["faces"]], np.cumsum([len(face) - 2 for face in faces[:-1]], dtype=int)
    )
    is_sound = (np.abs(mesh["vertices"]) <= MAX_FILE_NUMBER).all()
    return np.concatenate([_unfolded(fan) if len(fan) > 1 and is_sound else fan for fan in fans])


def _obj_statements(text: str) -> tuple[list[str], list[list[int]]]:
    """Each vertex as "x y z", and each face as indices from 1.

    trimesh skips a line that is indented or has tabs, and counts a negative index from the end of the file,
    where OBJ counts it from the face.
    """
    vertices: list[str] = []
    faces: list[list[int]] = []
    highest = (0, 0)  # the largest index, and where in the text it is
    triangles = 0

    def error(cause: str, position: int) -> InputError:
        return InputError(f"{cause} Correct it, or export it again.", line=text.count("\n", 0, position) + 1)

    for statement in _STATEMENT.finditer(text):
        words = statement[2].replace("\\\n", " ")
        if statement[1] == "v":
            if not (vertex := _VERTEX.fullmatch(words)):
                raise error(
                    f"A vertex needs three numbers, such as 1.5 0 2, not {words[:40]!r}.", statement.start()
                )
            vertices.append(" ".join(vertex.groups()))
            check_total(len(vertices), MAX_ELEMENTS, "vertices", "Export only the navigation mesh.")
            continue
        corners = words.split(maxsplit=MAX_TRIANGLES + 2)
        _check_triangles(triangles := triangles + len(corners) - 2)
        indices = [int(corner[1]) if corner else 0 for corner in map(_CORNER.fullmatch, corners)]
        faces.append([index + len(vertices) + 1 if index < 0 else index for index in indices])
        if len(corners) < 3 or min(faces[-1]) < 1:
            raise error(
                f"A face needs three or more vertices, counted from 1, not {words[:40]!r}.", statement.start()
            )
        highest = max(highest, (max(faces[-1]), statement.start()))
    if highest[0] > len(vertices):
        raise error(f"A face uses vertex {highest[0]}, and the file has {len(vertices):,}.", highest[1])
    return vertices, faces


def _fans(faces: list[list[int]]) -> Iterator[tuple[int, int, int]]:
    return ((face[0], face[k], face[k + 1]) for face in faces for k in range(1, len(face) - 1))


def _unfolded(fan: Floats) -> Floats:
    """The triangles of a face, from its fan. The fan of a concave face folds over, and covers too much."""
    (ax, az), (bx, bz) = (fan[:, 1:, ::2] - fan[:, :1, ::2]).transpose(1, 2, 0)
    turns = ax * bz - az * bx
    if turns.min() >= 0 or turns.max() <= 0:
        return fan
    ring = np.vstack([fan[0, :2], fan[:, 2]])
    pieces = shapely.get_parts(shapely.constrained_delaunay_triangles(polygon(ring[:, ::2])))
    corners = shapely.get_coordinates(pieces).reshape(-1, 4, 2)[:, :3].reshape(-1, 2)
    tree = shapely.STRtree(np.asarray(shapely.points(ring[:, ::2])))
    heights = ring[tree.nearest(np.asarray(shapely.points(corners))), 1]
    return np.insert(corners, 1, heights, axis=1).reshape(-1, 3, 3)


# glTF. The schema names only what shapes the geometry, and trimesh sees nothing else.

_GLB_HEADER = struct.Struct("<4sII")  # signature, version, length
_GLB_CHUNK = struct.Struct("<I4s")  # length, type
_TRIANGLES = 4
_TRIANGLE_STRIP = 5
_TRIANGLE_FAN = 6
_FLOAT = 5126
_APPEARANCE_EXTENSION = re.compile(r"[A-Z]+_(materials?|textures?|lights?)_.*")

_Vector3: TypeAlias = tuple[Coordinate, Coordinate, Coordinate]


class _Buffer(FileSchema):
    uri: str | None = None  # absent for the binary chunk of a GLB file


class _BufferView(FileSchema):
    buffer: UInt32
    start: UInt32 = Field(0, alias="byteOffset")
    length: UInt32 = Field(alias="byteLength")
    stride: Annotated[int, Field(ge=1, le=252)] | None = Field(None, alias="byteStride")


class _Accessor(FileSchema):
    view: UInt32 | None = Field(None, alias="bufferView")
    start: UInt32 = Field(0, alias="byteOffset")
    component_type: int = Field(alias="componentType")
    count: UInt32
    type: str
    sparse: Any = None


class _Attributes(FileSchema):
    position: UInt32 | None = Field(None, alias="POSITION")


class _Primitive(FileSchema):
    attributes: _Attributes
    indices: UInt32 | None = None
    mode: Literal[0, 1, 2, 3, 4, 5, 6] = 4


class _Mesh(FileSchema):
    primitives: list[_Primitive]


class _Node(FileSchema):
    mesh: UInt32 | None = None
    children: list[UInt32] = Field(default_factory=list)
    matrix: Annotated[list[Coordinate], Field(min_length=16, max_length=16)] | None = None
    translation: _Vector3 | None = None
    rotation: tuple[Coordinate, Coordinate, Coordinate, Coordinate] | None = None
    scale: _Vector3 | None = None
    extensions: dict[str, Any] = Field(default_factory=dict, exclude=True)


class _Scene(FileSchema):
    nodes: list[UInt32] = Field(default_factory=list)


class _Asset(FileSchema):
    version: str


class _Gltf(FileSchema):
    asset: _Asset
    required: list[str] = Field(default_factory=list, alias="extensionsRequired")
    buffers: list[_Buffer] = Field(default_factory=list)
    views: list[_BufferView] = Field(default_factory=list, alias="bufferViews")
    accessors: list[_Accessor] = Field(default_factory=list)
    meshes: list[_Mesh] = Field(default_factory=list)
    nodes: list[_Node] = Field(default_factory=list)
    scenes: list[_Scene] = Field(default_factory=list)
    scene: UInt32 = 0


def files_of_mesh(path: Path) -> set[Path]:
    """Every file that reading a mesh opens: itself, and any buffers, which are in its folder or below."""
    buffers = [] if path.suffix.lower() == ".obj" else _open_gltf(path)[0].buffers
    uris = (buffer.uri for buffer in buffers if buffer.uri and not buffer.uri.startswith("data:"))
    return {path, *(_buffer_file(path, uri) for uri in uris)}


def _read_gltf(path: Path) -> Floats:
    document, chunk = _open_gltf(path)
    try:
        _keep_only_placed_triangles(document)
        if not document.accessors:
            return np.empty((0, 3, 3))
        buffers = _read_buffers(document, path, chunk)
        document.buffers = [_Buffer(uri=name) for name in buffers]
        header = io.StringIO(document.model_dump_json(by_alias=True, exclude_none=True))
        scene = load_gltf(header, resolver=buffers, skip_materials=True)
        return _placed_triangles(scene)
    except InputError:
        raise
    except (AssertionError, LookupError, TypeError, ValueError):
        cause = "This glTF is damaged: it refers to a node, a mesh, a vertex or bytes that it does not have."
        raise InputError(f"{cause} {_EXPORT_AGAIN}") from None


def _open_gltf(path: Path) -> tuple[_Gltf, bytes]:
    """A file's description of its contents, and the binary chunk if it is a GLB file."""
    members, chunk = _split_glb(read_bytes(path)) if path.suffix.lower() == ".glb" else (read_json(path), b"")
    asset = members.get("asset") if isinstance(members, dict) else None
    if isinstance(asset, dict) and not str(asset.get("version", "2")).startswith("2"):
        raise InputError(f"This is glTF {asset['version']}. Export it as glTF 2.0.")
    document = validate(_Gltf, members, "glTF file")
    if needed := [name for name in document.required if not _APPEARANCE_EXTENSION.fullmatch(name)]:
        cause = f"It needs the extension {needed[0]}, which Fieldcraft cannot read."
        raise InputError(f"{cause} Export it without compression, quantization or other extensions.")
    return document, chunk


def _split_glb(data: bytes) -> tuple[Any, bytes]:
    if len(data) < _GLB_HEADER.size or not data.startswith(b"glTF"):
        raise InputError(f"This is not a GLB file, which starts with the letters glTF. {_EXPORT_AGAIN}")
    _, version, length = _GLB_HEADER.unpack_from(data)
    if version != 2:
        raise InputError(f"This is glTF {version}. Export it as glTF 2.0.")
    if length > len(data):
        raise InputError(f"The file is cut short, at {len(data):,} of {length:,} bytes. {_EXPORT_AGAIN}")
    chunks: list[bytes] = []
    start = _GLB_HEADER.size
    while len(chunks) < 2 and start + _GLB_CHUNK.size <= length:
        size, _ = _GLB_CHUNK.unpack_from(data, start)
        start += _GLB_CHUNK.size + size
        chunks.append(data[start - size : start])
    text, binary = [*chunks, b"", b""][:2]
    check_total(sum(map(text.count, (b"[", b"{", b","))), MAX_ELEMENTS, "JSON values")
    try:
        return from_json(text.rstrip(b"\0")), binary
    except ValueError:
        raise InputError(f"The JSON inside this GLB file is damaged. {_EXPORT_AGAIN}") from None


def _keep_only_placed_triangles(document: _Gltf) -> None:
    """Reduce a document to the faces in its scene and their accessors, and check them against the limits."""
    if not document.scenes:
        children = {child for node in document.nodes for child in node.children}
        document.scenes = [_Scene(nodes=sorted(set(range(len(document.nodes))) - children))]
    placed = [node.mesh for node in _nodes_in_scene(document) if node.mesh is not None]
    accessors: list[_Accessor] = []
    triangles = dict.fromkeys(placed, 0)  # by mesh

    def keep(index: int, kind: str) -> int:
        accessor = document.accessors[index]
        is_plain = accessor.type == kind and (accessor.component_type == _FLOAT) == (kind == "VEC3")
        if accessor.sparse is not None or accessor.view is None or not is_plain:
            raise InputError(
                "Its vertices are sparse, compressed or quantized. Export it without those options."
            )
        accessors.append(accessor)
        return len(accessors) - 1

    for number, mesh in enumerate(document.meshes):
        faces = []
        for primitive in mesh.primitives if number in triangles else ():
            if primitive.mode == _TRIANGLE_FAN:
                raise InputError(
                    "It holds triangle fans, which Fieldcraft cannot read. Export it as triangles."
                )
            if primitive.mode >= _TRIANGLES and primitive.attributes.position is not None:
                primitive.attributes.position = keep(primitive.attributes.position, "VEC3")
                primitive.indices = None if primitive.indices is None else keep(primitive.indices, "SCALAR")
                triangles[number] += accessors[-1].count // (1 if primitive.mode == _TRIANGLE_STRIP else 3)
                faces.append(primitive)
        mesh.primitives = faces
    _check_triangles(sum(max(triangles[mesh], len(document.meshes[mesh].primitives)) for mesh in placed))
    check_total(sum(accessor.count for accessor in accessors), MAX_ELEMENTS, "vertices and indices")
    document.accessors = accessors


def _nodes_in_scene(document: _Gltf) -> Iterator[_Node]:
    """Yield the scene's nodes, and check that they form a tree, so that none is placed twice."""
    seen = set()
    waiting = [(index, 1) for index in document.scenes[document.scene].nodes]
    while waiting:
        index, depth = waiting.pop()
        if index in seen:
            raise InputError(f"Node {index} has two parents, or is its own ancestor. {_EXPORT_AGAIN}")
        if depth > MAX_NESTING:
            raise InputError(f"Its nodes are nested over the limit of {MAX_NESTING} levels. Flatten them.")
        seen.add(index)
        node = document.nodes[index]
        if "EXT_mesh_gpu_instancing" in node.extensions:
            raise InputError("It uses GPU instancing, which Fieldcraft cannot read. Export it without that.")
        waiting += [(child, depth + 1) for child in node.children]
        yield node


def _read_buffers(document: _Gltf, path: Path, chunk: bytes) -> Any:
    """The bytes of each buffer, by a name for trimesh. Slicing these views copies nothing."""
    buffers = {}
    total = 0
    for number, buffer in enumerate(document.buffers):
        if buffer.uri is None:
            data = chunk
        elif buffer.uri.startswith("data:"):
            data = base64.b64decode(buffer.uri.partition(",")[2], validate=True)
        elif is_file(file := _buffer_file(path, buffer.uri)):
            data = read_bytes(file)
        else:
            raise InputError(
                f"It needs {buffer.uri}, which is missing. Put that beside it, or export one .glb."
            )
        check_total(total := total + len(data), MAX_FILE_BYTES, "bytes in its buffers")
        buffers[str(number)] = memoryview(data)
    return buffers


def _buffer_file(path: Path, uri: str) -> Path:
    folder = resolve_reference(path.absolute(), ".")
    file = resolve_reference(path.absolute(), unquote(uri))
    if re.match(r"[A-Za-z][-+.A-Za-z0-9]*:", uri) or not file.is_relative_to(folder):
        cause = f"It needs {uri[:200]}, and Fieldcraft reads buffers only from the mesh's own folder."
        raise InputError(f"{cause} Export it as one .glb file.")
    return file


def _placed_triangles(scene: dict[str, Any]) -> Floats:
    """The triangles of trimesh's description of a scene, whose graph lists parents before their children."""
    transforms = {scene["base_frame"]: np.eye(4)}
    placed = [np.empty((0, 3, 3))]
    for edge in scene["graph"]:
        matrix = transforms[edge["frame_to"]] = transforms[edge["frame_from"]] @ edge["matrix"]
        if "geometry" in edge:
            mesh = scene["geometry"][edge["geometry"]]
            corners = mesh["vertices"][mesh["faces"]].astype(float)
            placed.append((corners[..., None, :] * matrix[:3, :3]).sum(axis=-1) + matrix[:3, 3])
    return np.concatenate(placed)
