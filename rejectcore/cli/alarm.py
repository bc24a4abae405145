"""How a command says that it has found something, as against having failed."""


class Alarm(Exception):
    """A check has found drift, or a limit is broken or refuted. Nothing else exits 1."""
