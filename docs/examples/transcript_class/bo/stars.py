def row(count):
    return " ".join("*" * count)


if __name__ == "__main__":
    print(row(int(input("How many? "))))
