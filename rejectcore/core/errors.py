"""The one error that users are meant to see."""


class InputError(ValueError):
    """Input that cannot be used. Its message is one sentence that names the value and the fix."""
