"""Recording a session's play as demonstrations."""

from ...engine import Game
from ...learners.demonstrations import Recorder, demonstrations_folder
from ..session import Break, Observer, Played


class SessionRecorder(Observer):
    """It keeps observing while recording is off, so that switching it off and on records no move twice."""

    def __init__(self, on: bool) -> None:
        self.on = on
        self.recorder = Recorder(demonstrations_folder())
        self.missed: Game | None = None  # where a person last made a move that was not recorded
        self.recorded: Game | None = None  # and where the last recorded move was made

    def played(self, move: Played) -> None:
        if self.on:
            self.recorder.note(move.recording)
            self.recorded = move.person_after.game
        elif move.by_person:
            self.missed = move.person_after.game

    def interrupted(self, reason: Break) -> None:
        if reason in (Break.NEW_GAME, Break.CLOSE):
            self.recorder.close()
        else:
            self.recorder.flush()
