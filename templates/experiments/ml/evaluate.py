"""Trains the model and prints its bits per byte on the validation split."""

import math
import sys
from pathlib import Path

from train import train

WINDOW = 256
MOST_SCORED = 10_000
DATA = Path(__file__).with_name("data.txt")


def manual() -> bytes:
    """The manual that comes with Python, which stands in until there is a data.txt."""
    from pydoc_data.topics import topics

    # The manual repeats paragraphs, which would put validation text into the training split.
    paragraphs = (part for name in sorted(topics) for part in topics[name].split("\n\n"))
    return "\n\n".join(dict.fromkeys(paragraphs)).encode()


def splits() -> tuple:
    """The text to train on, and the text to validate on."""
    data = DATA.read_bytes() if DATA.exists() else manual()[:-MOST_SCORED]
    size = min(len(data) // 10, MOST_SCORED)
    if size == 0:
        sys.exit("data.txt is too short to split.")
    return data[:-size], data[-size:]


def report(training: bytes, text: bytes) -> None:
    predict = train(training)
    bits = 0.0
    for at, byte in enumerate(text):
        # The model sees only what came before, and its weights are normalised here, so it cannot claim more than certainty.
        weights = predict(text[max(0, at - WINDOW) : at])
        if len(weights) != 256 or min(weights) <= 0:
            sys.exit("predict() must return 256 weights above 0.")
        bits -= math.log2(weights[byte] / sum(weights))
    print(f"val_bpb: {bits / len(text):.6f}")


if __name__ == "__main__":
    report(*splits())
