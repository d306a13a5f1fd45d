"""What the tour says about each part of the Play tab."""

from PySide6.QtWidgets import QWidget

from ..help.tour import TourStop


def tour_stops(
    *,
    game: QWidget,
    players: QWidget,
    search: QWidget,
    learned: QWidget,
    timeline: QWidget,
    toolbar: QWidget,
    tabs: QWidget,
) -> list[TourStop]:
    return [
        TourStop(
            game,
            "The game",
            "An agent is playing, and nobody has told it what the sprites mean. The line over the game gives the goal. "
            "The legend under it names the sprites, and the marks that show what the agent imagined. "
            "Everything works during the tour: try P to pause.",
        ),
        TourStop(
            players,
            "Who plays",
            "Click a controller, or press its number, to hand it the game as it stands. Rest the pointer on one to "
            "read what it is. Press H to play yourself with the arrow keys, and H again to hand back.",
        ),
        TourStop(
            search,
            "The search",
            "Before each move, the agent tries many short futures in a copy of the game. The bars say how often it "
            "tried each action and what that was worth. In the tree, a thicker branch was tried more.",
        ),
        TourStop(
            learned,
            "What it has learned",
            "Some agents learn which sprites to seek and which to avoid, and steer those futures by it. Their "
            "weights are here, and change as they play. The controller's settings are here too.",
        ),
        TourStop(
            timeline,
            "Go back in time",
            "Every game is recorded. Drag the bar to any tick to see what the agent thought there. Play on from the "
            "past, or let another controller try, and both futures are kept.",
        ),
        TourStop(
            toolbar,
            "Other games",
            "Choose another game, level or seed, and set the speed. Your own games and agents open here too.",
        ),
        TourStop(
            tabs,
            "And there is more",
            "Race controllers side by side, train a network and teach it by playing, run experiments, or write a "
            "game. Help has the manual and a glossary, and F1 lists the keys.",
        ),
    ]
