from collections.abc import Mapping
from typing import Any

def features_of(features: Mapping[Any, Any]) -> tuple[tuple[str, float], ...]: ...
