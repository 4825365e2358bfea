"""glTF's hierarchy of nodes, at any time of its animation."""

import numpy as np

from dollygrip.formats.contents import MOST_DEPTH, MOST_NODES, check_count
from dollygrip.formats.gltf.animation import playing
from dollygrip.formats.gltf.document import Document
from dollygrip.formats.transforms import composed
from dollygrip.model.arrays import Floats
from dollygrip.model.errors import BadInput

AT_REST = {"translation": (0, 0, 0), "rotation": (0, 0, 0, 1), "scale": (1, 1, 1)}


class Tree:
    def __init__(self, document: Document) -> None:
        self._nodes = nodes = document.json.get("nodes", [])
        check_count("nodes", len(nodes), MOST_NODES)
        self.channels, self.clips, self.played, self.rivals = playing(document, document.source.animations)
        self.parents: dict[int, int] = {}
        for index, node in enumerate(nodes):
            for child in node.get("children", ()):
                document.item("nodes", child)
                if child in self.parents:
                    raise BadInput(f"nodes[{child}] has two parents, or is in a cycle")
                self.parents[child] = index
        roots = [index for index in range(len(nodes)) if index not in self.parents]
        everything = self._below(roots)
        if len(everything) < len(nodes):
            raise BadInput(f"nodes[{min(set(range(len(nodes))) - set(everything))}] is in or under a cycle of nodes")
        if document.json.get("scenes"):
            roots = document.item("scenes", document.json.get("scene", 0)).get("nodes", [])
            for root in roots:
                document.item("nodes", root)
        self.shown = self._below(roots)
        """The nodes of the default scene, parents first."""

        rest = [[node.get(part, default) for node in nodes] for part, default in AT_REST.items()]
        self._rest = composed(*(np.array(values, float) for values in rest)) if nodes else np.empty((0, 4, 4))
        for index, node in enumerate(nodes):
            if "matrix" in node:
                self._rest[index] = np.reshape(node["matrix"], (4, 4)).T
        keyed = (pointer.split("/") for pointer in self.channels)
        self._keyed = {int(path[2]) for path in keyed if path[1] == "nodes" and path[3] in AT_REST}
        self.moving: set[int] = set()
        self.start_s = min((channel.times[0] for channel in self.channels.values()), default=0.0)
        self.matrices = np.empty_like(self._rest)
        """File from node, at the start."""
        for index in everything:
            local, parent = self._local(index, np.array([self.start_s])), self.parents.get(index)
            self.matrices[index] = local if parent is None else self.matrices[parent] @ local
            if index in self._keyed or parent in self.moving:
                self.moving.add(index)

    def matrices_at(self, index: int, times: Floats, known: dict[int, Floats] | None = None) -> Floats:
        """File from node at each time. `known` holds those of other nodes at the same times, and gains these."""
        known = {} if known is None else known
        if index not in self.moving:
            return np.broadcast_to(self.matrices[index], (len(times), 4, 4))
        if index not in known:
            local, parent = self._local(index, times), self.parents.get(index)
            known[index] = local if parent is None else self.matrices_at(parent, times, known) @ local
        return known[index]

    def _local(self, index: int, times: Floats) -> Floats:
        if index not in self._keyed:
            return self._rest[index]
        parts = []
        for part, default in AT_REST.items():
            channel = self.channels.get(f"/nodes/{index}/{part}")
            parts.append(channel.at(times) if channel else np.array(self._nodes[index].get(part, default), float))
        return composed(*parts)

    def _below(self, roots: list[int]) -> list[int]:
        found: dict[int, None] = {}
        for _ in range(MOST_DEPTH):
            found |= dict.fromkeys(roots)
            roots = [child for index in roots for child in self._nodes[index].get("children", ())]
            if not roots:
                return list(found)
        raise BadInput(f"its nodes are nested over the limit of {MOST_DEPTH} deep")
