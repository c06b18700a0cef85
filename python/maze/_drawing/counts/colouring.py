"""Colours for connected sets on a grid, so that neighbours differ."""

from collections.abc import Sequence

from ..._types import Place

COLOURS = 6


def colour_apart(sets: Sequence[Sequence[Place]]) -> list[int]:
    """Return a colour number below `COLOURS` for each set, such that neighbouring sets differ.

    The sets form a planar graph, so one of them always has at most five neighbours. Remove such
    sets until none is left, and colour them in the opposite order: each then has a free colour.
    """
    neighbours = _neighbours(sets)
    remaining = [len(others) for others in neighbours]
    order = [index for index, count in enumerate(remaining) if count < COLOURS][::-1]
    for index in order:
        for other in neighbours[index]:
            remaining[other] -= 1
            if remaining[other] == COLOURS - 1:
                order.append(other)

    colours: dict[int, int] = {}
    for index in reversed(order):
        taken = {colours.get(other) for other in neighbours[index]}
        # Each set tries another colour first, so that sets which are far apart vary too.
        choices = ((index + step) % COLOURS for step in range(COLOURS))
        colours[index] = next(colour for colour in choices if colour not in taken)
    return [colours[index] for index in range(len(sets))]


def _neighbours(sets: Sequence[Sequence[Place]]) -> list[set[int]]:
    owners = {place: index for index, members in enumerate(sets) for place in members}
    neighbours: list[set[int]] = [set() for _ in sets]
    for (x, y), index in owners.items():
        for beside in (x + 1, y), (x, y + 1):
            if (other := owners.get(beside, index)) != index:
                neighbours[index].add(other)
                neighbours[other].add(index)
    return neighbours
