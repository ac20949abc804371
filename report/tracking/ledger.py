"""The recorder, as the drawing of figures calls it."""

from types import SimpleNamespace

from report.tracking.recorder import recorder

ledger = SimpleNamespace(
    paused=recorder.paused, note_path=lambda _, p: recorder.read_path("source", p)
)
