import click


@click.command("import")
def import_cases() -> None:
    """x"""


@click.command()
def export() -> None:
    """x"""
