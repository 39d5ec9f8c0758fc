"""Lessons on the weights of a mixture."""

import mixcore as mx
from app import state
from app.lessons.common import Dial, fitted, lesson, textbook
from app.panels import controls, sampler
from app.panels.lab.bench import figure
from app.settings import Setting, one_of

_GATE_SHAPES = {"branches": "Two branches", "step": "A step"}

ROWS = Dial(
    "process_rows", "Rows", (10, 30, 100, 1_000, 10_000, 100_000), 30, "The size of the table."
)
GATE_SHAPE = Setting("learn_gate", "branches", one_of(*_GATE_SHAPES))


def how_many() -> None:
    box, picture = lesson(
        "Finite mixture or Dirichlet process?",
        "A finite mixture shares its weight among a set number of components, here 8, and a table "
        "need not use them all. A Dirichlet process has no ceiling: each new row has a small and "
        "shrinking chance of opening a new component. The bars show how many components each "
        "prior expects a table to use. Both have concentration 2.",
        "Add rows. The finite mixture piles up against 8, while the process gains about the same "
        "number of components with every tenfold increase.",
    )
    with box:
        rows, seed = ROWS.show(), sampler.SEED.get()

    def draw() -> dict[str, mx.Fit]:
        finite = textbook(
            mx.lab.Scenario(rows=rows).table(), "y", "x", components=8, weights=mx.Dirichlet(2)
        )
        models = {
            "Finite mixture": finite,
            "Dirichlet process": finite.replace(weights=mx.DirichletProcess(2), components=60),
        }
        return {name: mx.lab.sample_prior(m, draws=2_000, seed=seed) for name, m in models.items()}

    with picture:
        priors = state.remember("lesson priors", (rows, seed), draw)
        figure("lesson-how-many", mx.plot.lab.occupancy, priors, height=440)


def gate() -> None:
    box, picture = lesson(
        "The gate: p and q",
        "In a regression mixture each row follows one of two lines, and a gate gives the odds. "
        "**p** is a component's probability from x alone: use it to predict a new case. **q** also "
        "looks at y, and asks which line the row lies nearer: use it to classify a case that you "
        "have measured. Here x says little, so p is much the same everywhere. q is sure where the "
        "branches part, and falls back to p where they overlap.",
        "Switch to the step. Now x alone tells the components apart, so y has little to add and "
        "the two panels agree.",
    )
    with box:
        scenario = mx.lab.Scenario(shape=controls.switch(GATE_SHAPE, "Data", _GATE_SHAPES))

    def build() -> mx.RegressionMixture:
        return mx.RegressionMixture(["y ~ x"] * 2, scenario.table(), gate="~ x")

    with picture:
        figure("lesson-gate", mx.plot.lab.p_and_q, fitted("gate", scenario, build, thin=1))
