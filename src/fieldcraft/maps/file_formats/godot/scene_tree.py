"""The tree of nodes that a scene stands for, with its instanced and inherited scenes and their overrides."""

import warnings
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from fieldcraft.core.errors import InputError, InputWarning, errors_in_file
from fieldcraft.maps.file_formats.godot.project import Project, Resource
from fieldcraft.maps.file_formats.godot.schema import NodeHeader
from fieldcraft.maps.file_formats.godot.text_format import SAVE_AGAIN
from fieldcraft.maps.limits import MAX_ELEMENTS, MAX_NESTING, check_total
from fieldcraft.maps.parsing import validate

MAX_NODES = 200_000  # in a scene, with everything that it instances

_MODEL_SUFFIXES = (".glb", ".gltf", ".blend", ".fbx", ".dae", ".obj", ".escn")  # imported as 3D scenes


class TreeSize(NamedTuple):
    nodes: int = 0
    properties: int = 0  # groups are counted too

    def plus(self, other: "TreeSize", times: int = 1) -> "TreeSize":
        """The size with `other` added, if that is within the limits."""
        total = TreeSize(self.nodes + other.nodes * times, self.properties + other.properties * times)
        check_total(total.nodes, MAX_NODES, "nodes, with the scenes that it instances", "Split it.")
        check_total(
            total.properties, MAX_ELEMENTS, "properties, with the scenes that it instances", "Split it."
        )
        return total


@dataclass(eq=False)
class Node:
    """A node and its descendants. All instances of a scene share the nodes that they do not override.

    So a few scenes that stand for millions of nodes can be measured, and refused, without being expanded.
    """

    data: Resource  # the node's class, its properties, and the section that last set any of them
    groups: tuple[str, ...] = ()
    scene: str = ""  # if the node is the root of an instance, the name of the scene's file, without suffix
    children: dict[str, "Node"] = field(default_factory=dict)  # by name

    @cached_property
    def size(self) -> TreeSize:
        size = TreeSize(1, len(self.data.properties) + len(self.groups))
        for child in self.children.values():
            size = size.plus(child.size)
        return size

    @cached_property
    def depth(self) -> int:
        return 1 + max((child.depth for child in self.children.values()), default=0)

    @cached_property
    def types(self) -> frozenset[str]:
        """The classes of this node and of all its descendants."""
        return frozenset([self.data.type]).union(*(child.types for child in self.children.values()))


class SceneLoader:
    """Builds the tree of each scene once. If `needs_all` is false, an unreadable instance only warns."""

    def __init__(self, project: Project, *, needs_all: bool) -> None:
        self._project = project
        self._needs_all = needs_all
        self._roots: dict[Path, tuple[str, Node]] = {}
        self._unreadable: set[Resource] = set()
        self._unfinished: list[Path] = []  # each instances the next

    def load(self, file: Path) -> tuple[str, Node]:
        """The name of a scene's root, and the root."""
        if file not in self._roots:
            self._unfinished.append(file)
            with errors_in_file(file):
                self._roots[file] = self._build(file)
            self._unfinished.pop()
        return self._roots[file]

    def instance(self, reference: Resource) -> tuple[str, Node]:
        """Like `load`, for the scene that an `ext_resource` names. The root is a copy, free to be changed."""
        written = Path(reference.external_path or "")
        if written.suffix.lower() in _MODEL_SUFFIXES:
            return written.stem, _stand_in("Node3D", reference)
        if reference in self._unreadable:
            return written.stem, _stand_in("Node2D", reference)
        try:
            if reference.external_path is None:
                raise reference.error("This scene is embedded in another. In Godot, save it as a .tscn file.")
            file = self._project.locate(reference)
            self._project.sections(file)
        except InputError as error:
            if self._needs_all:
                error.cause += " To do without that scene, name all the walls with --walls."
                raise
            warnings.warn(f"A scene was left out. {error}", InputWarning, stacklevel=2)
            self._unreadable.add(reference)
            return self.instance(reference)
        if file in self._unfinished:
            circle = " > ".join(
                path.name for path in (*self._unfinished[self._unfinished.index(file) :], file)
            )
            raise reference.error(f"Scenes instance each other in a circle: {circle}. Remove one instance.")
        check_depth(len(self._unfinished))
        name, root = self.load(file)
        return name, replace(root, scene=file.stem, children=dict(root.children))

    def _build(self, file: Path) -> tuple[str, Node]:
        sections = self._project.sections(file)
        if sections[0][0].tag == "gd_resource":
            kind = sections[0][1].type or "resource"
            raise InputError(f"This is a Godot {kind}, not a scene. Open a .tscn scene that uses it.")
        root: tuple[str, Node] | None = None
        own: set[Node] = set()  # the nodes that no other scene shares
        size = TreeSize()
        for section, data in sections:
            if section.tag != "node":
                continue
            header = validate(NodeHeader, section.attributes | {"line": section.line}, "node")
            if (header.parent is None) != (root is None):
                raise data.error(f"The first node, and no other, must be without a parent. {SAVE_AGAIN}")
            if node := self._new_node(header, data):
                size = size.plus(node.size)
                node = replace(node)  # which forgets the size, since more may be added
                own.add(node)
            if root is None:
                root = header.name, node or _stand_in("Node", data)
                own.add(root[1])
                node = root[1]
            else:
                node = _attach(node, header, root[1], own, data)
            if node:
                node.data = replace(
                    data, type=node.data.type, properties=node.data.properties | data.properties
                )
                node.groups = tuple(dict.fromkeys((*node.groups, *header.groups)))
                size = size.plus(TreeSize(0, len(node.data.properties) + len(node.groups)))
        if root is None:
            raise InputError("The scene has no nodes.")
        check_depth(root[1].depth)
        return root

    def _new_node(self, header: NodeHeader, data: Resource) -> Node | None:
        """The node that a section adds, without the section's properties. None if it only overrides one."""
        if isinstance(instance := data.properties.get("instance"), Resource):
            return self.instance(instance)[1]
        if "instance" in data.properties:
            raise data.error(f'An instance must be given as ExtResource("id"). {SAVE_AGAIN}')
        if header.instance_placeholder:
            return _stand_in("InstancePlaceholder", data)
        return _stand_in(header.type, data) if header.type else None


def is_3d(kind: str) -> bool:
    """Whether a class of node is one of Godot's 3D classes."""
    return kind.endswith("3D") or kind == "GridMap"


def check_depth(depth: int) -> None:
    """Raise `InputError` if `depth` is too many levels of nodes, or of scenes that instance others."""
    if depth > MAX_NESTING:
        raise InputError(f"Nodes or scenes are nested over the limit of {MAX_NESTING} levels. Flatten them.")


def _stand_in(kind: str, place: Resource) -> Node:
    """A node of a class, with no properties."""
    return Node(Resource(kind, {}, place.file, place.line))


def _attach(node: Node | None, header: NodeHeader, root: Node, own: set[Node], data: Resource) -> Node | None:
    """Add a new node below `root`, or else find the node that is overridden. Returns the node, if any."""
    steps = [step for step in (header.parent or "").split("/") if step not in ("", ".")]
    check_depth(len(steps))
    parent = _descend(root, steps, own)
    if parent and node:
        if header.name in parent.children:
            raise data.error(f"Two nodes with one parent are called '{header.name}'. Rename one of them.")
        parent.children[header.name] = node
        return node
    found = parent and _descend(parent, [header.name], own)
    if not found and not is_3d(root.data.type):
        missing = "/".join(steps if node else (*steps, header.name))
        cause = f"'{header.name}' was left out, since the scene has no node '{missing}'"
        warnings.warn(f"{data.file.name}:{data.line}: {cause}. {SAVE_AGAIN}", InputWarning, stacklevel=2)
    return found


def _descend(node: Node, steps: list[str], own: set[Node]) -> Node | None:
    """Follow a path of names, and copy each shared node on the way, so that its end may be changed."""
    for step in steps:
        if (child := node.children.get(step)) is None:
            return None
        if child not in own:
            child = node.children[step] = replace(child, children=dict(child.children))
            own.add(child)
        node = child
    return node
