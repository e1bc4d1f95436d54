"""bench.py BINARY TOOLS [SECTION...]: whole-process times and peak memory. Exits 1 if a bound is missed.

`make bench` puts the other programs in TOOLS, and starts this in a network namespace that has only loopback.
"""

import os
import socket
import sys
import tempfile
from pathlib import Path

from calls import agents, approval, earlier, floor, memory, rules, states
from features import history, profile, session, skills
from growth import growth
from measure import Figure, drop_from_cache
from others import adapter, runners, validate
from probe import probe
from setups import Bench

CALLS = [floor, agents, rules, earlier, memory, approval, states]
FEATURES = [profile, session, skills, history]
OTHERS = [runners, adapter, validate]
SECTIONS = [*CALLS, *FEATURES, growth, *OTHERS, probe]


def report(figure: Figure) -> bool:
    """Prints a figure, and says whether it keeps its bound."""
    holds = figure.at_least <= figure.value <= figure.at_most
    bound = f"at least {figure.at_least}" if figure.at_least else f"at most {figure.at_most}"
    print(f"{figure.name:40}{figure.value:7.2f}  {bound:14}{figure.detail:26}{'' if holds else 'MISSED'}", flush=True)
    return holds


def main(binary: Path, tools: Path, chosen: list[str]) -> int:
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        sys.exit("this runs published hook runners, so it needs a network namespace: use `make bench`")
    sections = {section.__name__: section for section in SECTIONS}
    drop_from_cache(binary)
    missed = 0
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(str(binary), tools, Path(folder).resolve())
        for name in chosen or sections:
            os.chdir(bench.repository())
            for figure in sections[name](bench):
                if not report(figure):
                    missed += 1
    return int(missed > 0)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).absolute(), Path(sys.argv[2]).absolute(), sys.argv[3:]))
