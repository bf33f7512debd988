"""Find the isolated outliers of a series, which the experts must not learn from."""

from __future__ import annotations

import math

from condmean._core.typing import FloatArray

MAX_ISOLATED_COUNT = 3  # one more outlier shows that such values belong to the series
MIN_DISTANCE = 2  # from the range of the accepted values, in lengths of that range
_SHORT_LENGTH = 16  # the range of fewer values is unreliable, so the distance must be larger


def find_outliers(Z: FloatArray) -> dict[int, float]:
    """Map the time of each outlier to the time at which it is accepted, which may be infinity.

    An outlier lies far outside the range of the values accepted before it. If it directly follows
    another, or ``MAX_ISOLATED_COUNT`` are pending, it is accepted together with those. That at
    least triples the range, so a bounded series has finitely many outliers, as the theorem
    requires. Z starts 0, 1, and nothing that is decided at time t depends on a later value.
    """
    acceptance_times: dict[int, float] = {}
    pending_times: list[int] = []
    minimum = 0.0
    maximum = 1.0
    for t, value in enumerate(Z.tolist()):
        if minimum <= value <= maximum:
            continue
        distance = max(minimum - value, value - maximum) / (maximum - minimum)
        accepted_values = [value]
        if distance > MIN_DISTANCE * (1 + (_SHORT_LENGTH / t) ** 2):
            if t - 1 not in pending_times and len(pending_times) < MAX_ISOLATED_COUNT:
                pending_times.append(t)
                continue
            acceptance_times |= dict.fromkeys(pending_times, t)
            accepted_values += Z[pending_times].tolist()
            pending_times = []
        minimum = min(minimum, *accepted_values)
        maximum = max(maximum, *accepted_values)
    return acceptance_times | dict.fromkeys(pending_times, math.inf)
