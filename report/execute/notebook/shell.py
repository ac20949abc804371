"""IPython as a notebook meets it in Jupyter, but with no kernel, history or user's profile."""
# mypy: allow-untyped-calls

import sys
from collections.abc import Callable
from types import CodeType
from typing import Any

from IPython.core import page
from IPython.core.compilerop import CachingCompiler
from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.formatters import DisplayFormatter
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from report.execute.notebook.outputs import Outputs
from report.results import Json
from report.tracking.imports import note_code, when_imported
from report.tracking.recorder import recorder

BundleOf = Callable[[object, int], Json | None]
"""From an object and its cell's number to its MIME bundle, or to None if IPython is to decide."""

_JUPYTERS_MOST_COLUMNS = 20


class Shell(InteractiveShell):
    outputs: Outputs
    bundle_of: BundleOf
    file_name: str
    _errors: list[BaseException]

    def run_as_cell(self, source: str, name: str, number: int) -> tuple[Any, BaseException | None]:
        """The value of its last line, and its first error. Tracebacks will call it `name`."""
        self.file_name, self._errors = name, []
        recorder.sources[name] = self.transform_cell(source)
        self.outputs.begin(number)
        done = self.run_cell(source, store_history=True)
        self.outputs.take_printed()
        errors = [*self._errors, done.error_before_exec, done.error_in_exec]
        return done.result, next((error for error in errors if error is not None), None)

    def init_virtualenv(self) -> None:
        """Libraries come from labpress's environment, whichever one is active."""

    def init_display_formatter(self) -> None:
        self.display_formatter = _Formatter(parent=self)
        self.configurables.append(self.display_formatter)  # type: ignore[arg-type]

    def enable_gui(self, gui: str | None = None) -> None:
        """There is no window."""

    def enable_matplotlib(self, gui: str | None = None) -> Any:
        """A page cannot hold a window or a widget, so each kind of figure is drawn inline."""
        return super().enable_matplotlib("inline")

    def ask_exit(self) -> None:
        """What exit() calls."""
        raise SystemExit

    def showtraceback(self, *_: Any, **__: Any) -> None:
        """Also called when an object fails to display, after which IPython carries on."""
        if error := sys.exception():
            self._errors.append(error)

    showsyntaxerror = showtraceback


class _Compiler(CachingCompiler):
    def get_code_name(self, raw_code: str, transformed_code: str, number: int) -> str:
        return Shell.instance().file_name

    def __call__(self, *arguments: Any, **options: Any) -> CodeType:
        note_code(code := super().__call__(*arguments, **options))
        return code


class _Formatter(DisplayFormatter):
    def format(self, obj: object, include: Any = None, exclude: Any = None) -> Any:
        shell = Shell.instance()
        if (bundle := shell.bundle_of(obj, shell.outputs.cell)) is not None:
            return bundle, {}
        return super().format(obj, include, exclude)


class _Publisher(DisplayPublisher):
    def publish(self, data: Json, metadata: Json | None = None, *_: Any, **options: Any) -> None:
        outputs = Shell.instance().outputs
        record = outputs.update if options.get("update") else outputs.display
        record(data, metadata or {}, (options.get("transient") or {}).get("display_id"))

    def clear_output(self, wait: bool = False) -> None:
        Shell.instance().outputs.clear(wait)


class _LastValue(DisplayHook):
    def write_output_prompt(self) -> None:
        """A report has no prompts."""

    def write_format_data(self, format_dict: Json, md_dict: Json | None = None) -> None:
        Shell.instance().outputs.display(format_dict, md_dict or {})


def start(outputs: Outputs, bundle_of: BundleOf, profile: str) -> Shell:
    """`profile` is an empty folder, in which IPython may keep what it likes."""
    config = Config({"HistoryManager": {"enabled": False}})
    shell = Shell.instance(
        config=config,
        ipython_dir=profile,
        compiler_class=_Compiler,
        display_pub_class=_Publisher,
        displayhook_class=_LastValue,
        colors="nocolor",
    )
    shell.outputs, shell.bundle_of = outputs, bundle_of
    shell.set_hook("show_in_pager", page.as_hook(page.display_page))
    _set_libraries_up(shell)
    return shell


def _set_libraries_up(shell: Shell) -> None:
    """What each would do by itself on finding that it runs in Jupyter."""
    settings: dict[str, Callable[[Any], Any]] = {
        "matplotlib.pyplot": lambda _: shell.enable_matplotlib(),
        "pandas": lambda pd: pd.set_option("display.max_columns", _JUPYTERS_MOST_COLUMNS),
        "plotly.io": lambda io: setattr(io.renderers, "default", "plotly_mimetype"),
        "altair": lambda altair: altair.renderers.enable("mimetype"),
    }
    for library, set_up in settings.items():
        when_imported(library, set_up)
