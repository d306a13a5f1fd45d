"""Setting a page of Markdown for the screen. Qt reads it, but leaves it cramped and gives its headings no anchors."""

from collections.abc import Iterator

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import (
    QBrush,
    QColor,
    QImage,
    QTextBlock,
    QTextCursor,
    QTextDocument,
    QTextFormat,
    QTextFragment,
    QTextFrameFormat,
    QTextTable,
)

from ...manual import ManualPage, anchor_of
from .. import theme

TEXT_PX, MARGIN_PX = 14, 20
_CODE_PX = 12
_HEADING_PX = {1: 24, 2: 18}
_FEATURES = QTextDocument.MarkdownFeature.MarkdownDialectGitHub | QTextDocument.MarkdownFeature.MarkdownNoHTML


def typeset(document: QTextDocument, page: ManualPage, width_px: int, pixel_ratio: float) -> None:
    document.setDefaultFont(theme.font(TEXT_PX))
    document.setMarkdown(page.text, _FEATURES)
    document.setDocumentMargin(MARGIN_PX)
    cursor = QTextCursor(document)
    cursor.beginEditBlock()
    for block in _blocks(document):
        _set_block(block)
        for fragment in _fragments(block):
            if fragment.charFormat().isImageFormat():
                _set_picture(document, fragment, page, width_px - 2 * MARGIN_PX, pixel_ratio)
    for frame in document.rootFrame().childFrames():
        if isinstance(frame, QTextTable):
            _set_table(frame)
    cursor.endEditBlock()


def heading_of(document: QTextDocument, anchor: str) -> QTextBlock | None:
    headings = (block for block in _blocks(document) if block.blockFormat().headingLevel())
    return next((block for block in headings if anchor_of(block.text()) == anchor), None)


def _blocks(document: QTextDocument) -> Iterator[QTextBlock]:
    block = document.begin()
    while block.isValid():
        yield block
        block = block.next()


def _fragments(block: QTextBlock) -> list[QTextFragment]:
    return [each.fragment() for each in block]  # pyright: ignore[reportGeneralTypeIssues]


def _selecting(document: QTextDocument, position: int, length: int) -> QTextCursor:
    cursor = QTextCursor(document)
    cursor.setPosition(position)
    cursor.setPosition(position + length, QTextCursor.MoveMode.KeepAnchor)
    return cursor


def _set_block(block: QTextBlock) -> None:
    look, cursor, colors = block.blockFormat(), QTextCursor(block), theme.current()
    level, is_code = look.headingLevel(), look.hasProperty(QTextFormat.Property.BlockCodeFence)
    if is_code:
        look.setBackground(QColor(colors.field))
        look.setNonBreakableLines(False)
    elif not cursor.currentTable():
        look.setTopMargin(theme.zoomed(20 if level > 1 else 3 if block.textList() else 9))
        look.setBottomMargin(theme.zoomed(3 if block.textList() else 9))
    cursor.setBlockFormat(look)
    spans = [(each.position(), each.length(), each.charFormat()) for each in _fragments(block)]
    for position, length, letters in spans:
        if level:
            letters.clearProperty(QTextFormat.Property.FontSizeAdjustment)
            letters.setFont(theme.font(_HEADING_PX.get(level, TEXT_PX + 1), bold=True))
        elif is_code or letters.fontFixedPitch():
            letters.clearProperty(QTextFormat.Property.FontPointSize)
            letters.setFont(theme.fixed_font(_CODE_PX))
        elif not letters.isAnchor():
            continue
        if letters.isAnchor():
            letters.setForeground(QColor(colors.good))
        _selecting(block.document(), position, length).setCharFormat(letters)


def _set_picture(document: QTextDocument, fragment: QTextFragment, page: ManualPage, width: int, ratio: float) -> None:
    """It is scaled here, since the document would do it without smoothing."""
    name = fragment.charFormat().toImageFormat().name()
    image = QImage(str(page.path.parent / name))
    if not image.isNull():
        image = image.scaledToWidth(
            round(min(width, image.width()) * ratio), Qt.TransformationMode.SmoothTransformation
        )
        image.setDevicePixelRatio(ratio)
        document.addResource(QTextDocument.ResourceType.ImageResource, QUrl(name), image)


def _set_table(table: QTextTable) -> None:
    look = table.format()
    look.setBorder(1)
    look.setBorderCollapse(True)
    look.setBorderStyle(QTextFrameFormat.BorderStyle.BorderStyle_Solid)
    look.setBorderBrush(QBrush(QColor(theme.current().border)))
    look.setCellPadding(5)
    look.setCellSpacing(0)
    look.setTopMargin(6)
    look.setBottomMargin(6)
    table.setFormat(look)
