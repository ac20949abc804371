"""Objects added to a PDF. Each function returns the reference to its object."""

import io
import zlib
from collections.abc import Mapping, Sequence

import pydyf
from PIL import Image

_QUICK_COMPRESSION = 2


def add_dictionary(pdf: pydyf.PDF, entries: Mapping[str, object]) -> bytes:
    pdf.add_object(dictionary := pydyf.Dictionary(entries))
    return bytes(dictionary.reference)


def add_stream(pdf: pydyf.PDF, content: bytes, entries: Mapping[str, object] = {}) -> bytes:
    packed = zlib.compress(content, _QUICK_COMPRESSION)
    pdf.add_object(stream := pydyf.Stream([packed], {**entries, "Filter": "/FlateDecode"}))
    return bytes(stream.reference)


def add_form(pdf: pydyf.PDF, operators: str, box: Sequence[float], resources: bytes) -> bytes:
    entries = {"Type": "/XObject", "Subtype": "/Form", "Resources": resources}
    return add_stream(pdf, operators.encode(), entries | {"BBox": pydyf.Array(box)})


def add_image(pdf: pydyf.PDF, content: bytes) -> bytes:
    image = Image.open(io.BytesIO(content)).convert("RGBA")
    entries = {
        "Type": "/XObject",
        "Subtype": "/Image",
        "Width": image.width,
        "Height": image.height,
        "BitsPerComponent": 8,
    }
    mask = add_stream(pdf, image.tobytes("raw", "A"), entries | {"ColorSpace": "/DeviceGray"})
    colours = entries | {"ColorSpace": "/DeviceRGB", "SMask": mask}
    return add_stream(pdf, image.tobytes("raw", "RGB"), colours)
