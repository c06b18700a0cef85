"""Finding the tolerance of an approximate comparison in a test."""

import ast

from .symbols import called, form_of, number_in, package_of

_TOLERANCES = "rel", "abs", "rel_tol", "abs_tol", "rtol", "atol", "delta"
_DIGITS = "places", "decimal"
_USUAL_DIGITS = 7
_OF_APPROX, _OF_CLOSENESS = 1e-6, 1e-5  # the latter is NumPy's, which is wider than `math`'s


def margin_of(call: ast.Call) -> float | None:
    """Return the tolerance of a call like `approx` or `isclose`, or `None` if it is not literal."""
    named = {k.arg: k.value for k in call.keywords if k.arg in (*_TOLERANCES, *_DIGITS, None)}
    if "almost" not in form_of(call):
        is_approx = called(call) == "approx"
        given = list(map(number_in, [*call.args[1 if is_approx else 2 :], *named.values()]))
        usual = _OF_APPROX if is_approx else _OF_CLOSENESS
        return None if None in given else max([usual, *filter(None, given)])
    if "delta" in named:
        return number_in(named["delta"])
    is_numpys = package_of(call.func) == "numpy"
    usual_digits = _USUAL_DIGITS - ("array" in form_of(call))
    digits = [*map(number_in, [*call.args[2:3], *named.values()]), usual_digits][0]
    return None if digits is None else half_a_unit(digits) * (3 if is_numpys else 1)


def half_a_unit(digits: float) -> float:
    """Return the largest change that rounding to `digits` decimal places can make."""
    return float(f"5e{-int(digits) - 1}")
