"""A game's history: a seed, the moves, who chose each and why. Frames are derived from it."""

from .action_files import ActionFile, is_action_file, read_action_file, write_action_file
from .branch import Branch, ControllerSpan, Mark
from .storage import SUFFIX, check_replays, load_recording, recordings_folder, save_recording
from .table_log import WeightHistory
from .timeline import History, Recording
