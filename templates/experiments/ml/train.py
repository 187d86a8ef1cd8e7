"""The model under test: byte counts with additive smoothing."""

from collections import Counter, defaultdict

CONTEXT = 1
SMOOTHING = 1.0


def train(data: bytes):
    """Returns predict(before), which gives 256 weights for the byte that follows `before`."""
    counts = defaultdict(Counter)
    for at in range(CONTEXT, len(data)):
        counts[data[at - CONTEXT : at]][data[at]] += 1

    def predict(before: bytes) -> list:
        weights = [SMOOTHING] * 256
        for byte, count in counts.get(before[len(before) - CONTEXT :], {}).items():
            weights[byte] += count
        return weights

    return predict
