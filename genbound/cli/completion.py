"""The names that a shell offers for Tab. Typer keeps those that begin with what was typed."""

from genbound.settings import ENGINES


def engine_names() -> list[str]:
    return list(ENGINES)


def example_names() -> list[str]:
    from genbound.spec import examples

    return list(examples())


def bound_names() -> list[str]:
    """The built-in bounds and the plugins'. No spec is read, so Tab never waits for one or runs its code."""
    from genbound.bounds.registry import Registry

    return [bound.name for bound in Registry().everything()]


def bound_lists(incomplete: str) -> list[str]:
    """The names before the last comma stay, and the one after it is completed."""
    *chosen, _ = incomplete.split(",")
    return [",".join([*chosen, name]) for name in bound_names() if name not in chosen]


def limit_names() -> list[str]:
    from genbound.measures import EXACT

    return [*bound_names(), *EXACT]
