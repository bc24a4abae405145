"""What a lesson shows for its values. This stage only takes notes; `drawn_stage` has the page."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from rejectcore.core import Cases, Costs
from rejectcore.learn.numbers import decimal
from rejectcore.learn.page.markup import rich
from rejectcore.present.figures import Figure

# "wide" spans the pictures' column, below "left" and "right" where the lesson has split it.
Place = Literal["idea", "controls", "reading", "left", "right", "wide"]


@dataclass(frozen=True)
class Knob:
    """A slider. Its box takes any number between the ends, or with `step`, any multiple of it."""

    name: str
    label: str
    stops: Sequence[float]
    start: float
    step: float | None = None

    def complaint(self, value: float) -> str | None:
        low, high = self.stops[0], self.stops[-1]
        step = self.step
        if low <= value <= high and (not step or abs(value / step - round(value / step)) < 1e-9):
            return None
        kind = "a whole number" if step == 1 else f"a multiple of {step}" if step else "a number"
        return (
            f"“{self.label}” cannot be {value:g}; "
            f"give {kind} from {decimal(low)} to {decimal(high)}."
        )


class Stage:
    """A lesson's values are its own: they outlast its widgets, and never touch the settings.

    A lesson reaches the page through these methods alone, so it can be played without a session.
    """

    def __init__(self, number: int, values: dict[str, Any]) -> None:
        self.number, self.values = number, values
        # Each by its key on the page.
        self.knobs: dict[str, Knob] = {}
        self.markup: dict[str, str] = {}
        self.figures: dict[str, Figure] = {}

    def key(self, name: str) -> str:
        return f"lesson-{self.number}-{name}"

    def fresh_key(self, name: str) -> str:
        """A key for a widget that keeps state of its own, which a reset must discard."""
        return self.key(f"{name}-{self.values.get('resets', 0)}")

    def complain(self, sentence: str) -> None:
        """Keeps a callback's complaint, which is shown once, with the next reading."""
        self.values["complaint"] = sentence

    def steps(self, names: Sequence[str]) -> str:
        """Offers a lesson's steps. They stand above the idea, which may change with them."""
        return str(self.values.get("step", names[0]))

    def explain(self, idea: str) -> None:
        """What the lesson is about, which no slider changes."""

    def value(self, knob: Knob) -> float:
        """A slider's value, also where the slider belongs to another step."""
        value: float = self.values.get(knob.name, knob.start)
        return value

    def slider(self, knob: Knob) -> float:
        self.knobs[self.key(knob.name)] = knob
        return self.value(knob)

    def widget(
        self, draw: Callable[..., Any], label: str, name: str, start: Any, **options: Any
    ) -> Any:
        """Any of Streamlit's own controls."""
        return self.values.get(name, start)

    def draw(self, place: Place, draw: Callable[[], object]) -> None:
        """Anything else of Streamlit's. It does not follow a held slider."""

    def say(self, *sentences: str) -> None:
        """What the picture shows now, in words."""
        words = rich(" ".join(sentences))
        self.html("reading", f'<p class="rc-reading" aria-live="polite">{words}</p>')

    def split(self, widths: Sequence[float] = (1, 1)) -> None:
        """Makes the places "left" and "right"."""

    def html(self, place: Place, markup: str) -> None:
        """Once for a place."""
        self.markup[self.key(place)] = markup

    def chart(
        self, place: Place, name: str, figure: Figure, description: str, **options: Any
    ) -> None:
        """The name ends up in that of a downloaded picture."""
        self.figures[self.key(name)] = figure

    def offer(
        self, cases: Callable[[], Cases], costs: Costs | None = None, prior: float | None = None
    ) -> None:
        """A button that takes the lesson's data, as it now stands, to Explore."""
