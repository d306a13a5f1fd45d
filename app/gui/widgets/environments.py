"""What the window asks about a Gymnasium environment: its name, its keys, and whether to import its module."""

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QInputDialog, QLineEdit, QWidget

from ....engine import RollscopeError
from ....engine.external import EnvironmentGame, allow_module, module_to_allow
from ....engine.key_maps import NAMED_KEYS
from ....engine.loading import GYM_PREFIX
from .basics import Label, boxed, column, confirm, scrolling

_NAME_HELP = (
    "Its id, such as CartPole-v1 or ALE/Breakout-v5.\n"
    "For one of your own, write my_module:MyGame-v0. That imports the module, and runs its code."
)
_KEYS_HELP = (
    f"A key is a letter, a digit, {', '.join(NAMED_KEYS[:-1])} or {NAMED_KEYS[-1]}. Write Space+Left for two at once, "
    "and Left, J for either. None is for when no key is down; without it, the game waits for each key."
)


def ask_environment_name(parent: QWidget) -> str | None:
    text, is_accepted = QInputDialog.getText(parent, "Open a Gymnasium environment", _NAME_HELP, text="CartPole-v1")
    return GYM_PREFIX + text.strip().removeprefix(GYM_PREFIX) if is_accepted and text.strip() else None


def may_import(parent: QWidget, game_name: str) -> bool:
    """Whether a game that a file names can be played. If that needs a module which the user has not named, ask."""
    if (module := module_to_allow(game_name)) is None:
        return True
    text = f"Playing {game_name} imports the module '{module}', which runs its code. Do that only if you trust it."
    if is_allowed := confirm(parent, "Import a module", text, "Import it"):
        allow_module(module)
    return is_allowed


class KeysDialog(QDialog):
    def __init__(self, parent: QWidget, game: EnvironmentGame) -> None:
        super().__init__(parent)
        self._game = game
        self.setWindowTitle(f"Keys of {game.name}")
        self.fields = {action: QLineEdit(placeholderText="no key") for action in game.actions}
        self.problem, form = Label(role="danger", wrap=True), QFormLayout()
        for action, field in self.fields.items():
            field.setAccessibleName(action)
            form.addRow(Label(action), field)
        kinds = QDialogButtonBox.StandardButton
        buttons = QDialogButtonBox(kinds.Ok | kinds.Cancel | kinds.RestoreDefaults)
        buttons.accepted.connect(self._save)
        buttons.rejected.connect(self.reject)
        buttons.button(kinds.RestoreDefaults).clicked.connect(lambda: self._show(game.facts.keys))
        fields = scrolling(boxed(form))
        self.setLayout(column(Label(_KEYS_HELP, "caption", wrap=True), (fields, 1), self.problem, buttons, margin=14))
        self.resize(460, min(640, 190 + 40 * len(self.fields)))
        self._show(game.key_map.texts if game.key_map else {})

    def _show(self, texts: dict[str, str]) -> None:
        for action, field in self.fields.items():
            field.setText(texts.get(action, ""))

    def _save(self) -> None:
        texts = {action: field.text() for action, field in self.fields.items()}
        try:
            self._game.set_keys(None if texts == self._game.facts.keys else texts)
        except RollscopeError as error:
            self.problem.setText(str(error))
        else:
            self.accept()
