"""Writing TOML, which `tomllib` only reads."""

import json
from collections.abc import Sequence


def toml_value(value: str | float | Sequence[str | float]) -> str:
    if isinstance(value, str | int | float):
        # JSON's escapes are all TOML's, but TOML wants one for DEL too.
        return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
    items = [toml_value(item) for item in value]
    line = ", ".join(items)
    return f"[{line}]" if len(line) <= 80 else "[\n" + "".join(f"    {i},\n" for i in items) + "]"
