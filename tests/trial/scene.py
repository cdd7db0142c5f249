"""A scene under construction, and its files. Lengths are metres, and z is up."""
import math
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise, product

Vector = tuple[float, float, float]
Polygon = list[Vector]

X: Vector = (1, 0, 0)
Y: Vector = (0, 1, 0)
UP: Vector = (0, 0, 1)
DOWN: Vector = (0, 0, -1)


def add(a: Vector, b: Vector, times: float = 1) -> Vector:
    return a[0] + times * b[0], a[1] + times * b[1], a[2] + times * b[2]


def scale(a: Vector, factor: float) -> Vector:
    return add((0, 0, 0), a, factor)


def cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


def polar(azimuth: float, altitude: float = 0) -> Vector:
    """A unit vector. Angles are in degrees, and the azimuth runs from x to y."""
    a, b = math.radians(azimuth), math.radians(altitude)
    return math.cos(a) * math.cos(b), math.sin(a) * math.cos(b), math.sin(b)


def on_axis(axis: int, along: float, u: float = 0, v: float = 0) -> Vector:
    """A point by its coordinate on an axis, and on the two that follow in cyclic order."""
    return ((along, u, v), (v, along, u), (u, v, along))[axis]


def parallelogram(corner: Vector, edge1: Vector, edge2: Vector) -> Polygon:
    return [corner, add(corner, edge1), add(add(corner, edge1), edge2), add(corner, edge2)]


def numbers(values: Sequence[float], digits: int = 6) -> str:
    return " ".join(f"{round(value, digits) + 0.0:.{digits}f}".rstrip("0").rstrip(".")
                    for value in values)


@dataclass(frozen=True)
class Box:
    low: Vector
    high: Vector

    @property
    def size(self) -> Vector:
        return add(self.high, self.low, -1)

    def at(self, x: float, y: float, z: float) -> Vector:
        """The point at these fractions of the box's sides."""
        return add(self.low, (x * self.size[0], y * self.size[1], z * self.size[2]))

    def grown(self, margin: float) -> "Box":
        return Box(add(self.low, (1, 1, 1), -margin), add(self.high, (1, 1, 1), margin))

    def contains(self, point: Vector) -> bool:
        return all(low < p < high for low, p, high in zip(self.low, point, self.high))

    def overlaps(self, other: "Box") -> bool:
        return all(self.low[i] < other.high[i] and other.low[i] < self.high[i] for i in range(3))


@dataclass(frozen=True)
class Face:
    """A rectangle across an axis. Its ranges are on the two axes that follow."""
    axis: int
    position: float
    facing: int  # 1 or -1, along the axis
    u: tuple[float, float]
    v: tuple[float, float]
    material: str

    def pieces(self, holes: Sequence["Face"] = ()) -> Iterator[Polygon]:
        """The face less the holes, as a grid of rectangles."""
        holes = [h for h in holes if h.u[0] < self.u[1] and self.u[0] < h.u[1]
                 and h.v[0] < self.v[1] and self.v[0] < h.v[1]]
        us = sorted({*self.u, *(u for h in holes for u in h.u if self.u[0] < u < self.u[1])})
        vs = sorted({*self.v, *(v for h in holes for v in h.v if self.v[0] < v < self.v[1])})
        for (u0, u1), (v0, v1) in product(pairwise(us), pairwise(vs)):
            if not any(h.u[0] <= u0 < h.u[1] and h.v[0] <= v0 < h.v[1] for h in holes):
                corners = [(u0, v0), (u1, v0), (u1, v1), (u0, v1)][::self.facing]
                yield [on_axis(self.axis, self.position, u, v) for u, v in corners]


def box_faces(box: Box, outward: int, materials: Sequence[str]) -> Iterator[Face]:
    """`materials` are those of the bottom, the sides and the top."""
    ranges = [(round(low, 5), round(high, 5)) for low, high in zip(box.low, box.high)]
    for axis, end in product(range(3), range(2)):
        yield Face(axis, ranges[axis][end], outward * (2 * end - 1), ranges[(axis + 1) % 3],
                   ranges[(axis + 2) % 3], materials[2 * end if axis == 2 else 1])


class Scene:
    """Builders work in coordinates of their own, which the files turn and shift."""

    def __init__(self, seed: int, family: str, variant: int) -> None:
        self.random = random.Random(seed)
        self.variant = variant
        self.title = f"Seed {seed}: {family}"
        self.turn = self.uniform(0, 360)
        reach = self.log_uniform(10, 5000) if self.chance(0.3) else 0
        self.shift = scale(polar(self.uniform(0, 360), self.uniform(0, 3)), reach)
        self.sections: list[str] = []
        self.polygons: dict[str, list[Polygon]] = defaultdict(list)
        self.structure: list[Face] = []
        self.obstacles: list[Box] = []  # sensors, lamps and furniture keep clear of these
        self.desks: list[Box] = []
        self.sensors: list[str] = []
        self.portals: list[str] = []

    def uniform(self, low: float, high: float) -> float:
        return self.random.uniform(low, high)

    def log_uniform(self, low: float, high: float) -> float:
        return math.exp(self.uniform(math.log(low), math.log(high)))

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def turned(self, vector: Vector) -> Vector:
        x, y, z = vector
        return add(add(scale(polar(self.turn), x), polar(self.turn + 90), y), UP, z)

    def direction(self, vector: Vector) -> str:
        return numbers(self.turned(vector))

    def point(self, point: Vector) -> str:
        return numbers(add(self.turned(point), self.shift), 7)

    def section(self, kind: str, **keys: str | float) -> str:
        """Adds a section to scene.ini, and returns its name."""
        name = "" if kind in ("sun", "sky") else f"{kind}{len(self.sections)}"
        lines = [f"{key} = {value if isinstance(value, str) else numbers([value], 4)}\n"
                 for key, value in keys.items()]
        self.sections.append(f"[{f'{kind} {name}'.strip()}]\n" + "".join(lines))
        return name

    def quad(self, corner: Vector, edge1: Vector, edge2: Vector, material: str) -> None:
        self.polygons[material].append(parallelogram(corner, edge1, edge2))

    def solid(self, box: Box, material: str) -> None:
        self.obstacles.append(box)
        for face in box_faces(box, 1, [material] * 3):
            self.polygons[material] += face.pieces()

    def space(self, box: Box, floor: str, walls: str, ceiling: str) -> Box:
        """Adds inward faces, but none where the space meets another or the envelope."""
        self.structure += box_faces(box, -1, [floor, walls, ceiling])
        return box

    def envelope(self, box: Box, material: str) -> None:
        """Adds a building's outside."""
        self.structure += box_faces(box, 1, [material] * 3)

    def sensor(self, position: Vector, normal: Vector) -> None:
        self.sensors.append(f"{self.point(position)} {self.direction(normal)}\n")

    def portal(self, corner: Vector, edge1: Vector, edge2: Vector) -> None:
        """Tells the reference tracer alone that light passes a rectangle along edge1 x edge2."""
        self.portals.append(
            f"{self.point(corner)} {self.direction(edge1)} {self.direction(edge2)}\n")

    def model(self) -> str:
        planes: dict[tuple[int, float, int], list[Face]] = defaultdict(list)
        polygons = defaultdict(list, {name: list(p) for name, p in self.polygons.items()})
        for face in self.structure:
            planes[face.axis, face.position, face.facing].append(face)
        for face in self.structure:
            polygons[face.material] += face.pieces(planes[face.axis, face.position, -face.facing])
        vertices: dict[str, int] = {}
        faces = []
        for material, group in polygons.items():
            faces.append(f"usemtl {material}\n")
            for polygon in group:
                indices = [vertices.setdefault(self.point(p), len(vertices) + 1) for p in polygon]
                faces.append(f"f {' '.join(map(str, indices))}\n")
        return "".join([f"v {vertex}\n" for vertex in vertices] + faces)

    def files(self) -> dict[str, str]:
        head = f"; {self.title}\n[scene]\nup = z\n[model]\nfile = model.obj\nup = z\n"
        tail = "[sensors points]\nfile = points.pts\n" if self.sensors else ""
        files = {"scene.ini": head + "".join(self.sections) + tail, "model.obj": self.model(),
                 "points.pts": "".join(self.sensors), "portals.txt": "".join(self.portals)}
        return {name: text for name, text in files.items() if text}
