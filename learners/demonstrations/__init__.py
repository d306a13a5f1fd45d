"""Play that is kept for learners: recorded, stored and turned into transitions. See docs/demonstrations.md."""

from .demonstration import DEMONSTRATORS, PROGRAMS, Demonstration, Passage, Stretch
from .library import Collection, Library, LibraryEntry, collect, demonstrations_folder
from .recorder import Recorder, record_game
from .repeats import counted_moves
from .storage import SUFFIX, read_demonstration
