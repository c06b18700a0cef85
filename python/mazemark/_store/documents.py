"""The JSON that the table `contents` holds. Its keys are part of the stored format."""

import hashlib
import json
from typing import Any

from .._core.runs import Observation, Raised, Trial
from .._core.verdicts import Fault, FaultKind, Finding, Suspect, Test

Document = dict[str, Any]


def identify(content: bytes) -> int:
    """63 bits of its SHA-256, which SQLite keeps as an integer."""
    return int.from_bytes(hashlib.sha256(content).digest()[:8]) >> 1


def to_bytes(document: object) -> bytes:
    return json.dumps(document, sort_keys=True).encode()


def from_observation(observation: Observation) -> Document:
    raised = observation.raised
    return {
        "ending": observation.ending,
        "stdout": observation.stdout,
        "stderr": observation.stderr,
        "written": observation.written,
        "raised": raised
        and {
            "name": raised.name,
            "message": raised.message,
            "is_own": raised.is_own,
            "at_import": raised.at_import,
            "frames": raised.frames,
            "origin": raised.origin,
        },
        "refused": observation.refused,
        "missing": observation.missing,
        "files": observation.files,
    }


def to_observation(document: Document) -> Observation:
    raised = document["raised"]
    return Observation(
        ending=document["ending"],
        stdout=document["stdout"],
        stderr=document["stderr"],
        written=document["written"],
        raised=raised
        and Raised(
            name=raised["name"],
            message=raised["message"],
            is_own=raised["is_own"],
            at_import=raised["at_import"],
            frames=tuple(map(tuple, raised["frames"])),
            origin=raised.get("origin", ""),
        ),
        refused=tuple(document.get("refused", ())),
        missing=document.get("missing", ""),
        files=document.get("files", {}),
    )


def from_finding(finding: Finding) -> Document:
    fault, test = finding.fault, finding.test
    return {
        "kind": fault.kind,
        "what": fault.what,
        "expected": fault.expected,
        "observed": fault.observed,
        "advice": fault.advice,
        "flag": fault.flag,
        "case": finding.text,
        "group": test.group,
        "input": test.trial.input,
        "answer": test.expected,
        "observation": from_observation(finding.observation),
        "lines": finding.lines,
    }


def to_finding(document: Document) -> Finding:
    fault = Fault(
        what=document["what"],
        expected=document["expected"],
        observed=document["observed"],
        advice=document["advice"],
        flag=document["flag"],
        kind=FaultKind(document["kind"]),
    )
    test = Test("", Trial(document["group"], document["input"]), document["answer"])
    lines = tuple(Suspect(file, line) for file, line in document.get("lines", ()))
    return Finding(fault, document["case"], test, to_observation(document["observation"]), lines)
