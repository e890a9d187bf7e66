import sys

from interlign.cli.terminal import messages_and_progress
from interlign.execution.progress import stage


def test_a_path_in_a_progress_bar_is_not_markup(capsys, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    with messages_and_progress(), stage("Reading news[en]/[/old]", 1) as advance:
        advance(0.5)
    assert "news[en]/[/old]" in capsys.readouterr().err
