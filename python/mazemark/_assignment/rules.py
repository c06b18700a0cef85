"""Deciding how each test is compared: by its group's settings, or else by what the model does."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from .._core.answers import ARGUMENTS, FILES, LAST_LINE_ENDS, OUTPUT, Answer, Rules
from .._core.texts import floats_in_text
from .._core.values import floats_in
from .._core.verdicts import Test
from .._util.errors import GraderError
from .feeds import Feed, Habits, ModelAnswer, Topic
from .scheme import SCHEME_FILE

AllHabits = dict[tuple[str, Topic], Habits]
"""How tests are compared, for each group and topic."""

_TINY = 1e-6
_MOST_FIXED_FILE_NAMES = 10  # a model that writes more files takes their names from its cases


def decide(
    feeds: Mapping[str, Feed], answers: Iterable[ModelAnswer], *, may_guess: bool
) -> AllHabits:
    """Decide how each topic is compared. Raise `GraderError` if in doubt, unless `may_guess`."""
    by_topic = defaultdict(list)
    for result in answers:
        by_topic[feeds[result.group].topic(result.text)].append(result)
    return {
        (group, topic): _habits(
            feeds[group], topic, results, by_topic.get(Topic(*topic[:2]), ()), may_guess=may_guess
        )
        for topic, results in by_topic.items()
        for group in dict.fromkeys(result.group for result in results)
    }


def _habits(
    feed: Feed,
    topic: Topic,
    results: Sequence[ModelAnswer],
    of_direct_calls: Sequence[ModelAnswer],
    *,
    may_guess: bool,
) -> Habits:
    group, channels = feed.group, feed.stated_rules.channels
    raised = [bool(result.answer.error) for result in results if result.group == feed.name]
    if group.compare is None:
        try:
            channels = (*feed.default_channels(results, may_guess=may_guess or all(raised)),)
        except ValueError as error:
            what = f"`{topic.function}`" if topic.function else results[0].text
            raise GraderError(
                f"{SCHEME_FILE}: `groups.{feed.name}`: in the model, {what} {error}"
            ) from None
        if OUTPUT in channels and any(r.may_print_a_prompt for r in results):
            raise GraderError(
                f"{SCHEME_FILE}: `groups.{feed.name}`: the model prints a part of a line, and then"
                " calls `input()`. If that is a prompt, give it to `input()`. If it is a part of"
                f" the answer, write `compare = {json.dumps(channels)}`"
            )
    answers = [result.answer for result in results]
    # Direct calls show the scale of a function's values. Other cases may give a ratio, or 0.
    scales = (_largest_float(some, channels) for some in (of_direct_calls, results))
    largest = 0 if group.tolerance == 0 else next(filter(None, scales), 0)
    files = {name for answer in answers for name in answer.files} if FILES in channels else set()
    files -= {feed.input_name, *feed.scheme.files}  # these exist before the test runs
    is_left_alone = feed.scheme.has_model and not any(r.has_changed_arguments for r in results)
    are_fixed = feed.scheme.has_model and len(files) <= _MOST_FIXED_FILE_NAMES
    rules = replace(
        feed.stated_rules,
        channels=channels,
        is_tiny=0 < largest < max(_TINY, group.tolerance or 0),
        flags_changed_arguments=is_left_alone and ARGUMENTS not in channels,
        unwritten=tuple(sorted(files)) if are_fixed else (),
    )
    return Habits(rules, any(raised))


def _largest_float(results: Sequence[ModelAnswer], channels: Sequence[str]) -> float:
    answers = [result.answer.only(channels) for result in results]
    texts = [text for answer in answers for text in (answer.output, *answer.files.values())]
    described = [text for answer in answers for text in (answer.value, answer.arguments)]
    floats = [number for text in texts for number in floats_in_text(text)]
    floats += (number for text in described if text for number in floats_in(text))
    return max(map(abs, floats), default=0)


def habits_shown_by(feeds: Mapping[str, Feed], tests: Iterable[Test]) -> AllHabits:
    """Recover from stored tests the rules that were decided when they were made."""
    found: AllHabits = {}
    for test in (test for test in tests if not test.rules.suite):
        key = test.group, feeds[test.group].topic(test.trial.input)
        rules, raises = found.get(key) or (test.rules, False)
        unwritten = tuple(sorted({*rules.unwritten, *test.rules.unwritten}))
        found[key] = Habits(replace(rules, unwritten=unwritten), raises or bool(test.answer.error))
    return found


def rules_for(feed: Feed, text: str, answer: Answer, usual: Rules) -> Rules:
    """Return one test's rules, given the `usual` ones of its topic."""
    message = feed.group.message
    if message is None:
        module = answer.raised_class.rpartition(".")[0]
        is_own = module in ("", "__main__", *feed.scheme.modules)
        message = bool(answer.error) and (is_own or answer.raised_class == "builtins.Exception")
    rules = replace(
        usual,
        error_by="class and message" if message else "class",
        unwritten=tuple(name for name in usual.unwritten if name not in answer.files),
    )
    return feed.own_rules(text, rules)


def allowing_a_cut_end(test: Test) -> Test:
    """Make a test ignore the final newline, if its expected file was saved without one."""
    texts = test.answer.output, *test.answer.files.values()
    if all(text.endswith("\n") for text in texts if text):
        return test
    return replace(test, rules=replace(test.rules, ignore=(*test.rules.ignore, LAST_LINE_ENDS)))
