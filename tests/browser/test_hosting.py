"""Under a URL prefix, and behind the proxy that the manual describes."""

import shlex
import shutil
import subprocess
import time

import psutil
import pytest

from tests import manual
from tests.browser.driver import click, counts, download, free_port, go, server, start
from tests.helpers import TWENTY, binary, counted

pytestmark = pytest.mark.slow

NGINX = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")


def test_it_serves_a_file_under_a_prefix_on_loopback(page, tmp_path):
    with server(TWENTY, "--url-prefix", "/team/evalcore", prefix="/team/evalcore") as (
        url,
        process,
    ):
        assert {c.laddr.ip for c in psutil.Process(process.pid).net_connections()} == {"127.0.0.1"}
        page.goto(url + "/")
        click(page, "Choose a threshold")
        assert counts(page)["tp"] == 5 and page.url == f"{url}/threshold"
        go(page, "Report")
        assert "score ≥ 0.5" in download(page, "Download the report", tmp_path).read_text("utf-8")
        page.close()


@pytest.mark.skipif(not NGINX, reason="nginx is not installed")
def test_the_manuals_proxy_asks_for_a_password_and_passes_everything_on(browser, tmp_path):
    # Chromium resolves any name under .localhost to loopback.
    blocks = {
        tag or language: content.replace("tools.example.org", "tools.localhost")
        for language, tag, content in manual.examples("hosting.md")
    }
    options = shlex.split(blocks["server"].replace("evalcore serve --port 8501", ""))
    frame, port = binary(200_000), free_port()  # above nginx's default limit on uploads
    frame.to_csv(tmp_path / "scores.csv", index=False)
    (tmp_path / "evalcore.passwords").write_text("ann:{PLAIN}secret\n")
    with server(*options, prefix="/evalcore") as (url, _):
        location = blocks["nginx"].replace("http://127.0.0.1:8501", url.removesuffix("/evalcore"))
        scratch = " ".join(
            f"{kind}_temp_path {kind};"
            for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        )
        (tmp_path / "nginx.conf").write_text(
            "daemon off; master_process off; pid nginx.pid; events {} "
            f"http {{ access_log off; {scratch} server {{ listen 127.0.0.1:{port}; "
            f"{location.replace('/etc/nginx', str(tmp_path))} }} }}"
        )
        proxy = subprocess.Popen([NGINX, "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"])
        try:
            while not (tmp_path / "nginx.pid").exists():
                assert proxy.poll() is None, "nginx stopped"
                time.sleep(0.1)
            assert (
                browser.new_context().request.get(f"http://127.0.0.1:{port}/evalcore/").status
                == 401
            )
            page = browser.new_page(http_credentials={"username": "ann", "password": "secret"})
            start(page, f"http://tools.localhost:{port}/evalcore/", tmp_path / "scores.csv")
            click(page, "Choose a threshold")
            assert tuple(counts(page).values()) == counted(frame.y_true, frame.score >= 0.5)
            go(page, "Report")
            assert "score ≥ 0.5" in download(page, "Download the report", tmp_path).read_text(
                "utf-8"
            )
            page.close()
        finally:
            proxy.kill()
            proxy.wait()
