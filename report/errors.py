"""The failures that labpress explains, one class for each exit status."""

from collections.abc import Iterable

_MOST_CHOICES_SHOWN = 12


class LabpressError(Exception):
    """A failure whose message is all that the user needs."""

    status = 1


class BuildError(LabpressError):
    """The build could not finish: an experiment failed, a guard tripped or a server is down."""


class PangoMissingError(BuildError):
    """Pages can be built on this machine, but PDFs cannot."""


class InputError(LabpressError):
    """Wrong usage, configuration or input."""

    status = 2


def nearest(name: str, valid: Iterable[str]) -> str:
    """The sentence that follows an unknown name: the closest valid one, or the choices."""
    import difflib

    choices = {choice.casefold(): choice for choice in valid}
    if close := difflib.get_close_matches(name.strip().casefold(), choices, n=1):
        return f'Did you mean "{choices[close[0]]}"?'
    if not choices:
        return "There are none."
    shown = ", ".join(f'"{choice}"' for choice in list(choices.values())[:_MOST_CHOICES_SHOWN])
    return f"Choose from {shown}{' and others' if len(choices) > _MOST_CHOICES_SHOWN else ''}."
