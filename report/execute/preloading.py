"""Which libraries a worker may import ahead, for all runs of an experiment to start from."""

from collections.abc import Sequence

from report.project.imports import Import
from report.workers.job import Imports

# These start no thread when imported, so a process that has them can still be forked.
_SAFE_TO_FORK = ("matplotlib", "numpy", "pandas", "scipy", "seaborn", "sklearn", "statsmodels")
_READ_TABLE = Import("report", ("read_table",))
# What many experiments share, and the imports that bring each in.
_COMMON = {
    Import("numpy"): _SAFE_TO_FORK,
    Import("report.execute.results.tables"): ("pandas", "seaborn", "statsmodels"),
    Import("report.execute.results.figures"): ("matplotlib", "seaborn"),
    Import("sklearn"): ("sklearn",),
    Import("sklearn.linear_model"): ("sklearn.ensemble", "sklearn.linear_model"),
}


def in_stages(leading: Sequence[Import]) -> tuple[Imports, ...]:
    """The common libraries one by one, so that experiments share them, and then the rest."""
    rest = {wanted for wanted in leading if wanted.package in _SAFE_TO_FORK}
    packages = {name for wanted in rest for name in (wanted.package, wanted.module)}
    if any(wanted.module == "report" and "read_table" in wanted.names for wanted in leading):
        rest, packages = rest | {_READ_TABLE}, packages | {"pandas"}
    common = [(shared,) for shared, users in _COMMON.items() if packages.intersection(users)]
    return (*common, tuple(sorted(rest))) if rest else ()
