"""The command that makes the docs' tables of results."""

import runpy
from pathlib import Path

import pytest

from rollscope.app.experiments.documents import TextTable, markdown_page
from rollscope.engine import RollscopeError

main = runpy.run_path(str(Path(__file__).parents[1] / "benchmarks" / "doc_tables.py"))["main"]

OLD = "| Game | Wins |\n|---|---|\n| old | 1 |\n"
PAGE = "# Page\n\n<!-- table: mine / Wins & losses -->\n{}\nText.\n\n<!-- table: other / Scores -->\n" + OLD


def test_only_the_named_runs_tables_are_rewritten_and_a_missing_table_changes_nothing(tmp_path):
    page = tmp_path / "docs" / "results.md"
    page.parent.mkdir()
    page.write_text(PAGE.format(OLD))
    tables = [
        TextTable(title, ["Game", "Wins"], [["zelda", n]], note="A note.")
        for title, n in (("First", "0"), ("Wins & losses", "7"))
    ]
    (tmp_path / "report.md").write_text(markdown_page("Run", "", tables, []))
    with pytest.raises(RollscopeError, match="Unknown table of other 'Scores'"):
        main([f"mine={tmp_path}", f"other={tmp_path}"], page.parent)
    assert page.read_text() == PAGE.format(OLD)
    main([f"mine={tmp_path}"], page.parent)
    assert page.read_text() == PAGE.format("| Game | Wins |\n| --- | ---: |\n| zelda | 7 |\n")
