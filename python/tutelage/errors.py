"""What the package raises and warns of."""


class TutelageError(Exception):
    """A job ended without its result."""


class InputError(TutelageError, ValueError):
    """An argument, a table or a file cannot be used as it stands."""


class SourceError(TutelageError, RuntimeError):
    """A member, teacher or trainee could not be reached, refused, or failed."""


class TutelageWarning(UserWarning):
    """A job went on without something: a column, a value or a member."""
