"""Finding templates, and telling their errors by file and line."""

import traceback
from collections.abc import Iterator, Mapping, MutableMapping
from contextlib import contextmanager
from types import CodeType
from typing import Any

import jinja2
from jinja2 import nodes

from report.errors import InputError, LabpressError, nearest
from report.project.files import BUNDLED, project_file

sources: dict[str, str] = {}
"""The text of each template that has been loaded, by the name that messages give it."""

names: dict[str, Any] = {}
"""What a report's template can see."""


class Undefined(jinja2.StrictUndefined):
    @property
    def _undefined_message(self) -> str:
        name, owner = str(self._undefined_name), self._undefined_obj
        owner = names if owner is jinja2.utils.missing else owner
        if self._undefined_hint or not isinstance(owner, Mapping):
            return super()._undefined_message
        return f'"{name}" is undefined. {nearest(name, map(str, owner))}'


class Environment(jinja2.Environment):
    """Strict, escaping, and loading from templates/. bundled/NAME skips the project's file."""

    def __init__(self, **options: Any) -> None:
        super().__init__(
            loader=_Loader(),
            undefined=Undefined,
            autoescape=True,
            trim_blocks=True,
            lstrip_blocks=True,
            keep_trailing_newline=True,
            cache_size=0,
            **options,
        )

    def getattr(self, obj: Any, attribute: str) -> Any:
        # A result named "values" or "items" must win over the method of that name.
        if isinstance(obj, dict) and attribute in obj:
            return obj[attribute]
        return super().getattr(obj, attribute)

    def rewrite(self, tree: nodes.Template) -> nodes.Template:
        return tree


class _Loader(jinja2.BaseLoader):
    def __init__(self) -> None:
        self._compiled: dict[tuple[str, str], CodeType] = {}

    def load(
        self, environment: Any, name: str, globals: MutableMapping[str, Any] | None = None
    ) -> jinja2.Template:
        label = f"templates/{name}"
        bundled = BUNDLED / "templates" / name.removeprefix("bundled/")
        file = bundled if name.startswith("bundled/") else project_file(label)
        if not file.is_file():
            raise jinja2.TemplateNotFound(name, f'templates/ has no file "{name}"')
        try:
            source = sources[label] = file.read_text("utf-8-sig")
        except UnicodeDecodeError:
            raise InputError(f"{label} is not UTF-8 text. Save it as UTF-8.") from None
        if (label, source) not in self._compiled:
            tree = environment.rewrite(environment.parse(source, name, label))
            self._compiled[label, source] = environment.compile(tree, name, label)
        code = self._compiled[label, source]
        return jinja2.Template.from_code(environment, code, environment.make_globals(globals))


@contextmanager
def template_errors() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise _placed(error) from None


def _placed(error: Exception) -> Exception:
    # Jinja rewrites the traceback so that its frames are lines of templates.
    frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename in sources]
    if not frames:
        return error
    if isinstance(error, LabpressError):
        problem = str(error)
    elif isinstance(error, jinja2.TemplateError):
        problem = str(error.message)
    else:
        problem = f"{type(error).__name__}: {error}"
    return InputError(f"{frames[-1].filename}:{frames[-1].lineno}: {problem}")


def mistake(snippet: str, problem: str) -> InputError:
    """An error in rendered text, placed at the line of a template that starts most like it."""
    prose = {name: text for name, text in sources.items() if "/layout/" not in name}
    start = snippet
    while start and not any(start in text for text in prose.values()):
        start = start[: min(len(start) - 1, 200)]
    name, text = next((name, text) for name, text in prose.items() if start in text)
    return InputError(f"{name}:{text.count(chr(10), 0, text.index(start)) + 1}: {problem}")
