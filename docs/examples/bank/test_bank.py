import pytest
from bank import Account


@pytest.fixture
def account():
    return Account(10)


def test_deposit(account):
    """A deposit adds to the balance"""
    account.deposit(5)
    assert account.balance == 15, "deposit() must change the balance"


@pytest.mark.parametrize(("amount", "left"), [(3, 7), (10, 0)])
def test_withdrawal(account, amount, left):
    account.withdraw(amount)
    assert account.balance == left


def test_overdraft_is_refused(account):
    with pytest.raises(ValueError, match="funds"):
        account.withdraw(11)
