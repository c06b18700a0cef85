import re


def encode(text):
    return [(match[1], len(match[0])) for match in re.finditer(r"(.)\1*", text)]
