class Account:
    def __init__(self, balance):
        self.balance = balance

    def deposit(self, amount):
        return self.balance + amount

    def withdraw(self, amount):
        if amount > self.balance:
            raise ValueError("not enough funds")
        self.balance -= amount
