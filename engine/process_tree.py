"""A child process that takes with it every process that it starts, however it ends and however its parent does.

The parent holds a handle, which the system closes if the parent is killed. On Windows that is a job object. Elsewhere
it is a pipe to a watchdog, which is this file run as a script, so it imports nothing from the project.
"""

import contextlib
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping, Sequence

import psutil

_CLEAN_UP_S = 2.0  # between asking a process group to end and killing it


def start(command: Sequence[str], environment: Mapping[str, str], dies_with_parent: bool) -> subprocess.Popen[bytes]:
    """A process that has pipes for its standard input and output, and does not get the terminal's Ctrl+C."""
    root = subprocess.Popen(
        command,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=environment,
        start_new_session=True,
        creationflags=_NEW_GROUP | (_SUSPENDED if dies_with_parent else 0),
    )
    if dies_with_parent:
        try:
            release = _hold(root.pid, environment)
        except BaseException:
            with root:
                root.kill()
            raise
        threading.Thread(target=_release_after, args=(root, release), name="process tree", daemon=True).start()
    return root


def kill(root: subprocess.Popen[bytes]) -> None:
    if root.poll() is None:
        kill_descendants(root.pid)
        root.kill()


def _release_after(root: subprocess.Popen[bytes], release: Callable[[], object]) -> None:
    root.wait()
    release()


if sys.platform == "win32":
    import ctypes
    from ctypes import wintypes

    _NEW_GROUP = subprocess.CREATE_NEW_PROCESS_GROUP
    _SUSPENDED = 0x4  # so that it starts nothing before it is in the job
    _EXTENDED_LIMIT_INFORMATION = 9
    _KILL_ON_JOB_CLOSE = 0x2000
    _PROCESS_SET_QUOTA_AND_TERMINATE = 0x101

    class _Limits(ctypes.Structure):
        """JOBOBJECT_EXTENDED_LIMIT_INFORMATION on 64-bit Windows."""

        _fields_ = (("times", ctypes.c_int64 * 2), ("flags", wintypes.DWORD), ("others", ctypes.c_uint64 * 15))

    _kernel32 = ctypes.WinDLL("kernel32", use_last_error=True)
    _kernel32.CreateJobObjectW.restype = _kernel32.OpenProcess.restype = wintypes.HANDLE

    def _checked(result: int | None) -> int:
        if not result:
            raise ctypes.WinError(ctypes.get_last_error())
        return result

    def _hold(pid: int, environment: Mapping[str, str]) -> Callable[[], object]:
        job = wintypes.HANDLE(_checked(_kernel32.CreateJobObjectW(None, None)))
        limits = _Limits(flags=_KILL_ON_JOB_CLOSE)
        size = ctypes.sizeof(limits)
        _checked(_kernel32.SetInformationJobObject(job, _EXTENDED_LIMIT_INFORMATION, ctypes.byref(limits), size))
        process = wintypes.HANDLE(_checked(_kernel32.OpenProcess(_PROCESS_SET_QUOTA_AND_TERMINATE, False, pid)))
        _checked(_kernel32.AssignProcessToJobObject(job, process))
        _kernel32.CloseHandle(process)
        psutil.Process(pid).resume()
        return lambda: _kernel32.CloseHandle(job)

    def kill_descendants(pid: int) -> None:
        """The job object does it."""

else:
    _NEW_GROUP = _SUSPENDED = 0

    def _hold(pid: int, environment: Mapping[str, str]) -> Callable[[], object]:
        watchdog = subprocess.Popen(
            [sys.executable, "-P", __file__, str(pid)],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            env=environment,
            start_new_session=True,
        )

        def release() -> None:
            end_group(pid)
            with watchdog:
                watchdog.kill()

        return release

    def kill_descendants(pid: int) -> None:
        """This finds those that left the process group too.

        multiprocessing's resource tracker is spared. It frees the others' semaphores and shared memory, and then ends.
        """
        with contextlib.suppress(psutil.Error):
            for descendant in psutil.Process(pid).children(recursive=True):
                with contextlib.suppress(psutil.Error):
                    if "multiprocessing.resource_tracker" not in " ".join(descendant.cmdline()):
                        descendant.kill()

    def end_group(group: int) -> None:
        """A root that has died leaves only its group to find the others by."""
        deadline = time.perf_counter() + _CLEAN_UP_S
        with contextlib.suppress(OSError):  # the group is empty
            os.killpg(group, signal.SIGTERM)
            while time.perf_counter() < deadline:
                time.sleep(0.02)
                os.killpg(group, 0)
            os.killpg(group, signal.SIGKILL)

    def _watch(pid: int) -> None:
        sys.stdin.buffer.read()
        kill_descendants(pid)
        end_group(pid)

    if __name__ == "__main__":
        _watch(int(sys.argv[1]))
