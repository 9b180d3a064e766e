"""Where an entity's neighbours stand in its drawing, for a wide screen and for a narrow one."""

from collections.abc import Sequence
from typing import NamedTuple

from relatum.graph.records import GraphLink

WIDE, ROW, NAME, CENTRE = 960, 36, 200, 150
NARROW, TALL_ROW, TRUNK, INDENT, NARROW_SPOKES = 335, 52, 20, 50, 8


class Box(NamedTuple):
    id: int
    name: str
    left: float
    middle: float
    width: float


class Spoke(NamedTuple):
    link: GraphLink
    box: Box
    curve: str  # from x to y
    label: Box


class Drawing(NamedTuple):
    kind: str
    width: int
    height: int
    centre: Box
    spokes: list[Spoke]


def draw(entity: int, name: str, links: Sequence[GraphLink]) -> list[Drawing]:
    return [_wide(entity, name, links), _narrow(entity, name, links[:NARROW_SPOKES])]


def _spoke(
    link: GraphLink,
    is_incoming: bool,
    place: tuple[float, float, float],
    points: list[tuple[float, float]],
    label: tuple[float, float, float],
) -> Spoke:
    """`points` lead away from the centre: a curve's four, and the end of a straight line."""
    shape = "M{} L{} C{} {} {}" if is_incoming else "M{} C{} {} {} L{}"
    curve = shape.format(*(f"{x},{y}" for x, y in points[:: -1 if is_incoming else 1]))
    other = (link.x_id, link.x) if is_incoming else (link.y_id, link.y)
    return Spoke(link, Box(*other, *place), curve, Box(link.id, link.relation, *label))


def _wide(entity: int, name: str, links: Sequence[GraphLink]) -> Drawing:
    """Those that point to it stand on the left, and the others on the right."""
    sides = {
        is_incoming: [link for link in links if (link.y_id == entity) == is_incoming] for is_incoming in (False, True)
    }
    height, spokes = (max(map(len, sides.values())) + 1) * ROW, []
    for is_incoming, side in sides.items():
        sign = -1 if is_incoming else 1
        inner, outer = (WIDE / 2 + sign * reach for reach in (CENTRE / 2, WIDE / 2 - NAME - 1))
        bend, level = inner + sign * 25, inner + sign * 50
        for place, link in enumerate(sorted(side, key=lambda link: link.relation)):
            y = height / 2 + (place - (len(side) - 1) / 2) * ROW
            points = [(inner, height / 2), (bend, height / 2), (bend, y), (level, y), (outer, y)]
            label = min(level, outer), y - 11, abs(outer - level)
            spokes.append(_spoke(link, is_incoming, (outer - NAME * is_incoming, y, NAME), points, label))
    return Drawing("wide", WIDE, height, Box(entity, name, (WIDE - CENTRE) / 2, height / 2, CENTRE), spokes)


def _narrow(entity: int, name: str, links: Sequence[GraphLink]) -> Drawing:
    """They hang below it."""
    spokes, width = [], NARROW - INDENT - 1
    for place, link in enumerate(links):
        y = 20 + (place + 1) * TALL_ROW
        points: list[tuple[float, float]] = [(TRUNK, 30), (TRUNK, y), (TRUNK, y), (INDENT - 10, y), (INDENT, y)]
        spokes.append(_spoke(link, link.y_id == entity, (INDENT, y, width), points, (INDENT, y - 23, width)))
    return Drawing("narrow", NARROW, (len(links) + 1) * TALL_ROW - 12, Box(entity, name, 1, 15, NARROW - 2), spokes)
