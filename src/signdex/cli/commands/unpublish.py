"""`signdex unpublish`."""

from signdex.cli.publicity import make_command

command = make_command(
    "unpublish",
    False,
    """Keep signs, examples or note columns from visitors.

    They stay in the dictionary, and in your own searches. `signdex remove` erases them.
    """,
)
