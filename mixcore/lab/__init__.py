"""Experiments on the smoother: what a prior does, and how the sampler works."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
