"""Series of independent seeds.

GVGAI's random generator gives almost the same first draws for seeds that are close, so `range(100)` plays nearly one
game a hundred times. Every series of games takes its seeds from here.
"""

import hashlib

SEED_BITS = 31  # GVGAI's seeds are Java ints, and its action files hold no larger one


def nth_seed(index: int, *key: int | str) -> int:
    """Seed number `index` of the series that `key` names. A series does not repeat within 2³¹ seeds."""
    name = ascii(tuple(part if isinstance(part, str) else int(part) for part in key))
    value = int.from_bytes(hashlib.blake2b(name.encode(), digest_size=4).digest(), "big") + int(index)
    for multiplier in (0x7FEB352D, 0x46CA68B):  # each step is one to one
        value = value * multiplier % 2**SEED_BITS
        value ^= value >> 15
    return value


def make_seeds(count: int, *key: int | str) -> list[int]:
    """`count` different seeds that play independent games. The same `key` always gives the same series."""
    return [nth_seed(index, *key) for index in range(count)]
