"""The checker of the tangram's solver, which has many right answers."""

from tangram.marking import tiling_fault


def tiles_the_outline(case: str, answer: dict[str, str], expected: dict[str, str]) -> bool | str:
    """Accept any drawing whose seven pieces fill the case's outline exactly."""
    [name] = expected
    return tiling_fault(answer[name], case) or True
