"""Two ways of searching, compared in many short runs by turns: the machine's speed changes more than they differ."""

import math
import statistics
from collections.abc import Callable


def added_time(rate: Callable[[bool, int], float], pairs: int) -> str:
    """`rate` gives the searches a second with or without the feature, from a place in the queries on."""
    logs = []
    for pair in range(pairs):
        # Both ask the same, and each goes first in every other pair.
        rates = {with_it: rate(with_it, pair * 5003) for with_it in (pair % 2 == 0, pair % 2 == 1)}
        logs.append(math.log(rates[False] / rates[True]))
    error = statistics.stdev(logs) / math.sqrt(pairs)
    return f"{math.expm1(statistics.fmean(logs)):+.1%}, with a standard error of {error:.1%}"
