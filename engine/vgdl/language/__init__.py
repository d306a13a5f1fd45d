"""Every word of VGDL, as tables. The parser, the editor's completion and the reference page all read them."""

from .classes import CLASSES, SPAWNERS, SPRITE_PARAMETERS, UNSUPPORTED_CLASSES, SpriteClass
from .effects import EFFECT_PARAMETERS, EFFECTS, TIMER_PARAMETERS, UNSUPPORTED_EFFECTS, EffectSpec, Trait
from .pyvgdl import ALL_EFFECTS, PYVGDL_CLASSES, PYVGDL_EFFECTS, PYVGDL_PARAMETERS, PYVGDL_UNSUPPORTED, PYVGDL_VALUES
from .terminations import GAME_PARAMETERS, SECTIONS, TERMINATION_PARAMETERS, TERMINATIONS, TerminationSpec
