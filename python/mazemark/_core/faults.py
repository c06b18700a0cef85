"""The faults that any assignment's submissions can have, and the flags that they raise."""

from __future__ import annotations

from .notebooks import place_of
from .runs import Files, Observation
from .verdicts import Fault, FaultKind, Flag, NamingFlag, Verdict

_LIMITS = {
    "time": ("slow", "no answer within the time limit", Flag.TIME_OUT),
    "cut short": ("slow", "no answer within the short time limit", Flag.TIME_OUT),
    "loop": ("endless loop", "no answer: the loop never ends", Flag.TIME_OUT),
    "output": ("too much output", "more output than the limit", Flag.DEBUGGING_OUTPUT),
    "disk": ("too much written", "more files or bytes written than the limit", ""),
    "threads": ("too many threads", "more threads than the limit", ""),
    "memory": (
        "too much memory",
        "more memory than the limit",
        NamingFlag.REFUSED.of("more memory than the limit"),
    ),
    "signal": ("crash of the interpreter", "Python itself crashed", ""),
}
DERIVED_CAUTION = (
    "This input was made up, to be like the tests'. If the task rules it out, ignore it."
)
_CODE_AT_IMPORT = "code run at import"
_IMPORT_ADVICE = (
    "Your file runs code when it is imported, before any test calls it. Remove your own trials, or"
    " put them under `if __name__ == '__main__':`."
)
_LOOP_ADVICE = (
    "This `while` loop comes round to where it was, with every variable as it was, so it would go"
    " on for ever. Look at what should change on each turn."
)
_RECURSION_ADVICE = (
    "A function keeps calling itself, and Python stops at about 1,000 nested calls. See that each"
    " call comes nearer to a case that returns at once. If it does, and the input is just large,"
    " use a loop with a list of work to do."
)
_INPUT_ADVICE = (
    "Your code asks for more input than there is. Look for an `input()` too many, or for a loop"
    " that reads on after the last line."
)
_HIDING_ADVICE = (
    "One of your files has the name of a module of Python's own, and is imported in its place."
    " Rename that file, or leave it out."
)
_CELL_ADVICE = (
    "A cell of your notebook raises an exception, so the rest of that cell is not run. The other"
    " cells are. Restart the kernel and run all cells to see it."
)


def breakdown(observation: Observation, expected: str, files: Files | None = None) -> Fault | None:
    """Return the fault of a run that did not finish. Pass `files` to locate a notebook's cell."""
    if observation.loop:
        title = f"endless loop in {place_of(files or {}, *observation.loop)}"
        observed = _LIMITS["loop"][1]
        return Fault(title, expected, observed, _LOOP_ADVICE, Flag.TIME_OUT, FaultKind.SLOW, "slow")
    if observation.ending != "exit":
        what, observed, flag = _LIMITS[observation.ending]
        kind = FaultKind.SLOW if observation.never_ends else FaultKind.LIMIT
        return Fault(what, expected, observed, flag=flag, kind=kind)
    if not (raised := observation.raised):
        return None
    observed = str(raised)
    if raised.at_import:
        return import_fault(observation)
    if raised.name == "RecursionError":  # the line that it reaches last is a matter of chance
        advice = _RECURSION_ADVICE
        return Fault("crash: RecursionError", expected, raised.name, advice, kind=FaultKind.CRASH)
    site = f" in {place_of(files or {}, *raised.frames[-1][:2])}" if raised.frames else ""
    advice = _INPUT_ADVICE if raised.name == "EOFError" else ""
    return Fault(f"crash: {raised.name}{site}", expected, observed, advice, kind=FaultKind.CRASH)


def denial_faults(observation: Observation, expected: str) -> list[Fault]:
    """Return a fault for each thing that a run was denied, but a student's computer may allow."""
    observed, faults = str(observation.raised or "(no error)"), []
    if library := observation.missing:
        advice = (
            f"Your code needs {library}, which is neither installed where it was run nor among"
            " your files. Do without it, hand it in, or ask your marker to install it."
        )
        flag = NamingFlag.NEEDS.of(library)
        faults.append(Fault(flag, expected, observed, advice, flag, FaultKind.DENIAL))
    for what in observation.refused:
        advice = f"Tests run under restrictions, which refused your code this: {what}."
        flag = NamingFlag.REFUSED.of(what)
        faults.append(Fault(flag, expected, observed, advice, flag, FaultKind.DENIAL))
    return faults


def import_fault(observation: Observation) -> Fault | None:
    """Return the fault, if any, that a run of `IMPORT_TEST` shows."""
    title, expected, advice = _CODE_AT_IMPORT, "(nothing happens)", _IMPORT_ADVICE
    if observation.lacks_a_withheld_file:
        return None
    if raised := observation.raised:
        observed = str(raised)
        denials = denial_faults(observation, expected)
        if raised.name in ("SyntaxError", "IndentationError", "TabError", "ModuleNotFoundError"):
            advice = denials[0].advice if observation.missing else ""
            return Fault(
                "cannot be imported",
                expected,
                observed,
                advice,
                Flag.CANNOT_BE_IMPORTED,
                FaultKind.IMPORT,
            )
        if raised.scene.hiding_file:  # the traceback names that file, unless the test is secret
            title, advice = "a file hides a module of Python's", _HIDING_ADVICE
        advice = " ".join([*(denial.advice for denial in denials), advice])
    elif observation.ending != "exit":
        observed = _LIMITS[observation.ending][1]
    elif error := observation.cell_error:
        advice = " ".join([*(d.advice for d in denial_faults(observation, "")), _CELL_ADVICE])
        return Fault(
            Flag.CELL_RAISES.value, expected, str(error), advice, Flag.CELL_RAISES, FaultKind.IMPORT
        )
    elif not (observed := observation.stdout):
        return None
    return Fault(
        title, expected, observed, advice, Flag.IMPORT_CODE, FaultKind.IMPORT, _CODE_AT_IMPORT
    )


def whitespace_fault(what: str, expected: str, observed: str) -> Fault | None:
    """Return a fault titled "whitespace in `what`" if only whitespace differs, or else `None`."""
    if "".join(expected.split()) != "".join(observed.split()):
        return None
    advice = "Only whitespace differs: look at spaces, line ends and blank lines."
    return Fault(f"whitespace in {what}", expected, observed, advice, Flag.WHITESPACE)


def debugging_fault(expected: str, observed: str) -> Fault:
    """Return the fault for output that has extra lines besides the answer."""
    advice = "Your code prints lines that are no part of the answer. Remove the debugging output."
    return Fault("debugging output", expected, observed, advice, Flag.DEBUGGING_OUTPUT)


def no_file_fault(name: str | None, expected: str) -> Fault:
    """Return the fault for a run that did not write its drawing to the file `name`."""
    return Fault("no drawing", expected, f"(no file named {name})")


def flags_of_test(observation: Observation, verdict: Verdict) -> frozenset[str]:
    flags = {*verdict.flags, *(fault.flag for fault in verdict.faults if fault.flag)}
    if not all(verdict.passed):
        flags |= {fault.flag for fault in denial_faults(observation, "")}
    if observation.cell_error:
        flags.add(Flag.CELL_RAISES)
    if observation.ending == "cut short":
        flags.add(Flag.PROVISIONAL)
    return frozenset(flags)


def flags_of_import(observation: Observation) -> frozenset[str]:
    fault = import_fault(observation)
    return frozenset([fault.flag] if fault else [])
