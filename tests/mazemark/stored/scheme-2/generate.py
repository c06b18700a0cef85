def generate(random, size):
    text = "".join(random.choice("abc") for _ in range(size))
    return f"encode({text!r})"
