"""The start of a run, for each fuzzer here."""

import sys
import tempfile
from pathlib import Path

import atheris


def fuzz(target, samples, words):
    """Mutates the bytes of `samples`, with `words` as a dictionary.

    The arguments after the reader's name go to libFuzzer.
    """
    corpus = Path(tempfile.mkdtemp(prefix=f"{sys.argv[1]}-corpus-"))
    for number, sample in enumerate(samples):
        (corpus / str(number)).write_bytes(sample)
    dictionary = corpus.with_suffix(".dict")
    escaped = ("".join(f"\\x{byte:02x}" for byte in word.encode()) for word in words)
    dictionary.write_text("".join(f'"{word}"\n' for word in escaped))
    options = [f"-dict={dictionary}", "-timeout=20", f"-artifact_prefix={corpus}-", *sys.argv[2:]]
    # atheris takes a function, but not a `partial`.
    atheris.Setup([sys.argv[0], *options, str(corpus)], lambda content: target(content))
    atheris.Fuzz()
