"""The `infall` command, which becomes the program that the package carries."""

import os
import signal
import sys
from pathlib import Path
from typing import NoReturn

from . import _core


def main() -> NoReturn:
    # Python ignores this signal, and the program would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.execv(Path(_core.__file__).parent / "bin" / "infall", ["infall", *sys.argv[1:]])


if __name__ == "__main__":
    main()
