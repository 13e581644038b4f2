from bc_core.command import run


def main() -> None:
    from bc_lab import cli  # here, so that Ctrl-C during its imports gives no traceback

    cli.main()


def command() -> None:
    run(main)


if __name__ == "__main__":
    command()
