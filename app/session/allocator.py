"""Keeping the process's memory flat as controllers come and go."""

import ctypes
import platform

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # from glibc's malloc.h
_LARGE_BYTES = 4 << 20  # more than a frame, and less than a search tree
_SPARE_BYTES = 16 << 20


def return_large_blocks() -> None:
    """Have the C library give large blocks back to the system when they are freed.

    Left alone, glibc answers the first freed search tree by serving later ones from its threads' heaps. There their
    unused pages are touched and never given back, which costs hundreds of megabytes over a few hundred games.
    """
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_MMAP_THRESHOLD, _LARGE_BYTES)
        mallopt(_M_TRIM_THRESHOLD, _SPARE_BYTES)
