"""`signdex publish`."""

from signdex.cli.publicity import make_command

command = make_command(
    "publish",
    True,
    """Let visitors get signs, examples or note columns.

    With nothing chosen, it says what is public now and changes nothing. Publishing a sign leaves
    its private examples private. Visitors come only through `signdex serve --public`.
    """,
)
