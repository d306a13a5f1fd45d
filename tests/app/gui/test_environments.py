"""A Gymnasium environment in the window."""

from pathlib import Path

import pytest
from PySide6.QtWidgets import QDialogButtonBox

from rollscope.app.gui.widgets import environments
from rollscope.app.session import Phase
from rollscope.engine.external.consent import ALLOWED_MODULES

SAMPLE = Path(__file__).parents[2] / "engine" / "recording" / "walk-v4.rollscope"


def test_a_person_plays_with_its_keys_and_a_fault_loses_nothing(play, walk, fault):
    play.start(walk, "human")
    assert not play.tab.players.chips["mcts"].isEnabled()
    assert "needs a compiled forward model" in play.tab.players.chips["mcts"].toolTip()
    assert play.tab.explain.layers() == set() and play.tab.timeline.review.isHidden()
    play.press("Right", "J", "N", "A", "N")
    play.settled()
    walk.set_keys({"RIGHT": "Q"})
    play.until(lambda now: "Q" in play.tab.game_keys().bound)
    fault("raise")
    play.press("Q", "N")
    assert "KeyError" in play.banner("raised")
    fault("")
    play.press("Q", "N")
    play.settled()
    assert play.moves() == ["LEAP", "LEFT", "RIGHT"]
    play.press("Comma", "2", "N")
    assert play.settled().history.branch.spans[-1] == (2, 3, "random")
    assert "N" in dict(play.tab.game_card.hints) and "I" not in dict(play.tab.game_card.hints)
    problem = play.until().problem
    play.tab.files.ask_keys()
    dialog = play.workbench.findChild(environments.KeysDialog)
    dialog.fields["LEAP"].setText("space")
    dialog.findChild(QDialogButtonBox).accepted.emit()
    play.until()
    assert walk.key_map.keys == {"Q", "Space"} and play.until().problem is problem


def test_a_refused_search_offers_only_the_key_that_leaves_it(play, walk):
    play.start(walk, "random")
    play.press("I")
    play.until(lambda now: now.search_step and now.search_step.refusal)
    assert list(dict(play.tab.game_card.hints)) == ["Esc"]


def test_side_by_side_replaces_the_players_that_cannot_play_it(workbench, walk):
    tab = workbench.show_tab("Side by side")
    tab.use_game(walk, 0)
    assert [player.controller for player in tab.players] == ["random", "human"]
    assert workbench.banner.text.startswith("ES and Q cannot play")


def test_one_that_does_not_repeat_changes_hands_but_is_not_rewound(play, restless):
    play.start(restless, "random", ticks=3)
    play.banner("rewinding is disabled")
    play.press("Comma", "1", "N")
    now = play.settled()
    assert (now.tick, len(now.history.branches), play.tab.timeline.strip.isEnabled()) == (4, 1, False)


@pytest.mark.parametrize("agrees", [False, True])
def test_opening_a_recording_asks_before_it_imports(play, tmp_path, monkeypatch, agrees):
    (tmp_path / "walker.py").write_text("open('imported', 'w')")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv(ALLOWED_MODULES, "")
    asked = []
    monkeypatch.setattr(environments, "confirm", lambda *words: asked.append(words[2]) or agrees)
    play.tab.files.open_path(SAMPLE)
    play.until(lambda now: now.tick == 3 and now.phase is Phase.PAUSED and not play.tab.transfers.is_busy)
    assert "imports the module 'walker'" in asked[0]
    assert (tmp_path / "imported").exists() == agrees
