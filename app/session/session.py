"""The commands of a session that plays one game."""

from ...controllers import make_controller
from .controller_threads import Factory
from .session_thread import SessionThread, command
from .single_game import SingleGame
from .snapshot import Snapshot


class Session(SessionThread[Snapshot]):
    """One game with its timeline, played by one controller at a time on each side."""

    load = command(SingleGame.load, needs_game=False)
    open = command(SingleGame.open, needs_game=False)
    switch = command(SingleGame.switch, needs_game=False)
    configure = command(SingleGame.configure, needs_game=False)
    recall_settings = command(SingleGame.recall_settings, needs_game=False)
    reset_settings = command(SingleGame.reset_settings, needs_game=False)
    reload = command(SingleGame.reload, needs_game=False)
    play = command(SingleGame.play)
    choose_side = command(SingleGame.choose_side)
    replay = command(SingleGame.replay)
    pause_human = command(SingleGame.pause_human)
    toggle = command(SingleGame.toggle)
    step = command(SingleGame.step)
    restart = command(SingleGame.restart)
    reopen = command(SingleGame.reopen)
    seek = command(SingleGame.seek)
    seek_by = command(SingleGame.seek_by)
    seek_mark = command(SingleGame.seek_mark)
    switch_branch = command(SingleGame.switch_branch)
    think_longer = command(SingleGame.think_longer)
    hurry = command(SingleGame.hurry)
    ask_opinions = command(SingleGame.ask_opinions)
    step_search = command(SingleGame.step_search)
    seek_search = command(SingleGame.seek_search)
    stop_stepping = command(SingleGame.stop_stepping, needs_game=False)
    think_along = command(SingleGame.think_along, needs_game=False)

    def __init__(self, factory: Factory = make_controller) -> None:
        super().__init__(SingleGame, factory)
