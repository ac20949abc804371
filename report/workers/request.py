"""What the build asks of the hosts."""

from typing import NamedTuple

from report.workers.job import Imports, Job
from report.workers.workspace import Workspace


class Request(NamedTuple):
    """The route names a host, and then each stage of imports. With no workspace, it only warms."""

    kind: type[Job]
    route: tuple[str | Imports, ...]
    workspace: Workspace | None = None
