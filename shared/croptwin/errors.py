"""The error tree. A message says what was wrong, in which file, band or feature, and what to do."""


class CroptwinError(Exception):
    """An error whose message is meant for the caller. `type` is its stable name in problem documents."""

    type = "error"


class InputError(CroptwinError):
    """The caller's input is at fault, so trying again cannot help."""

    type = "invalid-input"


class InvalidOption(InputError):
    type = "invalid-option"


class UnreadableFile(InputError):
    type = "unreadable-file"


class AmbiguousInput(InputError):
    """Several readings are possible. The message lists them and names the option that chooses."""

    type = "ambiguous-input"


class LimitExceeded(InputError):
    type = "limit-exceeded"


class SceneMismatch(InputError):
    """The scene is not the kind of input that the model was trained on."""

    type = "scene-mismatch"


class UnusableLabels(InputError):
    type = "unusable-labels"


class ReferenceRefused(InputError):
    """A path or URL that this service may not read."""

    type = "reference-refused"


class SourceUnavailable(InputError):
    """A referenced file has vanished or changed, or its server kept failing."""

    type = "source-unavailable"
