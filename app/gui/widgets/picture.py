"""An array of pixels, enlarged without smoothing."""

import numpy as np
from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from .basics import image_of


class PictureView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.image = QImage()
        self.setMinimumSize(60, 60)

    def show_pixels(self, pixels: np.ndarray | None) -> None:
        """Bytes: [height, width] or [height, width, 3]."""
        self.image = QImage() if pixels is None or not pixels.size else image_of(pixels)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.image.isNull():
            return
        zoom = min(self.width() // self.image.width(), self.height() // self.image.height())
        fitted = self.image.size().scaled(self.size(), Qt.AspectRatioMode.KeepAspectRatio)
        size = self.image.size() * zoom if zoom >= 3 else fitted  # whole multiples, if they waste little
        place = QRect(QPoint(), size)
        place.moveCenter(self.rect().center())
        with QPainter(self) as painter:
            painter.drawImage(place, self.image)
