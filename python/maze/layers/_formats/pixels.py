"""Opening a picture, and deciding which of its pixels are walls."""

from collections.abc import Callable
from io import BytesIO
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageColor, ImageOps, UnidentifiedImageError
from PIL.PngImagePlugin import PngImageFile

from ..._errors import MazeError
from .._errors import InvalidSizeError, refusal
from .._squares import check_size
from .lattice import Pixels

MOST_BYTES = 256 << 20
MOST_PIXELS = 1 << 26  # except for a PNG with a pixel for each square

Colours = NDArray[np.uint8]
"""The red, green and blue channels of some rows of pixels."""
WallTest = Callable[[Colours], Pixels]

_PNG = b"\x89PNG\r\n\x1a\n"
_LOSSY = {"AVIF", "JPEG", "JPEG2000", "MPO", "WEBP"}
_LOSSLESS_WEBP = b"VP8L"  # its first chunk
_NOISE = 32  # of 255
_STRIP = 256  # rows at a time, so that no copy in colour is as large as the picture


def is_dark(colours: Colours) -> Pixels:
    return np.asarray(colours.max(0) < 128)


def is_dark_or_grey(colours: Colours) -> Pixels:
    """Return the dark and the grey pixels, since smoothing turns a thin black line grey."""
    brightest = colours.max(0)
    return np.asarray((brightest < 128) | ((brightest < 192) & (brightest - colours.min(0) < 32)))


def is_near(colour: str) -> WallTest:
    try:
        wanted = np.array(ImageColor.getrgb(colour)[:3], np.int16).reshape(3, 1, 1)
    except ValueError:
        reason = f"{colour!a} is not a colour, such as white or #0000ff, for a picture's walls"
        raise refusal(reason) from None
    farthest = np.maximum(wanted, 255 - wanted).max()
    return lambda colours: np.asarray(2 * np.abs(colours - wanted).max(0) < farthest)


def when_lighter(test: WallTest) -> WallTest:
    """Return the same test with its threshold moved, to show which walls depend on noise."""
    return lambda colours: test(np.minimum(colours, 255 - _NOISE) + np.uint8(_NOISE))


class Picture:
    def __init__(self, file: BinaryIO) -> None:
        content = BytesIO()
        while content.write(file.read(1 << 16)):
            if content.tell() > MOST_BYTES:
                raise refusal(f"the input has more than {MOST_BYTES:,} bytes")
        self._content = content.getvalue()
        self.is_png = self._content.startswith(_PNG)
        self.is_lossy = False
        """True if the compression is lossy. The value is set when `walls` is called."""

    def walls(self, test: WallTest) -> Pixels:
        """Return the pixels that pass `test`, with the picture placed on a white background."""
        try:
            image = _open_png(self._content) if self.is_png else _open_other(self._content)
            self.is_lossy = image.format in _LOSSY and self._content[12:16] != _LOSSLESS_WEBP
            walls = np.empty((image.height, image.width), bool)
            for top in range(0, image.height, _STRIP):
                strip = image.crop((0, top, image.width, min(top + _STRIP, image.height)))
                walls[top : top + _STRIP] = test(_colours(strip))
        except (MazeError, MemoryError):
            raise
        except UnidentifiedImageError:
            raise refusal("it is not a PNG or any other known kind of picture") from None
        except Exception as error:  # each of Pillow's decoders has errors of its own
            kind = "PNG" if self.is_png else "picture"
            raise refusal(f"the {kind} is damaged: {str(error)!a}") from error
        return walls


def check_pixels(rows: int, cols: int) -> None:
    if rows * cols > MOST_PIXELS:
        reason = f"{rows:,}×{cols:,} pixels, but the limit is {MOST_PIXELS:,} in all"
        raise refusal(reason, InvalidSizeError)


def _open_png(content: bytes) -> Image.Image:
    # `Image.open` is avoided, because its limit on pixels is lower than ours.
    image = PngImageFile(BytesIO(content))
    check_size(image.height, image.width)
    PngImageFile(BytesIO(content)).verify()  # loading alone does not check the checksums
    image.load()
    # Pillow brings the pixels to 8 bits, but leaves the transparent colour at the file's depth.
    depth, clear = content[24], image.info.get("transparency")
    if image.mode == "L" and isinstance(clear, int) and clear < 1 << depth:
        image.info["transparency"] = clear * 255 // ((1 << depth) - 1)
    elif image.mode == "RGB" and depth == 16 and clear:
        image.info["transparency"] = tuple(channel >> 8 for channel in clear)
    return image


def _open_other(content: bytes) -> Image.Image:
    Image.init()
    formats = [name for name in Image.ID if name != "EPS"]  # EPS is a program for Ghostscript
    try:
        image = Image.open(BytesIO(content), formats=formats)
    except Image.DecompressionBombError:
        raise refusal(f"it has more than {MOST_PIXELS:,} pixels", InvalidSizeError) from None
    check_size(image.height, image.width)
    check_pixels(image.height, image.width)
    ImageOps.exif_transpose(image, in_place=True)
    return image


def _colours(strip: Image.Image) -> Colours:
    if strip.mode.startswith("I"):  # 16 bits of grey, which `convert` would clip, not scale
        grey = np.asarray(strip)
        grey = np.where(grey == strip.info.get("transparency", -1), 255, grey >> 8)
        return np.stack([grey.clip(0, 255).astype(np.uint8)] * 3)
    if strip.has_transparency_data:
        strip = Image.alpha_composite(Image.new("RGBA", strip.size, "white"), strip.convert("RGBA"))
    return np.stack([np.asarray(channel) for channel in strip.convert("RGB").split()])
