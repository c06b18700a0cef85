"""The checker for a student's tangram solver, since an outline can have many right answers."""

from tangram.marking import tiling_fault


def tiles_the_outline(case: str, answer: dict[str, str], expected: dict[str, str]) -> bool | str:
    """Accept any drawing whose seven pieces fill the case's outline exactly."""
    [name] = expected
    return tiling_fault(answer[name], case) or True
