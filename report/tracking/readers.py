"""Hooks for the functions through which compiled libraries open files."""

import glob
import os
from collections.abc import Iterator
from functools import partial
from types import ModuleType

from report.tracking.callers import callers, is_users_namespace
from report.tracking.compiled import on_dlopen
from report.tracking.imports import when_imported
from report.tracking.recorder import recorder
from report.tracking.wrapping import Observer, watch_members

_PATH_KEYWORDS = """
    base_dir data file filename fname font input_file metadata_path model_file path path_or_buffer
    path_or_filelike path_or_paths profileFilename root_path source where
    """.split()
_LONGEST_PATH = 4096
# LightGBM looks for these beside a file of data.
_SIDE_FILES = (".bin", ".init", ".position", ".query", ".weight")


def install() -> None:
    for module, watched in _WATCHED.items():
        when_imported(module, partial(_watch_all, watched))


def note_source(path: str) -> None:
    """A file, a folder or a pattern that compiled code is about to read."""
    path = os.path.expanduser(path.removeprefix("file://"))
    if "://" in path:
        recorder.remark("unseen", "uses the network")
    elif os.path.exists(path) or not glob.has_magic(path):
        recorder.read_tree(path)
    else:
        _note_pattern(path)


def _note_pattern(pattern: str) -> None:
    parent = os.path.dirname(pattern)
    while True:
        for folder in glob.glob(parent, recursive=True) if parent else ["."]:
            recorder.read_path("folder", folder)
        if not glob.has_magic(parent):
            recorder.read_path("presence", parent or ".")
            break
        parent = os.path.dirname(parent)
    for match in glob.glob(pattern, recursive=True, include_hidden=True):
        recorder.read_tree(match)


def paths_in(value: object) -> Iterator[str]:
    for item in value if isinstance(value, list | tuple) else [value]:
        if isinstance(item, str | os.PathLike):
            path = os.fsdecode(item)
            is_one_line = not {"\0", "\n"}.intersection(path)
            if is_one_line and 0 < len(path) < _LONGEST_PATH:
                yield path


def _named(args: tuple[object, ...], kwargs: dict[str, object]) -> list[str]:
    """The paths in the first argument that has any, after an object or a table to write."""
    candidates = [*args[:2], *(kwargs[name] for name in _PATH_KEYWORDS if name in kwargs)]
    return next(filter(None, (list(paths_in(value)) for value in candidates)), [])


def reads(*args: object, **kwargs: object) -> None:
    for path in _named(args, kwargs):
        note_source(path)


def writes(*args: object, **kwargs: object) -> None:
    for path in _named(args, kwargs):
        recorder.write("made", os.path.expanduser(path))


def _adds_files(*args: object, **kwargs: object) -> None:
    for path in _named(args, kwargs):
        recorder.write("changed", os.path.expanduser(path))


def _opens(*args: object, **kwargs: object) -> None:
    mode = str(kwargs.get("mode", args[1] if len(args) > 1 else "r"))
    (writes if mode.startswith("w") else reads)(*args[:1], **kwargs)


def _boosts(*args: object, **kwargs: object) -> None:
    """These take files as data, as models and among their parameters."""
    given = [*args, *kwargs.values()]
    given += [value for table in given if isinstance(table, dict) for value in table.values()]
    addresses = (path for value in given if not isinstance(value, list) for path in paths_in(value))
    for address in addresses:
        path = address.partition("?")[0].partition("#")[0]
        if os.path.isfile(path):
            for suffix in ("", *_SIDE_FILES):
                recorder.read_path("file", path + suffix)


def _unseen(what: str) -> Observer:
    return lambda *_, **__: recorder.remark("unseen", f"uses {what}, whose reads cannot be seen")


def _unseen_from_users(what: str) -> Observer:
    """For what the library also uses itself, on paths that another hook has seen."""

    def observe(*_: object, **__: object) -> None:
        if is_users_namespace(next(callers()).f_globals):
            _unseen(what)()

    return observe


_ARROW_FILES = "pyarrow's file systems"
_WATCHED: dict[str, dict[str, Observer]] = {
    "cffi.api": {"FFI.dlopen": lambda _, name, *__: on_dlopen(name)},
    # Python 3.13 keeps its own reference to os.lstat, from before that was watched.
    "glob": {"_StringGlobber.lstat": lambda path: recorder.read_path("presence", path)},
    "lightgbm": {
        "train cv Dataset.__init__ Booster.__init__ Booster.predict Booster.refit": _boosts,
        "Booster.save_model Dataset.save_binary": writes,
    },
    "lxml.etree": {"parse iterparse XMLSchema RelaxNG DTD": reads},
    "PIL.ImageCms": {"ImageCmsProfile.__init__": reads},
    "PIL.ImageFont": {"FreeTypeFont.__init__": reads},
    "polars": {
        "read_avro read_csv* read_ipc* read_*json read_lines read_parquet*": reads,
        "read_excel read_ods scan_csv scan_ipc scan_lines scan_ndjson scan_parquet": reads,
        "DataFrame.write_avro DataFrame.write_csv DataFrame.write_ipc*": writes,
        "DataFrame.write_*json DataFrame.write_parquet LazyFrame.sink_csv": writes,
        "LazyFrame.sink_ipc LazyFrame.sink_ndjson LazyFrame.sink_parquet": writes,
        "*_delta *_iceberg *_lance read_database_uri read_clipboard": _unseen("a store of polars"),
    },
    "polars.plugins": {"register_plugin_function": _unseen("a plugin of polars")},
    "pyarrow": {
        "input_stream": reads,
        "memory_map OSFile": _opens,
        "output_stream create_memory_map": writes,
    },
    "pyarrow.csv": {"read_csv open_csv": reads, "write_csv": writes},
    "pyarrow.dataset": {"dataset parquet_dataset": reads, "write_dataset": _adds_files},
    "pyarrow.feather": {"read_feather read_table": reads, "write_feather": writes},
    "pyarrow.fs": {
        "FileSystem.open_input_* FileSystem.get_file_info": _unseen_from_users(_ARROW_FILES),
        "S3FileSystem GcsFileSystem AzureFileSystem HadoopFileSystem": _unseen(_ARROW_FILES),
        "SubTreeFileSystem": _unseen(_ARROW_FILES),
    },
    "pyarrow.ipc": {
        "RecordBatch*Reader.__init__": reads,
        "RecordBatch*Writer.__init__": writes,
    },
    "pyarrow.json": {"read_json open_json": reads},
    "pyarrow.orc": {"read_table ORCFile.__init__": reads, "ORCWriter.__init__": writes},
    "pyarrow.parquet": {
        "read_table read_metadata read_schema ParquetFile.__init__ ParquetDataset.__init__": reads,
        "ParquetWriter.__init__": writes,
    },
    "python_calamine": {
        "load_workbook CalamineWorkbook.from_path CalamineWorkbook.from_object": reads
    },
    "scipy.io": {"mmread mminfo": reads, "mmwrite": writes},
    "xgboost": {
        "DMatrix.__init__ Booster.load_model Booster.get_dump Booster.get_score": _boosts,
        "Booster.save_model DMatrix.save_binary": writes,
    },
}


def _watch_all(watched: dict[str, Observer], module: ModuleType) -> None:
    for patterns, observe in watched.items():
        watch_members(module, patterns, observe)
