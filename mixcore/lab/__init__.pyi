from .scenarios import NOISES as NOISES
from .scenarios import SHAPES as SHAPES
from .scenarios import Scenario as Scenario
