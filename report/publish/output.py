"""Bringing an output folder up to date, with no loss of a file that is not ours to replace."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from report.cache.store import remove
from report.errors import InputError
from report.project.audience import Audience
from report.publish.manifest import MANIFEST, Manifest, read_manifest
from report.publish.transaction import Content, Transaction, stage_for
from report.tracking.fingerprints import digest, file_digest

EDITION_PATTERN = "editions/*/*Z.pdf"
_SIGNATURE = b'<meta name="generator" content="labpress">'
_PARTS_OF_A_REPORT = (
    *("index.html", "results.json", ".summary.json", "output-*.txt"),
    *(f"{folder}/**/*" for folder in ("tables", "figures", "downloads", "files")),
)
_MOST_FILES_NAMED = 10


@dataclass(frozen=True)
class Source:
    content: Content
    digest: str


@dataclass(frozen=True)
class Output:
    """A folder that `owner` publishes to. With `overwrite`, the user has given up what is there."""

    folder: Path
    command: str
    owner: str
    audience: Audience
    overwrite: bool
    before: Manifest
    is_draft: bool = False

    @classmethod
    def open(
        cls, folder: Path, root: Path, command: str, audience: Audience, overwrite: bool
    ) -> "Output":
        """Refuses at once what no build could put right, rather than after the experiments."""
        before, owner = read_manifest(folder), _owner(folder, root, command)
        output = cls(folder, command, owner, audience, overwrite, before)
        if not overwrite and output._holds_a_site:
            if before.owner not in ("", owner):
                raise output._refusal(f"{folder} holds the site of another project or command.")
            if audience.sees_more_than(before.audience):
                flag = "--handout" if before.audience is Audience.STUDENTS else "--public"
                raise output._refusal(
                    f"{folder} was built with {flag}, and this build would put answers in it."
                )
        return output

    @property
    def can_be_added_to(self) -> bool:
        return self._is_from_a_like_build or not self._holds_a_site

    def published(self, top: str) -> dict[str, Source]:
        """Our files in this folder of the site, as they are now."""
        names = self.before.by_folder.get(top, []) if self._is_from_a_like_build else []
        return {
            name: Source(self.folder / name, now)
            for name in names
            if self._is_inside(name) and (now := file_digest(self.folder / name))
        }

    def update(
        self,
        files: Mapping[str, Source],
        transaction: Transaction,
        secret_folders: frozenset[str] = frozenset(),
    ) -> list[str]:
        """Have the folder hold these files. Returns the names of those written or removed."""
        remove(stage_for(self.folder))  # of a build that was killed
        stale = [n for n, source in files.items() if file_digest(self.folder / n) != source.digest]
        surplus = sorted(self._surplus(files), key=_order, reverse=True)
        self._check_nothing_is_lost(stale, surplus)
        # A file that is kept as it stands keeps its old digest, so that an edit stays known.
        digests = {name: [source.digest] for name, source in files.items()}
        for name, source in files.items():
            if source.content == self.folder / name:
                digests[name] = self.before.files[name]
        after = Manifest(self.owner, self.audience, digests, secret_folders)
        if stale or surplus:
            transaction.write(self.folder, MANIFEST, after.on_the_way_from(self.before).encode())
            # An old PDF goes first, so that it never stands beside a newer page.
            old_pdfs = [name for name in surplus if name.endswith(".pdf")]
            for name in old_pdfs:
                transaction.delete(self.folder, name)
            for name in sorted(stale, key=_order):
                transaction.write(self.folder, name, files[name].content)
            for name in surplus:
                if not name.endswith(".pdf"):
                    transaction.delete(self.folder, name)
        if stale or surplus or after != self.before:
            transaction.write(self.folder, MANIFEST, after.encode())
        return stale + surplus

    @property
    def _holds_a_site(self) -> bool:
        return any((self.folder / name).exists() for name in self.before.files)

    @property
    def _is_from_a_like_build(self) -> bool:
        return (self.before.owner, self.before.audience) == (self.owner, self.audience)

    def _surplus(self, files: Mapping[str, Source]) -> Iterator[str]:
        earlier = set(self.before.files)
        if self.audience is not Audience.AUTHOR:  # any of them may hold answers
            earlier.update(n for n in self._from_any_build if not n.startswith("assets/"))
        by_folded = {name.casefold(): self.folder / name for name in files}
        for name in earlier - files.keys():
            file, twin = self.folder / name, by_folded.get(name.casefold())
            if file.is_file() and self._is_inside(name):
                # Where letter case is ignored, an old name may be the very file of a new one.
                is_renamed = twin and twin.exists() and file.samefile(twin)
                if not is_renamed:
                    yield name

    @cached_property
    def _from_any_build(self) -> set[str]:
        """What any build has left here, as when a site was copied without its hidden files."""
        found = [self.folder / "history.html"] if _is_signed(self.folder / "history.html") else []
        if _is_signed(self.folder / "index.html"):
            for pattern in ("index.html", "all.pdf", "assets/**/*", EDITION_PATTERN):
                found += self.folder.glob(pattern)
        for page in filter(_is_signed, self.folder.glob("*/index.html")):
            if not (page.parent / "assets").is_dir():  # which would make it a site of its own
                for pattern in (*_PARTS_OF_A_REPORT, f"{page.parent.name}.pdf"):
                    found += page.parent.glob(pattern)
        return {file.relative_to(self.folder).as_posix() for file in found}

    def _is_inside(self, name: str) -> bool:
        return (self.folder / name).parent.resolve().is_relative_to(self.folder)

    def _check_nothing_is_lost(self, stale: list[str], surplus: list[str]) -> None:
        for target in (self.folder / name for name in stale):
            blockers = [target] if target.is_dir() else filter(Path.is_file, target.parents)
            if blocker := next(iter(blockers), None):
                raise InputError(f"{blocker} is in the way. Move it, or choose another folder.")
        if self.overwrite:
            return
        at_risk = [name for name in [*stale, *surplus] if os.path.lexists(self.folder / name)]
        if problems := list(dict.fromkeys(self._problems(at_risk))):
            more = len(problems) - _MOST_FILES_NAMED
            rest = [f"So it is with {more} more."] if more > 0 else []
            raise self._refusal(*problems[:_MOST_FILES_NAMED], *rest)

    def _problems(self, names: list[str]) -> Iterator[str]:
        listed = self.before.files
        by_folded = {name.casefold(): digests for name, digests in listed.items()}
        for name in names:
            file, digests = self.folder / name, listed.get(name, by_folded.get(name.casefold()))
            if digests is not None:
                if _was_edited(file, digests):
                    yield f"{file} has been changed since labpress wrote it."
            elif name in self._from_any_build:
                yield f"{self.folder} holds a copy of a site without its list, {MANIFEST}."
            else:
                yield f"{file} is in the way, and labpress did not write it."

    def _refusal(self, *problems: str) -> InputError:
        remedy = "Move what is there, or choose another folder with --out."
        if self.command == "build":
            remedy += " To give up what is there, add --overwrite."
        return InputError("\n".join([*problems, f"Nothing was published. {remedy}"]))


def _owner(folder: Path, root: Path, command: str) -> str:
    """By the way from the folder to the project, so that the two can move together."""
    on_one_drive = folder.drive == root.drive
    way = Path(os.path.relpath(root, folder)) if on_one_drive else root
    return digest(f"{way.as_posix()}\n{command}")[:16]


def _was_edited(file: Path, digests: list[str]) -> bool:
    if digests:
        return file_digest(file) not in digests
    return file.name == "index.html" and not _is_signed(file)


def _is_signed(page: Path) -> bool:
    return page.is_file() and _SIGNATURE in page.read_bytes()


def _order(name: str) -> tuple[bool, bool, str]:
    """A page comes after the files that it shows, and the index last."""
    return name == "index.html", name.endswith(".html"), name
