"""Read, print, draw and solve tangram puzzles, using exact arithmetic."""

from ._errors import TangramError
from ._puzzle import TangramPuzzle, solve_tangram_puzzle
from ._puzzle import solutions as solutions

# A star import gives the assignment's names and no other.
__all__ = ["TangramError", "TangramPuzzle", "solve_tangram_puzzle"]
