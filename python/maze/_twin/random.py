"""SplitMix64: a seed fixes every number, on any platform and with any version of Python."""

_MASK = (1 << 64) - 1


class Random:
    def __init__(self, seed: int) -> None:
        self._state = seed

    def next(self) -> int:
        mixed = self._state = (self._state + 0x9E3779B97F4A7C15) & _MASK
        mixed = ((mixed ^ (mixed >> 30)) * 0xBF58476D1CE4E5B9) & _MASK
        mixed = ((mixed ^ (mixed >> 27)) * 0x94D049BB133111EB) & _MASK
        return mixed ^ (mixed >> 31)

    def below(self, bound: int) -> int:
        return (self.next() * bound) >> 64

    def chance(self, probability: float) -> bool:
        return self.below(1 << 30) < probability * (1 << 30)
