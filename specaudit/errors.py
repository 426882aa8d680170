"""The one error that users see. Anything else that is raised is a fault in specaudit."""

from pathlib import Path


class SpecauditError(Exception):
    """Something the user can put right: what is wrong, where, and what to do next."""

    def __init__(self, message: str, *, place: str | None = None, hint: str | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.place = place
        self.hint = hint

    def __str__(self) -> str:
        located = f"{self.place}: {self.message}" if self.place else self.message
        return f"{located}\n{self.hint}" if self.hint else located


class Mismatch(SpecauditError):
    """A record says something that the data does not bear out, or a decision breaks a rule of signing."""


class Absent(SpecauditError):
    """Data that is needed is not here, which says nothing against it."""


class NeedsData(SpecauditError):
    """Figures that were kept cannot answer under this policy."""

    def __init__(self, message: str) -> None:
        super().__init__(message, hint="Run `specaudit audit` on the data, with this policy.")


class UnknownLayout(SpecauditError):
    """The file at `path` can be read once a recipe says how. `recipe` is one to start from."""

    path: Path | None = None
    recipe = ""


class Cancelled(Exception):
    """Raised by a progress callback to stop the work that called it."""


OUT_OF_MEMORY = SpecauditError(
    "there is not enough memory",
    hint="An audit needs about 0.7 GB, and as much again for each million comparisons.",
)
