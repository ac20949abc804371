"""Finding templates, and telling their errors by file and line."""

import traceback
from collections.abc import Iterator, Mapping, MutableMapping
from contextlib import contextmanager
from functools import cache
from types import CodeType
from typing import Any

import jinja2
from jinja2 import nodes

from report.errors import InputError, LabpressError, nearest
from report.project.files import BUNDLED, project_file
from report.render.source import marks

FOLDER = "templates/"


class Undefined(jinja2.StrictUndefined):
    @property
    def _undefined_message(self) -> str:
        name, owner = str(self._undefined_name), self._undefined_obj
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
        self.sources: dict[str, str] = {}
        """The text of each template that has been loaded."""

    def getattr(self, obj: Any, attribute: str) -> Any:
        # A result named "values" or "items" must win over the method of that name.
        if isinstance(obj, dict) and attribute in obj:
            return obj[attribute]
        return super().getattr(obj, attribute)

    def compiled(self, name: str, source: str) -> CodeType:
        return _compiled(self, name, source)

    def rewrite(self, tree: nodes.Template, label: str) -> nodes.Template:
        return tree


def read_template(name: str) -> str:
    bundled = BUNDLED / FOLDER / name.removeprefix("bundled/")
    file = bundled if name.startswith("bundled/") else project_file(FOLDER + name)
    if not file.is_file():
        raise jinja2.TemplateNotFound(name, f'{FOLDER} has no file "{name}"')
    try:
        return marks.without_any(file.read_text("utf-8-sig"))
    except UnicodeDecodeError:
        raise InputError(f"{FOLDER}{name} is not UTF-8 text. Save it as UTF-8.") from None


@cache
def _compiled(environment: Environment, name: str, source: str) -> CodeType:
    label = FOLDER + name
    tree = environment.rewrite(environment.parse(source, name, label), label)
    return environment.compile(tree, name, label)


class _Loader(jinja2.BaseLoader):
    def load(
        self, environment: Any, name: str, globals: MutableMapping[str, Any] | None = None
    ) -> jinja2.Template:
        source = environment.sources[name] = read_template(name)
        code = environment.compiled(name, source)
        return jinja2.Template.from_code(environment, code, environment.make_globals(globals))


@contextmanager
def template_errors() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise _placed(error) from None


def _placed(error: Exception) -> Exception:
    # Jinja rewrites the traceback so that its frames are lines of templates.
    frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename.startswith(FOLDER)]
    if not frames:
        return error
    if isinstance(error, LabpressError):
        problem = str(error)
    elif isinstance(error, jinja2.TemplateError):
        problem = str(error.message)
    else:
        problem = f"{type(error).__name__}: {error}"
    return InputError(f"{frames[-1].filename}:{frames[-1].lineno}: {problem}")
