"""A lock between processes that the system lets go of when its holder dies."""

import errno
import sys
from typing import IO


def try_lock(file: IO[bytes]) -> bool:
    """Take the lock until the file is closed. False if another process has it.

    A file system that has no locks grants every request.
    """
    try:
        if sys.platform == "win32":
            import msvcrt

            file.seek(0)
            msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        return error.errno not in (errno.EACCES, errno.EAGAIN, errno.EDEADLK)
    return True
