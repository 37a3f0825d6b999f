import pytest

from verify.scanner.decision.outcome import decide
from verify.scanner.text.paper import read_paper


@pytest.fixture
def last(tmp_path):
    """The answer to the last link of a small paper, or of one formula; and that link."""

    def outcome(text):
        body = text if "\\[" in text or "align" in text else rf"We have \[ {text} \]"
        (path := tmp_path / "paper.tex").write_text(body)
        link = read_paper(path, None).displays[-1].links[-1]
        return link.answer or decide(link.question), link

    return outcome
