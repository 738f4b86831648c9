"""The catalogue's equations, compiled. One function serves all maps and one all flows, so that each
compiles once, and a second system costs no more time.

`number` is a position in the catalogue, and `p` holds the parameters in the catalogue's order.
Coordinates that a system lacks are 0.
"""

import math
from collections.abc import Callable, Iterable
from typing import Any

from chaostat._core.jit import kernel
from chaostat.systems.catalogue import FLOWS, MAPS
from chaostat.systems.system import System

WIDTH = 4
type Four = tuple[float, float, float, float]


def _compiled(name: str, arguments: str, systems: Iterable[System]) -> Callable[..., Four]:
    lines = [f"def {name}(number, p, {arguments}):"]
    for number, system in enumerate(systems):
        lines.append(f"    if number == {number}:")
        lines += [f"        {key} = p[{i}]" for i, key in enumerate(system.parameters)]
        lines.append(f"        return {', '.join((*system.equations, *['0.0'] * WIDTH)[:WIDTH])}")
    lines.append("    return nan, nan, nan, nan")
    scope = {**vars(math), "__name__": __name__}
    exec(compile("\n".join(lines), __file__, "exec"), scope)
    return kernel(forceinline=True)(scope[name])


map_image = _compiled("map_image", "x, y, z", MAPS)
"""The next state, before any modulus is taken."""
flow_rate = _compiled("flow_rate", "x, y, z, w", FLOWS)


def padded(values: Iterable[Any]) -> Four:
    """Fill up with zeros, so that every system has the same compiled types."""
    a, b, c, d = (*map(float, values), 0.0, 0.0, 0.0, 0.0)[:WIDTH]
    return a, b, c, d
