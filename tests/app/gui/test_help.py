import re

from PySide6.QtCore import QUrl
from PySide6.QtGui import QTextDocument
from PySide6.QtWidgets import QApplication, QWidget

from rollscope.app import manual
from rollscope.app.gui.help.menu import HelpMenu
from rollscope.app.gui.help.reader import ManualReader
from rollscope.app.gui.help.typesetting import heading_of
from support.sessions import field


def test_the_tour_is_only_offered_covers_none_of_its_parts_and_leaves_the_keys_alone(play):
    workbench, help_menu = play.workbench, play.workbench.findChild(HelpMenu)
    tour = help_menu.tour
    play.start(field(), "random")
    assert help_menu.offer.isVisible() and not tour.isVisible()
    help_menu.offer.click()
    play.press("N")
    assert play.settled().tick == 1 and QApplication.activeModalWidget() is None
    for stop in tour.stops:
        part = stop.widget.rect().translated(stop.widget.mapTo(workbench, stop.widget.rect().topLeft()))
        assert tour.title.text() == stop.title
        assert workbench.rect().contains(tour.geometry()) and not tour.geometry().intersects(part)
        tour.next.click()
    assert not (tour.isVisible() or help_menu.offer.isVisible())


def test_the_manual_follows_links_shows_pictures_and_is_searched(qtbot):
    qtbot.addWidget(parent := QWidget())
    reader = ManualReader(parent)
    reader.show()
    assert sorted(page.path for page in manual.manual_pages()) == sorted(manual.FOLDER.glob("*.md"))
    assert [reader.contents.item(row).text().strip() for row in range(2)] == ["Begin", "Start here"]
    reader.open_page(manual.FOLDER / "editor.md")
    picture = reader.text.document().resource(QTextDocument.ResourceType.ImageResource, QUrl("images/editor.png"))
    assert 300 < picture.width() < reader.text.width()
    reader.follow_link(QUrl("vgdl.md#naming-levels"))
    assert reader.text.cursorForPosition(reader.text.rect().topLeft()).block().text() == "Naming levels"
    reader.follow_link(QUrl("../absent.md"))
    assert "not installed" in reader.banner.text
    reader.go_back()
    assert reader.page.title == reader.contents.currentItem().text().strip() == "The Editor tab"
    reader.search.setText("KILLIFFROMABOVE")
    assert reader.text.textCursor().selectedText() == "killIfFromAbove"


def test_the_glossarys_links_find_their_headings_in_the_reader(qapp):
    text = manual.GLOSSARY.read_text("utf-8")
    links = set(re.findall(r"\]\(([\w-]+\.md)#([^)]+)\)", text))
    assert links
    for name, anchor in links:
        document = QTextDocument()
        document.setMarkdown((manual.FOLDER / name).read_text("utf-8"))
        assert heading_of(document, anchor), (name, anchor)


def test_the_readme_comes_from_the_metadata_where_it_is_not_a_file(monkeypatch, tmp_path):
    monkeypatch.setattr(manual, "README", tmp_path / "README.md")
    assert manual.ManualPage.read(manual.README).title == "Rollscope"
