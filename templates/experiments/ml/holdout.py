"""Prints the model's bits per byte on holdout.txt. Agents see neither that file nor this one."""

import sys
from pathlib import Path

from evaluate import DATA, MOST_SCORED, manual, report, splits

UNSEEN = Path(__file__).with_name("holdout.txt")

if UNSEEN.exists():
    text = UNSEEN.read_bytes()[:MOST_SCORED]
else:
    text = b"" if DATA.exists() else manual()[-MOST_SCORED:]
if not text:
    sys.exit("Move some of data.txt to holdout.txt and commit both, or remove Holdout from research.md.")

training, _ = splits()
report(training, text)
