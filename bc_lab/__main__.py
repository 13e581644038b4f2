import os
import sys

from bc_core.command import run


def main() -> None:
    from bc_lab import cli  # here, so that Ctrl-C during its imports gives no traceback

    cli.main()


def command() -> None:
    """The `bc-lab` program. Its files are closed, so it need not wait for TensorFlow's exit."""
    os._exit(run(main))


if __name__ == "__main__":
    sys.exit(run(main))
