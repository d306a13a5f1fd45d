"""Runs first in every Python under Wine, and steers it round what Wine lacks."""

import sys


class WithoutDesktopSettings:
    """Qt asks WinRT for the desktop's settings. This import hook stops that, and imports Qt only where it is used."""

    @staticmethod
    def find_spec(name: str, *_: object) -> None:
        if name == "PySide6.QtWidgets":
            from PySide6.QtGui import QGuiApplication

            QGuiApplication.setDesktopSettingsAware(False)


sys.meta_path.insert(0, WithoutDesktopSettings)
