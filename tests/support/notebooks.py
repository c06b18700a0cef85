"""Small notebooks."""

import json


def notebook(*cells):
    """A cell is its code, or a pair of that and its nbgrader metadata. Each has a saved output."""
    pairs = (cell if isinstance(cell, tuple) else (cell, {}) for cell in cells)
    return json.dumps(
        {
            "nbformat": 4,
            "cells": [
                {
                    "cell_type": "markdown" if text.startswith("## ") else "code",
                    "metadata": {"nbgrader": about} if about else {},
                    "source": text.splitlines(keepends=True),
                    "outputs": [{"output_type": "stream", "text": "SAVED OUTPUT"}],
                }
                for text, about in pairs
            ],
        }
    )
