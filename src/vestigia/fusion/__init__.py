"""Several views of a subject, fused: the kind `fusion`, and scikit-learn estimators."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from vestigia.method import Kind

if TYPE_CHECKING:
    from vestigia.fusion.estimators import CCA, CauchyCCA, KernelCCA, OrthogonalCCA
    from vestigia.fusion.transformers import CauchyCovariance, FisherFusion, WaveletViews

KIND = Kind(
    name="fusion",
    methods={
        "fisher": "vestigia.fusion.fisher:Fisher",
        "caucca": "vestigia.fusion.published:Cauchy",
        "cca": "vestigia.fusion.published:Plain",
        "occa": "vestigia.fusion.published:Orthogonal",
        "kcca": "vestigia.fusion.published:Kernel",
    },
    draw="vestigia.synthetic.faces:draw_faces",
    shows_a_person=True,
)

__all__ = [
    "CCA",
    "KIND",
    "CauchyCCA",
    "CauchyCovariance",
    "FisherFusion",
    "KernelCCA",
    "OrthogonalCCA",
    "WaveletViews",
]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that a search does not wait for scikit-learn.
    if name in __all__:
        module = "estimators" if name.endswith("CCA") else "transformers"
        return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
