"""Seeks in a sparse bot file of 2 GiB with the SNF example, and holds it to 1 MB read and 16 MB of memory."""

import os
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

SEGMENTS = 8192
# Zeros are a physics state of 72 bytes, and then idle instructions of 9.
SEGMENT_SIZE = 72 + 9 * 29_120
MOST_READ = 1_000_000
MOST_MEMORY = 16_000_000


def write_bot(path: Path) -> None:
    header = bytes(32) + b"".join(struct.pack("<q", second * 10**9) for second in reversed(range(SEGMENTS)))
    header_start = 40 + 8 * (1 + SEGMENTS)
    priming = header_start + len(header)
    starts = [header_start, *(priming + index * SEGMENT_SIZE for index in range(SEGMENTS))]
    with path.open("wb") as file:
        file.write(struct.pack(f"<4sIQ16xQ{len(starts)}Q", b"SNFB", 1, priming, len(starts), *starts) + header)
        file.truncate(priming + SEGMENTS * SEGMENT_SIZE)


def main(example: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "bot.snf")
        write_bot(path)
        child = subprocess.Popen(["prlimit", f"--data={MOST_MEMORY}", example, "seek", str(path), "1000.5"])
        # Linux keeps the counts of a process that has ended until it is reaped.
        os.waitid(os.P_PID, child.pid, os.WEXITED | os.WNOWAIT)
        read = int(Path(f"/proc/{child.pid}/io").read_text().split()[1])
        assert child.wait() == 0
        print(f"{read} of {path.stat().st_size} bytes read")
        assert read < MOST_READ


if __name__ == "__main__":
    main(sys.argv[1])
