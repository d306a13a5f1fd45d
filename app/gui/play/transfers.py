"""Saving, opening and exporting in the background, with progress and a way to cancel."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from PySide6.QtWidgets import QProgressBar

from ..jobs import Job
from ..shell import Workbench
from ..widgets.basics import Button, Card, ShortLabel, confirm, row

Work = Callable[[Callable[[float], None]], Any]
"""It may report its share done to the function that it is given, which raises once it has been cancelled."""


class _Cancelled(Exception):
    pass


@dataclass(eq=False)
class _Transfer:
    title: str
    is_slow_save: bool  # which closing would cancel
    share: float = 0.0
    cancelled: threading.Event = field(default_factory=threading.Event)

    def progress(self, share: float) -> None:
        if self.cancelled.is_set():
            raise _Cancelled
        self.share = share


class Transfers(Card):
    """Shows the newest of those under way, and is hidden while there is none."""

    def __init__(self, workbench: Workbench) -> None:
        super().__init__()
        self._workbench = workbench
        self._under_way: list[_Transfer] = []
        self._title, self._bar = ShortLabel(), QProgressBar(textVisible=False)
        self._bar.setFixedHeight(8)
        self.cancel = Button("Cancel", lambda: self._under_way[-1].cancelled.set(), role="small")
        self.setLayout(row(self._title, self._bar, self.cancel, spacing=10, margin=6))
        self.hide()

    @property
    def is_busy(self) -> bool:
        return bool(self._under_way)

    def start(self, title: str, work: Work, done: Callable[[Any], object], is_slow_save: bool = False) -> None:
        transfer = _Transfer(title, is_slow_save)

        def finish(result: Any = None, error: Exception | None = None) -> None:
            self._under_way.remove(transfer)
            self.refresh()
            if error is None:
                done(result)
            elif not isinstance(error, _Cancelled):
                self._workbench.report(error)

        self._under_way.append(transfer)
        Job(self, lambda: work(transfer.progress), finish, lambda error: finish(error=error))

    def may_cancel_all(self) -> bool:
        """Ask first, if a file would be lost."""
        titles = [each.title for each in self._under_way if each.is_slow_save and not each.cancelled.is_set()]
        text = "\n".join(f"{title} has not finished." for title in titles)
        return not titles or confirm(self._workbench, "Close Rollscope", text, "Close without it")

    def cancel_all(self) -> None:
        """Work that reports no progress, such as saving a recording, runs to its end."""
        for transfer in self._under_way:
            transfer.cancelled.set()

    def refresh(self) -> None:
        self.setVisible(self.is_busy)
        if self.is_busy:
            self._title.setText(self._under_way[-1].title)
            self._bar.setValue(round(100 * self._under_way[-1].share))
