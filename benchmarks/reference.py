"""The reference's recorded speed, read in place and scaled to this machine."""

import os
import re
import sys
import time
from pathlib import Path

GVGAI = Path(os.environ.get("ROLLSCOPE_GVGAI") or Path(__file__).parents[2] / "shared" / "gvgai")
RECORDED_YARDSTICK_S = 0.63
TWO_PLAYER_YARDSTICK_S = 0.62  # beside the two-player games


def require_gvgai() -> None:
    if not (GVGAI / "peers.md").is_file():
        print("Skipped: set ROLLSCOPE_GVGAI to a folder with GVGAI's games and peers.md.")
        sys.exit(0)


def official_file(name: str, players: int = 1) -> Path:
    return next(GVGAI.glob(f"games/{'*physics' if players == 1 else '2player'}/{name}.txt"))


def yardstick_s(runs: int = 5) -> float:
    """The best CPU time of the loop that was timed beside the reference."""
    times = []
    for _ in range(runs):
        began = time.process_time()
        sum(i * i for i in range(10**7))
        times.append(time.process_time() - began)
    return min(times)


def rollouts_in_40_ms() -> dict[str, int]:
    """As recorded for the ten games. Multiply by RECORDED_YARDSTICK_S / yardstick_s() to compare."""
    rows = re.findall(r"^\| (\w+) \| [\d,]+ \| (\d+) \|$", _peers(), re.MULTILINE)
    return {name: int(count) for name, count in rows}


def ticks_per_second(players: int = 1) -> dict[str, int]:
    """As recorded for every game with this many players. Scale it likewise."""
    section = _peers().split("## Two-player games")[players - 1]
    cells = re.findall(r"\| ([a-z][\w-]+)\*? \| (\d+,\d{3}) (?=\|)", section)
    return {name: int(rate.replace(",", "")) for name, rate in cells}


def _peers() -> str:
    return (GVGAI / "peers.md").read_text(encoding="utf-8")
