"""Comparing a run with the right answer, for the grader, `check`, hunts, autograders and kits.

A test carries its right `Answer` and its `Rules`, and nothing else decides a verdict.

1. If the right answer is an error, only the error is compared.
2. Otherwise each channel that the rules name is compared: values by `values.py`, and output and
   files by `texts.py`. A lecturer's checker takes the place of the first such comparison.
3. A crash fails the test, unless the rules ignore crashes.
4. Where each line earns its own marks, a wrong value or file costs every line. Whatever goes wrong
   after the last line costs that line: further lines, a crash, or the exit status.
5. Where prompts do not count, a line left unfinished at `input()` may be a prompt or a part of the
   answer. So may standard error or its last line, where the run exits with a failure. The run is
   judged each way, and gets the best verdict. It is also right if it prints what the model does
   with the prompts left in.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from .._util.errors import GraderError
from . import naming, texts, values
from .answers import (
    ARGUMENTS,
    CRASHES,
    EXTRA_LINES,
    FILES,
    ORDER,
    OUTPUT,
    STATUS,
    VALUE,
    Answer,
    Rules,
)
from .faults import debugging_fault, whitespace_fault
from .runs import Observation, Raised
from .scopes import last_name
from .source import parse
from .verdicts import Fault, Flag, Test, Verdict

Checker = Callable[[str, Any, Any], object]

_CHECKED = VALUE, OUTPUT, FILES, ARGUMENTS
_NEVER_FOR_A_BASE = "builtins.NotImplementedError", "builtins.RecursionError"
_FAILED_CALL = re.compile(r"^TypeError: .*(not callable|positional arg|keyword.* arg|takes no arg)")
_ONE_OF_MANY = "Expected shows one right answer. There may be others."


def answer_of(observation: Observation, rules: Rules) -> Answer:
    """Return the answer that a run gave, including the parts that the rules do not compare."""
    output, error, files, raised = observation.stdout, "", observation.files, observation.raised
    if raised and raised.name == "SystemExit" and not rules.exit_is_error:
        if raised.message not in ("", str(observation.status)) and CRASHES not in rules.ignore:
            output += raised.message + "\n"  # a terminal would show this message
    elif raised:
        error = _last_line(raised) if rules.error_by == "last line" else str(raised)
    elif observation.ending == "signal":
        error = "(Python crashed)"
    for name in rules.cat:
        files = dict(files)
        output += files.pop(name, f"cat: {name}: No such file or directory\n")
    value, arguments, *_ = [*(observation.written or "").split("\0"), ""]
    return Answer(output, error, files, value, arguments, observation.status)


def has_changed_arguments(observation: Observation) -> bool:
    return (observation.written or "").endswith("\0changed")


def _last_line(raised: Raised) -> str:
    module = "" if raised.module in ("", "builtins", "__main__") else f"{raised.module}."
    return f"{module}{raised}".rstrip("\n").rpartition("\n")[2]


def compare(test: Test, observation: Observation, checker: Checker | None = None) -> Verdict:
    """Judge a run that stayed within the limits. `checker` is the function that the rules name."""
    given = answer_of(observation, test.rules)
    readings = [replace(given, output=text) for text in _outputs(test, observation, given.output)]
    verdicts = [_compare(test, observation, reading, checker) for reading in readings]
    if (prompted := test.answer.with_prompts) and not (checker or test.rules.lines):
        test = replace(test, answer=replace(test.answer, output=prompted))
        verdicts += (_compare(test, observation, reading, None) for reading in readings)
    return max(verdicts, key=lambda verdict: sum(verdict.passed))


def _outputs(test: Test, observation: Observation, output: str) -> list[str]:
    """Return each text that may be meant as the output. In a tie, the first one's faults count."""
    printed, message = [observation.stdout], output[len(observation.stdout) :]
    if observation.without_prompts is not None:
        printed.append(observation.without_prompts)
        printed.sort(key=lambda text: abs(len(text) - len(test.answer.output)))
    if observation.with_prompts is not None:
        printed.append(observation.with_prompts)
    endings = [message]
    if observation.status and STATUS in test.rules.channels and not test.rules.cat:
        last_line = "".join(observation.stderr.splitlines(keepends=True)[-1:])
        endings += "", last_line, observation.stderr
    return [text + ending for ending in dict.fromkeys(endings) for text in printed]


def _compare(
    test: Test, observation: Observation, given: Answer, checker: Checker | None
) -> Verdict:
    right, rules = test.answer, test.rules
    if right.error:
        fault = _error_fault(test, given, observation.raised)
        return Verdict((not fault,) * (rules.lines or 1), (fault,) if fault else ())

    faults: list[Fault] = []
    channels = [channel for channel in _CHECKED if channel in rules.channels]
    has_crashed = bool(given.error) and CRASHES not in rules.ignore
    if checker and channels and not has_crashed:
        channel = channels.pop(0)
        faults += (
            _named(f, channel, test, observation) for f in _checked(test, given, channel, checker)
        )
    for channel in channels:
        if channel != OUTPUT or not rules.lines:
            faults += (
                _named(f, channel, test, observation) for f in _faults_in(channel, test, given)
            )
    at_the_end = []
    if has_crashed:
        at_the_end.append(_fault(test, "error", "(no error)", given.error))
    elif STATUS in rules.channels and bool(right.status) != bool(given.status):
        wanted = "an exit status other than 0" if right.status else "exit status 0"
        at_the_end.append(_fault(test, "exit status", wanted, f"exit status {given.status}"))
    flags = []
    if has_changed_arguments(observation) and rules.flags_changed_arguments:
        flags.append(Flag.CHANGES_ARGUMENTS)
    if rules.lines:
        return _by_lines(test, given, faults, at_the_end, flags)
    faults += [] if faults and has_crashed else at_the_end
    return Verdict((not faults,), tuple(faults), tuple(flags))


def _by_lines(
    test: Test, given: Answer, faults: list[Fault], at_the_end: list[Fault], flags: list[Flag]
) -> Verdict:
    rules, right = test.rules, test.answer.output
    wanted, found = texts.lines_of(right, rules), texts.lines_of(given.output, rules)
    is_right = [texts.is_same_text(*pair, rules) for pair in zip(wanted, found)]
    is_right += [False] * (len(wanted) - len(found))
    passed = [line_is_right and not faults for line_is_right in is_right]
    has_extra_lines = len(found) > len(wanted)
    if at_the_end or (has_extra_lines and EXTRA_LINES not in rules.ignore):
        passed[-1] = False
    if all(passed):
        return Verdict(tuple(passed), (), (*flags, *[Flag.EXTRA_LINES] * has_extra_lines))
    if len(found) == len(wanted):
        wrong = (at for at, line_is_right in enumerate(is_right) if not line_is_right)
        faults += (_text_fault(test, f"line {at + 1}", wanted[at], found[at]) for at in wrong)
    elif not all(is_right) or EXTRA_LINES not in rules.ignore:
        faults.append(_text_fault(test, OUTPUT, right, given.output))
    return Verdict(tuple(passed), (*faults, *at_the_end), tuple(flags))


def _faults_in(channel: str, test: Test, given: Answer) -> Iterator[Fault]:
    right, rules = test.answer, test.rules
    if channel == OUTPUT:
        if not texts.is_same_text(right.output, given.output, rules):
            yield _text_fault(test, OUTPUT, right.output, given.output)
    elif channel == FILES:
        yield from _missing_files(test, given)
        for name, text in right.files.items():
            if not texts.is_same_text(text, given.files.get(name, text), rules):
                yield _text_fault(test, "file", text, given.files[name])
        for name in given.files.keys() & rules.unwritten:
            yield _fault(test, "extra file", f"(no file named {name})", f"{name} is written")
    elif shown := values.difference(
        getattr(right, channel),
        getattr(given, channel),
        texts.tolerance_of(rules),
        unordered_at=(0 if channel == VALUE else 1) if ORDER in rules.ignore else -1,
    ):
        title = "wrong value of {}" if channel == VALUE else "wrong arguments after {}"
        yield replace(_fault(test, channel, *shown), what=title.format(test.subject))


def _named(fault: Fault, channel: str, test: Test, observation: Observation) -> Fault:
    """Add a plain explanation of the difference to a fault in a call's value or arguments."""
    if channel not in (VALUE, ARGUMENTS) or observation.raised:
        return fault
    rules, names = test.rules, []
    right, given = (getattr(each, channel) for each in (test.answer, answer_of(observation, rules)))
    how = texts.tolerance_of(rules), ORDER not in rules.ignore
    if values.is_none(given) and not values.is_none(right) and _ends_in_its_subject(test):
        names = naming.of_none(test.subject, right, observation.stdout or _silenced(observation))
    elif not rules.check:  # with a checker, a different value may be right
        names = (naming.of_value if channel == VALUE else naming.of_arguments)(right, given, *how)
    if channel == VALUE and has_changed_arguments(observation) and rules.flags_changed_arguments:
        names.append("The call also changes its argument.")
    return replace(fault, details=((naming.HEADING, "\n".join(names)),)) if names else fault


def _ends_in_its_subject(test: Test) -> bool:
    """Tell whether a case's value is just what the student's function returned."""
    tree = parse(test.trial.input)
    last = tree.body[-1] if tree and tree.body else None
    if not (isinstance(last, ast.Expr) and isinstance(last.value, ast.Call)):
        return False
    return last_name(last.value.func) == test.subject == test.rules.subject


def _silenced(observation: Observation) -> str:
    """Return the end of a silenced call's output, which is kept only if it returned `None`."""
    fields = (observation.written or "").split("\0")
    return fields[2] if len(fields) > 3 else ""


def _missing_files(test: Test, given: Answer) -> Iterator[Fault]:
    for name, text in test.answer.files.items():
        if name not in given.files:
            yield _fault(test, "no file", text, f"(no file named {name})")


def _checked(test: Test, given: Answer, channel: str, checker: Checker) -> list[Fault]:
    if channel == FILES and (missing := list(_missing_files(test, given))):
        return missing
    answer, expected = (_for_a_checker(each, channel, test.rules) for each in (given, test.answer))
    flag = ""
    try:
        said = checker(test.trial.input, answer, expected)
    except Exception as error:  # most checkers raise on `None`, or on a value of the wrong type
        said, flag = f"The checker raised {type(error).__name__}: {error}", Flag.CHECKER_RAISED
    if not isinstance(said, str) and repr(said) not in ("True", "False", "np.True_", "np.False_"):
        raise GraderError(
            f"`groups.{test.group}.check`: {test.rules.check} gives {said!r:.50} on the case"
            f" {test.case or test.trial.input[:200]}; let it give True, False or a sentence"
        )
    if said and not isinstance(said, str):
        return []
    # The sentence may quote a secret case, so it cannot be the advice, which is always shown.
    observed = (
        f"({said or 'This was not accepted.'})\n{replace(given, error='').only([channel]).shown()}"
    )
    fault = _fault(test, "wrong answer", test.answer.only([channel]).shown(), observed)
    return [replace(fault, advice=_ONE_OF_MANY, flag=flag)]


def _for_a_checker(answer: Answer, channel: str, rules: Rules) -> object:
    if channel == OUTPUT:
        return texts.with_line_ends(answer.output, rules)
    if channel == FILES:
        return {name: texts.with_line_ends(text, rules) for name, text in answer.files.items()}
    return values.plain_value(getattr(answer, channel))


def _error_fault(test: Test, given: Answer, raised: Raised | None) -> Fault | None:
    right, rules = test.answer, test.rules
    if not (given.error and raised):
        observed = given.only(rules.channels).shown()
        return _fault(test, "no error", right.error, f"(no error)\n{observed}")
    if rules.error_by == "last line":
        is_right = texts.is_same_text(right.error, given.error, rules)
        return None if is_right else _text_fault(test, "wrong error", right.error, given.error)
    if raised.at_import:
        remark = "(raised at import)"
    elif right.raised_class not in raised.classes:
        remark = "(of another class)" if given.error == right.error else ""
    elif _is_unwritten(raised, right):
        remark = "(not raised on purpose)"
    elif right.statement not in (None, raised.statement):
        remark = f"(raised by statement {raised.statement + 1}, and not {right.statement + 1})"
    elif raised.name == "SystemExit" and bool(right.status) != bool(given.status):
        remark = f"(exit status {given.status})"
    elif rules.error_by == "class" or texts.is_same_text(right.message, raised.message, rules):
        return None
    else:
        remark = ""
    return _text_fault(test, "wrong error", right.error, f"{given.error}\n{remark}".strip("\n"))


def _is_unwritten(raised: Raised, right: Answer) -> bool:
    """Tell whether an exception of the right class comes from a stub or a wrong signature."""
    if raised.classes[0] in _NEVER_FOR_A_BASE:
        return raised.classes[0] != right.raised_class
    is_a_failed_call = not raised.frames and _FAILED_CALL.search(str(raised))
    return bool(is_a_failed_call and not _FAILED_CALL.search(right.error))


def _text_fault(test: Test, part: str, right: str, given: str) -> Fault:
    if given and (fault := whitespace_fault(f"the {part} of {test.subject}", right, given)):
        return fault
    if part == OUTPUT and texts.has_debugging_lines(right, given):
        return debugging_fault(right, given)
    return _fault(test, part, right or "(nothing)", given or "(nothing)")


def _fault(test: Test, part: str, expected: str, observed: str) -> Fault:
    return Fault(f"{test.subject}: {part}", expected, observed, key=f"{test.subject}/{part}")
