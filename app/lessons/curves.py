"""Lessons on what the curves are."""

from typing import Any

import mixcore as mx
from app.lessons.common import Dial, fitted, lesson, textbook
from app.panels import controls
from app.panels.lab.bench import figure

_HEIGHT = 460
_ROW_STOPS = (30, 60, 100, 300, 1_000, 3_000)

TIME = Dial("time", "Time (ms)", range(4, 57), 30, "Where the ellipses are weighed.")
AGE = Dial("age", "Age (years)", controls.steps(0.5, 17, about=33), 2.0, "Where to slice.")
ROWS = Dial("band_rows", "Rows", _ROW_STOPS, 60, "How many rows are simulated.")
SMOOTHNESS = Dial(
    "smoothness", "Smoothness", controls.steps(-1, 1, about=20), -1.0, "0 is what the data suggest."
)


def ellipses() -> None:
    box, picture = lesson(
        "From ellipses to a curve",
        "Each ellipse is a normal distribution of x and y together, and each implies a straight "
        "line for y given x (dashed). At any x, the ellipses that lie there get the most weight. "
        "The trend is the weighted average of their lines, so it bends wherever one ellipse hands "
        "over to the next. This is one draw, on the motorcycle crash data.",
        "Slide along the time axis. Find a place where two ellipses share the weight, and see "
        "the trend pass between their lines.",
    )
    with box:
        time = TIME.show()

    def build() -> mx.Smoother:
        model = textbook(mx.datasets.load("mcycle"), "acceleration", "time", components=6)
        return mx.lab.vary(model, scale_factor=0.3, concentration=6)

    with picture:
        figure(
            "lesson-ellipses",
            mx.plot.lab.blend,
            fitted("ellipses", (), build, chains=1),
            time,
            height=_HEIGHT,
        )


def slices() -> None:
    box, picture = lesson(
        "From a slice to quantiles",
        "Cut the scatter plot at one x, and the model gives a whole distribution for y there. The "
        "10% centile is the value with a tenth of that distribution below it. Do the same at every "
        "x and join the values: that is a centile curve. All the curves come from one "
        "distribution, so they cannot cross. The data are GAG in children's urine.",
        "Move from infants to teenagers. The slice moves to lower values and narrows, and its "
        "shaded tails always end where the vertical line crosses the outer curves.",
    )
    with box:
        age = AGE.show()
    probs = (0.1, 0.5, 0.9)
    with picture:
        fit = fitted("slices", (), lambda: mx.Smoother("gag ~ age", mx.datasets.load("gagurine")))
        figure("lesson-slices", mx.plot.lab.cut, fit, age, probs=probs, height=270)
        figure("lesson-slice", _slice, fit, age, probs, height=250)


def _slice(fit: mx.Fit, age: float, probs: tuple[float, ...]) -> Any:
    """On an axis that stays still, so that the slice is seen to move."""
    return mx.plot.density(fit, [age], probs=probs).update_xaxes(range=[0, 40])


def bands() -> None:
    box, picture = lesson(
        "Credible band or reference range?",
        "Both are 90% intervals, and they answer different questions. The shaded **credible "
        "band** says where the trend itself may be. The **reference range**, between the 5% and "
        "95% centiles, says where individuals are. Judge a patient against the band, and most "
        "healthy people would look abnormal.",
        "Add rows. The band shrinks towards nothing, but the range does not: more data do not "
        "make people more alike.",
    )
    with box:
        scenario = mx.lab.Scenario(shape="growth", rows=ROWS.show())
    probs = (0.05, 0.95)
    with picture:
        fit = fitted("bands", scenario, lambda: mx.Smoother("y ~ x", scenario.table()))
        figure("lesson-bands", mx.plot.curves, fit, probs=probs, height=_HEIGHT)
    band, (low, high) = mx.trend(fit, [5]).iloc[0], mx.quantiles(fit, [5], probs=probs)["value"]
    box.caption(
        f"At x = 5 the band runs from {band['lower']:.1f} to {band['upper']:.1f}, and the range "
        f"from {low:.1f} to {high:.1f}."
    )


def smoothing() -> None:
    box, picture = lesson(
        "Too wiggly, too stiff",
        "A curve that is too free chases the noise, and would look quite different on another "
        "sample. A curve that is too stiff misses real features, and its narrow band is "
        "confidently wrong. The error is least in between. These data are simulated, so the true "
        "curve (dashed) is known.",
        "Find the smoothness with the least error. How near is it to 0, which the model chooses "
        "without knowing the truth?",
    )
    with box:
        prior = mx.AdaptivePrior(SMOOTHNESS.show())
    truth = mx.lab.Scenario(shape="waves", rows=150)
    with picture:
        fit = fitted("smoothing", prior, lambda: mx.Smoother("y ~ x", truth.table(), prior=prior))
        errors = mx.lab.against_truth(fit, truth, probs=())
        figure("lesson-smoothing", mx.plot.lab.truth, errors, height=_HEIGHT)
    trend = errors.accuracy.iloc[0]
    box.caption(
        f"The error is {trend['error']:.2f}, and the band holds the truth at "
        f"{trend['coverage']:.0%} of x."
    )
