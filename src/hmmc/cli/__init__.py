"""The `hmmc` command. Each module of commands has `add_parser`, which sets what to `run`."""

import argparse
import sys
from collections.abc import Sequence
from typing import Any, NoReturn

import hmmc
from hmmc.cli import evaluate, examine, revise, segment, tag, train

COMMANDS = (train, segment, tag, evaluate, revise, examine)

# What a shell reports for a program that SIGINT or SIGPIPE ended.
_INTERRUPTED = 130
_PIPE_CLOSED = 141


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        # A script that abbreviates an option would break when a similar one is added.
        super().__init__(allow_abbrev=False, **options)

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}; see {self.prog} --help\n")


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    try:
        arguments = build_parser().parse_args(argv)
        return arguments.run(arguments) or 0
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:
        return _PIPE_CLOSED
    except (hmmc.Error, UnicodeError) as error:
        return _fail(str(error))
    except OSError as error:
        place = f"{error.filename}: " if isinstance(error.filename, str) else ""
        return _fail(f"{place}{error.strerror or error}")
    except ModuleNotFoundError as error:
        return _fail(f"this command needs {error.name}, which is not installed")
    except MemoryError:
        return _fail("out of memory")


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="hmmc", description="Train and run word segmenters and taggers.")
    parser.add_argument("--version", action="version", version=f"hmmc {hmmc.__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for command in COMMANDS:
        command.add_parser(commands)
    return parser


def _fail(message: str) -> int:
    print("hmmc:", *message.splitlines(), file=sys.stderr)
    return 1
