"""Collecting a class's faults that the hunt found, and for which no test takes marks off."""

from collections import defaultdict
from typing import NamedTuple

from .._core.verdicts import IMPORT_TEST
from .._marks.rules import Row
from .cards import Card
from .examples import Example, example_of
from .feedback import Feedback


class Uncharged(NamedTuple):
    """A family of causes in one function or group, for which no marks were lost."""

    title: str
    example: Example
    """The smallest input found, taken from a program with full marks if there is one."""
    example_from: Row
    with_full_marks: list[Row]
    others: list[Row]


def uncharged_faults(feedback: Feedback) -> list[Uncharged]:
    """Return the faults, ordered by how many programs with full marks have them."""
    graded = feedback.graded
    cards: dict[int | None, list[Card]] = {}
    families = defaultdict(list)
    for row in graded.rows:
        if row.files not in cards:
            cards[row.files] = _free_cards(feedback, row)
        for card in cards[row.files]:
            if (finding := card.example) and finding.test != IMPORT_TEST:
                subject = finding.test.subject
                title = card.family if subject in card.family else f"{subject}: {card.family}"
                families[title].append((row, finding))

    groups = graded.scheme.groups
    regular = [index for index, test in enumerate(graded.tests) if not groups[test.group].bonus]
    full = {
        row.submission
        for row in graded.rows
        if row.passed and all(all(row.passed[i]) for i in regular)
    }
    found = []
    for title, members in families.items():
        best = [member for member in members if member[0].submission in full] or members
        row, finding = min(best, key=lambda member: graded.assignment.size(member[1].text))
        example = example_of(finding.test, [finding.fault], finding.observation)
        fault = Uncharged(title, example, row, [], [])
        for id, member in {row.submission: row for row, _ in members}.items():
            (fault.with_full_marks if id in full else fault.others).append(member)
        found.append(fault)
    return sorted(found, key=lambda f: (-len(f.with_full_marks), -len(f.others), f.title))


def _free_cards(feedback: Feedback, row: Row) -> list[Card]:
    if not (row.passed and row.findings and feedback.findings(row)):
        return []
    return [card for card in feedback.cards(row, feedback.graded.files(row)) if not card.tests]
