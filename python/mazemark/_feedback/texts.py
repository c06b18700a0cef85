"""Cards and mends as plain text, for the exports."""

from mazemark_common.text import for_terminal

from .._core.differences import as_text
from .._core.runs import Files
from .._core.verdicts import NamingFlag
from .._marks.rules import Row
from .._util.tables import decimal
from . import hints
from .cards import Card
from .feedback import Feedback


def of_costs(cards: list[Card]) -> str:
    lines = [
        for_terminal(f"  {card.title} ({card.price}). {card.summary}".rstrip()) for card in cards
    ]
    return "\n".join(["What went wrong, most costly first:", *lines]) if cards else ""


def of_card(card: Card, files: Files) -> str:
    """Return a card's explanation, example and hint, without its title and cost."""
    shown = as_text(card.example, files) if card.example else "\n".join(card.where)
    hint = "\n".join(hints.hint_text(card.example, files)) if card.example else ""
    return "\n\n".join(filter(None, [for_terminal(card.explanation), shown, hint]))


def of_test(index: int, cards: list[Card], files: Files) -> str:
    """Return the causes of a test's failure, with the differences unless its case is secret."""
    parts = []
    for card in (card for card in cards if index in card.tests):
        # Omit the summary, which draws on secret tests that an autograder has yet to show.
        heading, finding = for_terminal(f"{card.title}. {card.advice}".strip()), card.tests[index]
        parts.append(f"{heading}\n\n{as_text(finding, files)}\n" if finding else heading)
    return "\n".join(parts).removesuffix("\n")


def of_mend(feedback: Feedback, row: Row) -> str:
    if not row.mend:
        return ""
    deduction = feedback.deduction(row)
    less = f", less {decimal(deduction)}" if deduction else ""
    diff = feedback.mend_diff(row).splitlines()
    lines = [
        f"Your mark is that of your code after this mend{less}:",
        *(f"  {slip}" for slip in row.mend.what.splitlines()),
        *(f"    {line.expandtabs()}".rstrip() for line in diff),
    ]
    return "\n".join(map(for_terminal, lines))


def of_what_is_behind(feedback: Feedback, row: Row, shown: list[Card]) -> str:
    if not (hidden := feedback.behind(row, shown)):
        return ""
    parts = [f"{hidden.heading}.\n{for_terminal(hidden.lead)}"]
    for card in hidden.cards:
        lines = (f"  {line}".rstrip() for line in of_card(card, hidden.files).splitlines())
        parts.append("\n".join([for_terminal(card.title), *lines]))
    return "\n\n".join(parts)


def of_breaches(row: Row) -> list[str]:
    """Return a line for each use of what is forbidden that has cost marks."""
    groups = ", ".join(name for name in row.groups if name in row.lost_groups)
    cost = "it scores 0" if row.lost_groups == row.groups.keys() else f"it scores 0 in {groups}"
    return [f"{for_terminal(f)}, so {cost}" for f in row.flags if NamingFlag.FORBIDDEN.name_in(f)]
