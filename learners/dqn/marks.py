"""Frames as sparse inputs.

The fully connected network has an input for each ink at each pixel, and nearly all of them are 0. Listing the *marks*,
the inputs that are 1, turns its first layer into a sum of a few rows of weights.
"""

from ...engine.kernels import Span, clear, entry, i32, u8


@entry
def list_marks(frames: Span[u8], mirrored: Span[i32], marks: Span[i32], starts: Span[i32], size: int) -> int:
    """List the marks of each stack of `size` pixels, and where each list starts. Return how many there are.

    Input `(ink - 1) * size + pixel` is on where that pixel has that ink. If the table `mirrored` is not empty, each
    list is followed by that of its mirror image. `marks` needs one spare place.
    """
    count = lists = 0
    for first in range(0, len(frames), size):
        starts[lists] = start = count
        lists += 1
        for pixel in range(size):
            ink = frames[first + pixel]
            marks[count] = (ink - 1) * size + pixel
            count += ink != 0  # a branch here would often be mispredicted
        if len(mirrored):
            starts[lists] = count
            lists += 1
            for index in range(count - start):
                marks[count + index] = mirrored[marks[start + index]]
            count += count - start
    return count


@entry
def list_owners(marks: Span[i32], starts: Span[i32], owners: Span[i32], owner_starts: Span[i32]) -> None:
    """The transpose, by counting sort: for each input, the lists that have it, and where that run starts."""
    clear(owner_starts)
    for index in range(len(marks)):
        owner_starts[marks[index]] += 1
    for mark in range(1, len(owner_starts)):
        owner_starts[mark] += owner_starts[mark - 1]
    end = len(marks)
    for owner in range(len(starts) - 1, -1, -1):
        for index in range(starts[owner], end):
            mark = marks[index]
            place = owner_starts[mark] - 1
            owner_starts[mark], owners[place] = place, owner
        end = starts[owner]
