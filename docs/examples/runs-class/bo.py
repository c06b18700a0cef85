from collections import Counter


def encode(text):
    return list(Counter(text).items())
