"""The flags of a layered grid's squares that the generators and the solver use."""

WALL, GOAL, VISITED = 1, 2, 8
