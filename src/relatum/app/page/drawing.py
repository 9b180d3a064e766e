"""Where an entity's neighbours stand in its drawing: those that point to it on the left, the others on the right."""

from collections.abc import Sequence
from typing import NamedTuple

from relatum.graph.records import GraphLink

WIDTH, ROW, MARGIN = 960, 36, 12
NAME_WIDTH, CENTRE_WIDTH = 215, 170


class Spoke(NamedTuple):
    link: GraphLink
    id: int
    name: str
    is_incoming: bool
    box: tuple[float, float]  # its left edge and middle
    curve: str
    label_x: float


class Drawing(NamedTuple):
    height: int
    spokes: list[Spoke]
    width: int = WIDTH
    name_width: int = NAME_WIDTH
    centre_width: int = CENTRE_WIDTH


def draw(entity: int, links: Sequence[GraphLink]) -> Drawing:
    sides = [[link for link in links if (link.y_id == entity) == is_incoming] for is_incoming in (False, True)]
    height = max(2, *map(len, sides)) * ROW + 2 * MARGIN
    spokes = []
    for is_incoming, side in zip((False, True), sides, strict=True):
        sign = -1 if is_incoming else 1
        inner, outer = (WIDTH / 2 + sign * reach for reach in (CENTRE_WIDTH / 2, WIDTH / 2 - NAME_WIDTH - 2))
        bend, level = inner + sign * 25, inner + sign * 50
        for place, link in enumerate(sorted(side, key=lambda link: link.relation)):
            y = height / 2 + (place - (len(side) - 1) / 2) * ROW
            points = [(inner, height / 2), (bend, height / 2), (bend, y), (level, y), (outer, y)][::sign]
            curve = ("M{} L{} C{} {} {}" if is_incoming else "M{} C{} {} {} L{}").format(
                *(f"{a},{b}" for a, b in points)
            )
            own = (link.x_id, link.x) if is_incoming else (link.y_id, link.y)
            spokes.append(
                Spoke(link, *own, is_incoming, (outer - NAME_WIDTH * is_incoming, y), curve, (level + outer) / 2)
            )
    return Drawing(height, spokes)
