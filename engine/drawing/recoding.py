"""Bringing a video's frame up to date with boxes of an RGB picture. Most of a game's picture stays as it was.

`boxes` holds the left, top, right and bottom of each, and they lie within the picture.
"""

from ..kernels import Span, entry, i64, inline, kernel, u8

TRANSPARENT = 0  # the index in a GIF's palette that stands for no change


@entry
def update_yuv(planes: Span[u8], picture: Span[u8], width: int, boxes: Span[i64]) -> None:
    """YUV 4:2:0 by BT.601 in the limited range, with a plane each for Y, U and V. The picture's sides are even."""
    pixels = len(picture) // 3
    for box in range(0, len(boxes), 4):
        for row in range(boxes[box + 1] >> 1, (boxes[box + 3] + 1) >> 1):
            for column in range(boxes[box] >> 1, (boxes[box + 2] + 1) >> 1):
                red = green = blue = 0
                for corner in range(4):
                    pixel = (2 * row + (corner >> 1)) * width + 2 * column + (corner & 1)
                    r, g, b = _color_at(picture, pixel)
                    planes[pixel] = ((66 * r + 129 * g + 25 * b + 128) >> 8) + 16
                    red, green, blue = red + r, green + g, blue + b
                square = pixels + row * (width >> 1) + column
                planes[square] = ((-38 * red - 74 * green + 112 * blue + 512) >> 10) + 128
                planes[square + (pixels >> 2)] = ((112 * red - 94 * green - 18 * blue + 512) >> 10) + 128


@entry
def update_indices(
    shown: Span[u8],
    changes: Span[u8],
    picture: Span[u8],
    width: int,
    boxes: Span[i64],
    palette: Span[u8],
    known: Span[u8],
) -> None:
    """Put each pixel's nearest colour of `palette` in `shown`, and in `changes` too if another was there.

    `known` remembers that index for each of the 2²⁴ colours, and starts as TRANSPARENT.
    """
    for box in range(0, len(boxes), 4):
        for row in range(boxes[box + 1], boxes[box + 3]):
            for pixel in range(row * width + boxes[box], row * width + boxes[box + 2]):
                red, green, blue = _color_at(picture, pixel)
                color = red << 16 | green << 8 | blue
                if known[color] == TRANSPARENT:
                    known[color] = _nearest(palette, red, green, blue)
                if shown[pixel] != known[color]:
                    shown[pixel] = changes[pixel] = known[color]


@inline
def _color_at(colors: Span[u8], index: int) -> tuple[int, int, int]:
    return colors[3 * index], colors[3 * index + 1], colors[3 * index + 2]


@kernel
def _nearest(palette: Span[u8], red: int, green: int, blue: int) -> int:
    nearest, least = 0, 1 << 30
    for index in range(TRANSPARENT + 1, len(palette) // 3):
        r, g, b = _color_at(palette, index)
        distance = (r - red) * (r - red) + (g - green) * (g - green) + (b - blue) * (b - blue)
        if distance < least:
            nearest, least = index, distance
    return nearest
