"""Runs a command at a pseudo-terminal, and types ANSWER at its first prompt: type-at-prompt.py ANSWER COMMAND..."""

import os
import pty
import sys

answer, *command = sys.argv[1:]
pid, terminal = pty.fork()
if pid == 0:
    os.execv(command[0], command)

shown = b""
try:
    while chunk := os.read(terminal, 65536):
        shown += chunk
        if answer and b"[y/N]" in shown:
            os.write(terminal, answer.encode())
            answer = ""
except OSError:  # How Linux says that the command has ended.
    pass
sys.stdout.buffer.write(shown)
sys.exit(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
