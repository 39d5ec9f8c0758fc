"""Lessons on reading chains."""

import mixcore as mx
from app import state
from app.lessons.common import Dial, fitted, lesson, textbook
from app.panels.lab.bench import figure

COMPONENTS = Dial("stuck", "Components", (3, 5, 8, 12, 20), 3, "How many ellipses there are.")
ROWS = Dial("label_rows", "Rows", (8, 10, 12, 15, 20, 50, 200), 8, "How many rows are simulated.")


def stuck() -> None:
    box, picture = lesson(
        "Burn-in, and a stuck chain",
        "A chain starts anywhere, so its first sweeps drift and are thrown away: that is burn-in, "
        "at the far left of the traces. But a level trace proves nothing. With too few ellipses "
        "for these waves, a chain can settle on a compromise of its own and look perfectly "
        "steady there. Only several chains reveal it. R-hat measures how much they disagree, and "
        "should be 1.01 or less.",
        "Add components. Spare ellipses give a chain a way out, and the traces merge into one "
        "ribbon.",
    )
    with box:
        count = COMPONENTS.show()

    def build() -> mx.Smoother:
        return textbook(mx.lab.Scenario(shape="waves").table(), "y", "x", components=count)

    with picture:
        fit = fitted("stuck", count, build, chains=4, warmup=0, draws=500, thin=1)
        figure("lesson-stuck", mx.plot.lab.chain_trends, fit, height=270)
        figure("lesson-paths", mx.plot.lab.chain_paths, fit, height=250)
    rhat = state.remember("stuck R-hat", fit, lambda: mx.diagnose(fit).rhat)
    box.caption(f"R-hat is {rhat:.2f} over these {fit.sweeps} sweeps, burn-in included.")


def labels() -> None:
    box, picture = lesson(
        "Label switching",
        "Nothing in the model says which component is number 1. Swap the labels and the fit is "
        "the same, so chains may number the components differently, or swap in mid-run. The "
        "average of component 1 over such draws describes neither component. The trend takes no "
        "notice of labels, which is why convergence is judged on curves. These data have two "
        "levels, near 3 and 7.",
        "Add rows. Swaps within a chain die out, yet whole chains can still disagree about which "
        "is which.",
    )
    with box:
        scenario = mx.lab.Scenario(shape="step", rows=ROWS.show())

    def build() -> mx.Smoother:
        return textbook(scenario.table(), "y", "x", components=2, weights=mx.Dirichlet(10))

    with picture:
        fit = fitted("labels", scenario, build, chains=6, draws=100, thin=20)
        figure("lesson-labels", mx.plot.lab.switching, fit)
