"""Searching every line of three moves."""

from .checking import Exercise, ExerciseCheck, plays, wins

EXERCISE = Exercise(
    "look-ahead",
    "Try every line of three moves, and play the first move of the best.",
    (
        ExerciseCheck(
            "takes a coin that is beside it",
            "wwwww/w.c.w/w.A.w/w...w/wwwww",
            plays("UP"),
            "`reward` is the change of score. With the discount, a coin now is worth more than the same coin later.",
        ),
        ExerciseCheck(
            "does not die for a coin",
            "wwwww/wbA.w/wwwww",
            plays("RIGHT", "UP", "DOWN"),
            'After a step, `status` is "running", "win" or "loss". A loss must cost more than any score can gain.',
        ),
        ExerciseCheck(
            "prefers a win to a diamond",
            "wwwwww/wd.Agw/wwwwww",
            plays("RIGHT"),
            "A win must be worth more than any score, and nothing follows the end of a game.",
        ),
        ExerciseCheck(
            "sees three moves ahead",
            "wwwwww/w..A.w/wwww.w/wwwwcw/wwwwww",
            plays("RIGHT"),
            "`value` must call itself for each next action, on a copy of the state each time.",
        ),
        ExerciseCheck(
            "passes up a coin for a diamond",
            "wwwwwww/wcA..dw/wwwwwww",
            plays("RIGHT"),
            "A line is worth its best continuation, and not the mean of them all.",
        ),
        ExerciseCheck(
            "wins a whole level",
            "wwwwwww/wA.cx.w/wxx.b.w/w.c.xxw/wx..cgw/wwwwwww",
            wins,
            "The coins lead to the goal, and the game is lost after nine moves.",
            moves=9,
        ),
    ),
)
