import pytest


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The `stimuli/` folder of a new lab, which is the current folder."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "stimuli").mkdir()
    return tmp_path / "stimuli"
