"""The command's entry. Its first steps come before the slow imports, to hold during them too."""

import gc
import signal
import sys


def main() -> None:
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, lambda number, frame: sys.exit(128 + number))
    gc.disable()  # imports make no garbage, and looking for it takes a tenth of their time
    from evalcore import cli

    gc.freeze()
    gc.enable()
    cli.main()


if __name__ == "__main__":
    main()
