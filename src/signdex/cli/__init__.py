"""The `signdex` command. Each module of `cli.commands` holds one subcommand, as `command`.

`signdex --help` imports them all, so they import NumPy and the rest only inside functions.
"""

import importlib
import os
import pkgutil
from typing import Any

import click

from signdex.cli import commands, options, output
from signdex.messages import explain

INTERRUPTED = 130


class Commands(click.Group):
    """Finds the subcommands, and turns whatever they raise into one line and an exit status."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(module.name for module in pkgutil.iter_modules(commands.__path__))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        found: click.Command = importlib.import_module(f"{commands.__name__}.{cmd_name}").command
        return found

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        return super().parse_args(ctx, args or ["serve"])

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command, rest = super().resolve_command(ctx, args)
        if command and not ctx.resilient_parsing:
            options.refuse_repeats(command, ctx, rest)
        return name, command, rest

    def invoke(self, ctx: click.Context) -> Any:
        output.tolerate_any_character()
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.Abort, click.exceptions.Exit, BrokenPipeError):
            raise
        except KeyboardInterrupt:
            output.note("Stopped.")
            ctx.exit(INTERRUPTED)
        except Exception as error:
            if os.environ.get("SIGNDEX_DEBUG"):
                raise
            output.error(explain(error))
            ctx.exit(1)


@click.group("signdex", cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="signdex")
@click.pass_context
def main(ctx: click.Context) -> None:
    """Look up a sign by signing it.

    With no command, it opens the web page.

    Exit status: 0 if every input worked, 1 if any failed, 2 for wrong usage.
    """
    if ctx.invoked_subcommand != "train":
        # NumPy's matrices here are small, so more threads only spin. Cores are shared out by file.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
