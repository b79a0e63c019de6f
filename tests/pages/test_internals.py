"""These fail when a private part of Streamlit that the dashboard uses has moved."""

import inspect
import re
from types import SimpleNamespace

from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import ScriptRunContext
from streamlit.runtime.uploaded_file_manager import UploadedFileRec

from pages.ui import internals
from tests.helpers import ROOT


def test_the_markup_that_scripts_and_styles_name_is_still_streamlits():
    ours = " ".join([*internals.MARKUP.values(), (ROOT / "pages/ui/page.css").read_text("utf-8")])
    names = set(re.findall(r'testid="?(\w+)', ours)) | set(re.findall(r"data-test-[\w-]+", ours))
    theirs = "".join(path.read_text("utf-8") for path in internals.STATIC_FOLDER.rglob("*.js"))
    assert {"stApp", "data-test-script-state"} <= names
    assert [name for name in names if name not in theirs] == []


def test_the_index_page_has_a_head_to_add_to():
    assert internals.index_page().count("<head>") == 1


def test_an_upload_is_released(monkeypatch):
    assert {"uploaded_file_mgr", "session_id"} <= inspect.signature(
        ScriptRunContext
    ).parameters.keys()
    files = MemoryUploadedFileManager("/upload")
    files.add_file("tab", UploadedFileRec("id", "a.csv", "text/csv", b"1"))
    context = SimpleNamespace(uploaded_file_mgr=files, session_id="tab")
    monkeypatch.setattr(internals, "get_script_run_ctx", lambda: context)
    internals.release_upload("id")
    assert files.get_files("tab", ["id"]) == []
