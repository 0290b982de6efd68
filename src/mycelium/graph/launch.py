"""Run as `launch.py PARENT_ID PROGRAM ...`: become the program, and on Linux be killed when the parent dies."""

import ctypes
import os
import signal
import sys

PR_SET_PDEATHSIG = 1

if __name__ == "__main__":
    _, parent, *command = sys.argv
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
    if os.getppid() != int(parent):  # No signal comes for a death that has already happened.
        sys.exit("The server ended before its engine started.")
    os.execv(command[0], command)
