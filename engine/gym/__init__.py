"""The games as Gymnasium environments. Importing `rollscope.engine` registers them. See docs/gymnasium.md."""

import gymnasium

from ..loading import BUNDLED_GAMES

ENTRY_POINT = f"{__name__}.environment:GameEnv"
VECTOR_ENTRY_POINT = f"{__name__}.vector:GameVectorEnv"

for name in BUNDLED_GAMES:
    gymnasium.register(
        f"rollscope/{name}-v0", ENTRY_POINT, vector_entry_point=VECTOR_ENTRY_POINT, kwargs={"game": name}
    )
gymnasium.register("rollscope/vgdl-v0", ENTRY_POINT, vector_entry_point=VECTOR_ENTRY_POINT)
