"""Feeds, the ways in which a case is given to a submission. A group's `feed` chooses one."""

from .base import Feed, Habits, ModelAnswer, Topic
from .calls import CallFeed
from .commands import CommandFeed
from .programs import FileFeed, StdinFeed
from .suites import SuiteFeed

__all__ = ["FEEDS", "CallFeed", "Feed", "Habits", "ModelAnswer", "SuiteFeed", "Topic"]

FEEDS: dict[str, type[Feed]] = {
    "file": FileFeed,
    "stdin": StdinFeed,
    "call": CallFeed,
    "command": CommandFeed,
    "suite": SuiteFeed,
}
