"""Random classes, named as Moodle and Canvas name them, with the worksheet that goes with each."""

import csv
import html
import io
import re
import unicodedata
from typing import NamedTuple

FIRST = "Ann", "Wei", "Zoë", "Manon", ".", "Jo_2", "Mary-Jo", "伟", "राहुल", "Οδυσσέας", "late", "7"
LAST = "Wang", "O'Neil", "Müller", "van der Berg", "张", "Li", "A", "anon", 'D"Arc', "Jr."
GROUPS = (
    *("Team_A", "Team A", "team a", "Ada's", "Adas", "R&D", "<3", "A/B: C", "team_2", "1", "7"),
    *("Wei Wang", "Red", "Red-Ann A", "Équipe", "a_1_b", "Submitted"),
)


class Work(NamedTuple):
    file: str
    """Its name in the zip."""
    rows: set[int]
    """The places in the worksheet of those whose mark it is."""
    is_clear: bool
    """False if another's could have had this name."""


class Class(NamedTuple):
    worksheet: str
    works: list[Work]


class _Member(NamedTuple):
    number: int
    first: str
    last: str
    group: str

    @property
    def name(self):
        return f"{self.first} {self.last}"


def _members(rng):
    """With small numbers, so that people, groups and attachments often share one."""
    groups = [*rng.sample(GROUPS, 3), ""]
    numbers = rng.sample(range(1, 13), rng.randint(1, 8))
    return [_Member(n, rng.choice(FIRST), rng.choice(LAST), rng.choice(groups)) for n in numbers]


def _csv(rng, rows):
    text = io.StringIO()
    csv.writer(text, delimiter=rng.choice(",;")).writerows(rows)
    return "\ufeff" + text.getvalue()


def _as_unzipped(rng, name):
    return rng.choice([name, name, name.encode().decode("cp437")])


def _clean_filename(name):
    return "".join(c for c in name.replace("_", " ") if c not in "&<>\"`|':\\/")


def moodle_class(rng):
    members = _members(rng)
    mode, is_blind = rng.choice(["alone", "groups", "older groups"]), rng.random() < 0.2
    escape = rng.choice([str, lambda name: html.escape(name, quote=False)])

    def cells(member):
        named = {"Full name": member.name, "Email address": f"z{member.number}@a.edu"}
        return {
            "Identifier": f"Participant {member.number}",
            **({} if is_blind else named),
            "Status": "Submitted",
            **({} if mode == "alone" else {"Group": member.group or "Default group"}),
            "Marker": rng.choice(members).name,
            "Grade": "",
            "Maximum grade": "10.00",
        }

    def work(name, key, rows, is_clear):
        prefix = f"{_clean_filename(name)}_{key}".rstrip("_")
        return Work(f"{_as_unzipped(rng, prefix)}_assignsubmission_file/maze.py", rows, is_clear)

    works = []
    groups = list(dict.fromkeys(member.group for member in members))
    folders = [_clean_filename(group) for group in groups]
    if mode == "groups":
        for group, key in zip(groups, rng.sample(range(1, 13), len(groups)), strict=True):
            rows = {row for row, member in enumerate(members) if member.group == group}
            alike = [
                *folders,
                *(m.name for m in members),
                *(f"{m.group}-{m.name}" for m in members),
            ]
            is_clear = alike.count(_clean_filename(group)) == 1
            works.append(
                work(escape(group) or "Default group", key if group else "", rows, is_clear)
            )
    else:
        for row, member in enumerate(members):
            name = "Participant" if is_blind else member.name
            if mode == "older groups":
                name = f"{member.group or 'Default group'}-{name}"
            works.append(work(name, member.number, {row}, mode == "alone" or name not in folders))
    table = [cells(member) for member in members]
    handed_in = [each for each in works if rng.random() < 0.8]
    return Class(_csv(rng, [table[0], *(row.values() for row in table)]), handed_in)


def _sanitize(name):
    name = re.sub(r"_(\d+)_", r"\1", name).lower()
    return "".join(c for c in name if c == "_" or unicodedata.category(c)[0] in "LMN")


def canvas_class(rng):
    members = _members(rng)
    in_groups, in_two_columns = rng.random() < 0.4, rng.random() < 0.3
    names = ["LastName", "FirstName"] if in_two_columns else ["Student"]
    table = [
        [*names, "ID", "SIS Login ID", "Section", "Maze (55)", "Current Score (2026)"],
        ["    Points Possible", *[""] * (len(names) + 2), "10.00", "(read only)"],
    ]
    works, represented, handed_in = [], set(), set()
    own_names = {_sanitize(name) for m in members for name in (m.name, f"{m.last}{m.first}")}
    for row, member in enumerate(members):
        sortable = f"{member.last}, {member.first}"
        name_cells = [member.last, member.first] if in_two_columns else [sortable]
        table.append([*name_cells, member.number, f"z{member.number}", "T1", "", ""])
        group = member.group if in_groups else ""
        if group in represented or rng.random() < 0.2:
            continue
        if group:
            represented.add(group)
        name = _sanitize(group or (member.name if in_groups else sortable))
        # Two of one name that ends in a number would read as one user's two numbered files.
        if re.search(r"_\d+$", name) and name in handed_in:
            continue
        handed_in.add(name)
        late, attachment = rng.choice(["", "", "_LATE"]), rng.randint(1, 13)
        # A number before the file's name makes three in a run, unless LATE shows where they start.
        is_numbered = not group and rng.random() < 0.3
        file = f"{name}{late}_{member.number}_{attachment}_{'5001234_' * is_numbered}maze.py"
        is_clear = not (group and name in own_names) and not file.startswith("anon_")
        works.append(Work(_as_unzipped(rng, file), {row}, is_clear))
    return Class(_csv(rng, table), works)
