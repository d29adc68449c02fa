"""What the package's tests share. Each runs in a folder of its own, on the installed wheel."""

import pytest

import mishear


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def pairs():
    """A scored run with 4 errors in 15 characters."""
    rows = {
        "id": ["a", "b", "c"],
        "text": ["前面是書店", "麵包店五號", "我要買東西"],
        "asr_text": ["前面是書電", "面包电5號", "我要賣東"],
        "floor": [10, 2, 10],
    }
    return mishear.score(rows, name="pairs")
