"""Converting data classes to and from JSON. Their field names are part of the stored format."""

import hashlib
import json
from dataclasses import MISSING, fields
from typing import Any, TypeVar

import msgspec

Kind = TypeVar("Kind")


def identify(content: bytes) -> int:
    """Return 63 bits of the content's SHA-256, which SQLite keeps as an integer."""
    return int.from_bytes(hashlib.sha256(content).digest()[:8]) >> 1


def digest(*parts: object) -> int:
    return identify(to_bytes(parts))


def to_bytes(document: object) -> bytes:
    """Encode a document. Fields at their defaults are left out, so a new one changes no digest."""
    return json.dumps(document, sort_keys=True, default=_changed_fields).encode()


def from_json(text: str | bytes, kind: type[Kind]) -> Kind:
    return msgspec.convert(json.loads(text), kind)  # msgspec's own parser refuses lone surrogates


def _changed_fields(instance: Any) -> dict[str, object]:
    pairs = ((field, getattr(instance, field.name)) for field in fields(instance))
    return {
        field.name: value
        for field, value in pairs
        if value != (field.default if field.default_factory is MISSING else field.default_factory())
    }
