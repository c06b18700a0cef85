def row(count):
    if count < 0:
        raise ValueError("Too few.")
    return " ".join("*" * count)


if __name__ == "__main__":
    print(row(int(input("How many? "))))
