"""The small process between Fieldcraft and a game, which sees to it that nothing of the game is left running.

    python -I -S supervisor.py LIFELINE FOLDER COMMAND...

It starts COMMAND on its own standard streams, and holds LIFELINE: the reading end of a pipe from Fieldcraft.
When the game exits, or that pipe says KILL or is closed, it ends every process that the game started. The
system closes the pipe however Fieldcraft dies, so this works after SIGKILL too. A pipe that is closed without
KILL means that Fieldcraft has died, and then the temporary FOLDER is removed as well.

The game's processes are found by a job object on Windows, and elsewhere by their process group. On Linux,
those that have left the group are found too, because this process adopts them when their parents die.

As a script, this file can import only the standard library.
"""

import ctypes
import os
import shutil
import signal
import subprocess
import sys
import threading
from contextlib import suppress

CANNOT_START = 127  # the exit status, as in a shell
SIGNALLED = 128  # plus the number of the signal that ended the game, as in a shell
CLOSING = b"c"  # on the lifeline: Fieldcraft is alive, and is about to close the game's input
KILL = b"k"

_LIFELINE_SECONDS = 0.05  # to hear of Fieldcraft's death, since the game may see its input end first

if sys.platform == "win32":
    import msvcrt
    from ctypes import wintypes

    _EXTENDED_LIMIT_INFORMATION = 9
    _KILL_ON_JOB_CLOSE = 0x2000
    _DIE_ON_UNHANDLED_EXCEPTION = 0x400  # so that a crash does not wait in a dialog

    class _JobLimits(ctypes.Structure):
        """JOBOBJECT_EXTENDED_LIMIT_INFORMATION."""

        _fields_ = (
            ("time_limits", ctypes.c_int64 * 2),
            ("flags", wintypes.DWORD),
            ("working_set_limits", ctypes.c_size_t * 2),
            ("process_limit", wintypes.DWORD),
            ("affinity", ctypes.c_size_t),
            ("classes", wintypes.DWORD * 2),
            ("io_counters", ctypes.c_uint64 * 6),
            ("memory_limits", ctypes.c_size_t * 4),
        )

    def _open_lifeline(handle: int) -> int:
        return msvcrt.open_osfhandle(handle, os.O_RDONLY)

    def _start(command: list[str]) -> "subprocess.Popen[bytes]":
        """This process joins the job first, so the game is in it from its first instruction."""
        kernel = ctypes.WinDLL("kernel32", use_last_error=True)
        kernel.CreateJobObjectW.restype = kernel.GetCurrentProcess.restype = wintypes.HANDLE
        job = wintypes.HANDLE(kernel.CreateJobObjectW(None, None))  # closed when this process exits
        limits = _JobLimits(flags=_KILL_ON_JOB_CLOSE | _DIE_ON_UNHANDLED_EXCEPTION)
        size = ctypes.sizeof(limits)
        if not (
            kernel.SetInformationJobObject(job, _EXTENDED_LIMIT_INFORMATION, ctypes.byref(limits), size)
            and kernel.AssignProcessToJobObject(job, wintypes.HANDLE(kernel.GetCurrentProcess()))
        ):
            raise ctypes.WinError(ctypes.get_last_error())
        return subprocess.Popen(command, stdin=0, stdout=1, stderr=2)

    def _kill(game: "subprocess.Popen[bytes]") -> None:
        game.kill()

    def _wait(game: "subprocess.Popen[bytes]") -> int:
        return ctypes.c_int32(game.wait()).value  # a crash's status is too large for `os._exit` otherwise

    def _kill_descendants(game: "subprocess.Popen[bytes]") -> None:
        """The job does that, as this process exits."""

else:
    _PR_SET_CHILD_SUBREAPER = 36

    def _open_lifeline(handle: int) -> int:
        return handle

    def _start(command: list[str]) -> "subprocess.Popen[bytes]":
        if sys.platform == "linux":
            ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, *map(ctypes.c_ulong, (1, 0, 0, 0)))
        game = subprocess.Popen(command, start_new_session=True)
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            signal.signal(number, lambda *_: _kill(game))
        return game

    def _kill(game: "subprocess.Popen[bytes]") -> None:
        with suppress(ProcessLookupError, PermissionError):  # macOS gives the second for a group of zombies
            os.killpg(game.pid, signal.SIGKILL)

    def _wait(game: "subprocess.Popen[bytes]") -> int:
        """Adopted processes that end meanwhile are reaped too."""
        while (ended := os.wait())[0] != game.pid:
            pass
        game.returncode = status = os.waitstatus_to_exitcode(ended[1])
        return status if status >= 0 else SIGNALLED - status

    def _kill_descendants(game: "subprocess.Popen[bytes]") -> None:
        """Each child that is killed hands its own children to this process."""
        _kill(game)
        while killed := [child for child in _children() if _kill_child(child)]:
            for child in killed:
                os.waitpid(child, 0)

    def _kill_child(child: int) -> bool:
        try:
            os.kill(child, signal.SIGKILL)
        except PermissionError:  # it runs as another user
            return False
        return True

    def _children() -> list[int]:
        found = []
        with suppress(OSError):  # only Linux has the folder, and only there are any adopted
            for name in filter(str.isdigit, os.listdir("/proc")):  # noqa: PTH208 - pathlib is slow to import
                with suppress(OSError), open(f"/proc/{name}/stat", "rb") as stat:  # noqa: PTH123
                    if stat.read().rpartition(b")")[2].split()[1:2] == [b"%d" % os.getpid()]:
                        found.append(int(name))
        return found


def supervise(lifeline: int, folder: str, command: list[str]) -> int:
    """Run the game until it or Fieldcraft ends. Returns the game's exit status."""
    try:
        game = _start(command)
    except OSError as error:
        print(f"Cannot start {command[0]}: {error.strerror}.", file=sys.stderr, flush=True)
        return CANNOT_START
    is_orphaned = threading.Event()
    has_heard = threading.Event()

    def watch() -> None:
        while (message := os.read(lifeline, 1)) == CLOSING:
            has_heard.set()
        if not message:
            is_orphaned.set()
        has_heard.set()
        _kill(game)

    threading.Thread(target=watch, daemon=True).start()
    status = _wait(game)
    _kill_descendants(game)
    has_heard.wait(_LIFELINE_SECONDS)
    if is_orphaned.is_set():
        shutil.rmtree(folder, ignore_errors=True)
    return status


if __name__ == "__main__":
    # At once, since a thread may still be reading the lifeline.
    os._exit(supervise(_open_lifeline(int(sys.argv[1])), sys.argv[2], sys.argv[3:]))
