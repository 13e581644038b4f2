import sys

from bc_core.command import run


def main() -> None:
    from bc_lab import cli  # here, so that Ctrl-C during its imports gives no traceback

    cli.main()


def command() -> None:
    # The lab uses no Keras, which takes up to half of TensorFlow's import unless it seems absent.
    sys.modules.setdefault("keras", None)  # type: ignore[arg-type]
    run(main)


if __name__ == "__main__":
    command()
