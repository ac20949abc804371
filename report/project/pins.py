"""The versions of labpress's libraries on this machine, so that another builds the same site."""

from contextlib import suppress
from importlib import metadata

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

_DEVELOPERS_EXTRAS = {"test", "lint"}


def installed_extras() -> list[str]:
    """Those of labpress's extras whose libraries are all here."""
    present = {canonicalize_name(found.name or "") for found in metadata.distributions()}
    return [
        extra
        for extra in metadata.metadata("labpress").get_all("Provides-Extra", [])
        if extra not in _DEVELOPERS_EXTRAS
        and all(name in present for name, _ in _needs("labpress", extra))
    ]


def pinned_versions() -> list[str]:
    """Lines for a constraints file, which installs nothing and so suits every system."""
    wanted = [("labpress", extra) for extra in ["", *installed_extras()]]
    versions = {}
    for name, extra in wanted:  # grows as requirements are found
        with suppress(metadata.PackageNotFoundError):
            # Without a suffix such as +cpu, which only one index knows.
            versions[name] = Version(metadata.version(name)).public
            wanted += [needed for needed in _needs(name, extra) if needed not in wanted]
    return [
        f"{name}=={version}" for name, version in sorted(versions.items()) if name != "labpress"
    ]


def _needs(name: str, extra: str) -> set[tuple[str, str]]:
    requirements = map(Requirement, metadata.requires(name) or [])
    return {
        (canonicalize_name(requirement.name), its_extra)
        for requirement in requirements
        if not requirement.marker or requirement.marker.evaluate({"extra": extra})
        for its_extra in ["", *requirement.extras]
    }
