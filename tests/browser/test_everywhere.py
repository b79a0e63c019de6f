"""What must hold on every page: text stays text, it is accessible, and sessions stay apart."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

import evalcore
from tests.browser.driver import click, counts, go, open_every_fold, settle, start
from tests.helpers import HOSTILE, PAYMENTS, binary, counted, multiclass

pytestmark = pytest.mark.slow

PAGES = (
    "Upload",
    "Threshold",
    "Curves",
    "Calibration",
    "Multiclass",
    "Errors",
    "Compare",
    "Report",
)


def assert_inert(page):
    for frame in page.frames:
        assert frame.evaluate("window.hacked") is None
        assert frame.locator("img[src=x], img[src^=http], a[href*=':9'], .katex").count() == 0


@pytest.mark.parametrize("task", ["multiclass", "binary"])
def test_users_text_stays_text(page, url, tmp_path, task):
    if task == "binary":
        frame = binary().pipe(lambda f: f.assign(**{f"score {text}": f.score for text in HOSTILE}))
    else:
        frame = multiclass(HOSTILE, gap=1)
    frame[HOSTILE[0] + " region"] = [HOSTILE[row % 2] for row in range(len(frame))]
    path = tmp_path / "<img src=x onerror=window.hacked=1> **a**.csv"
    frame.to_csv(path, index=False)
    start(page, url, path)
    shown = {"binary": {"Compare"}, "multiclass": {"Multiclass"}}[task]
    idle = {"Multiclass", "Compare"} - shown
    assert not idle & set(page.get_by_test_id("stTopNavLink").all_inner_texts())
    for title in (title for title in PAGES if title not in idle):
        go(page, title)
        assert_inert(page)
    page.get_by_text("Preview the whole report").click()
    expect(page.frame_locator("iframe").locator("body[data-ready]")).to_be_visible()
    assert_inert(page)
    evalcore.evaluate(path, title=HOSTILE[0], notes=HOSTILE[1]).save(tmp_path / "report.html")
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.locator("body[data-ready] h1")).to_have_text(HOSTILE[0])
    open_every_fold(page)
    expect(page.locator("[data-figure]").first).to_contain_text("<img src=x")
    assert_inert(page)


def test_users_text_stays_text_in_the_rows_to_label(page, url, tmp_path):
    frame = binary(300).assign(**{HOSTILE[1]: HOSTILE[2]})
    frame["y_true"] = frame.y_true.where(frame.index % 3 == 0)
    frame.to_csv(tmp_path / "few.csv", index=False)
    start(page, url, tmp_path / "few.csv")
    go(page, "Label")
    click(page, "Draw")
    expect(page.get_by_text(HOSTILE[2]).first).to_be_attached()
    assert_inert(page)


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_axe_finds_nothing_serious(new_page, url, tmp_path, scheme):
    def serious(context=None):
        found = Axe().run(page, context).response["violations"]
        return [
            (v["id"], v["nodes"][0]["html"])
            for v in found
            if v["impact"] in ("serious", "critical")
        ]

    page = new_page(color_scheme=scheme, bypass_csp=True)
    start(page, url, PAYMENTS)
    for title in ("Upload", "Threshold", "Calibration", "Compare"):
        go(page, title)
        assert not serious(".ec-panel, [data-testid=stHtml]")
    evalcore.evaluate(PAYMENTS, split="split", by="channel", optimize="f1").save(
        tmp_path / "r.html"
    )
    page.goto((tmp_path / "r.html").as_uri())
    expect(page.locator("body[data-ready]")).to_be_visible()
    open_every_fold(page)
    assert not serious()


@pytest.mark.parametrize("title", PAGES)
def test_a_cold_link_lands_somewhere_sensible(page, url, title):
    page.goto(f"{url}/{title.lower()}")
    settle(page)
    expect(page.get_by_role("button", name="20 rows").first).to_be_visible()
    expect(page.get_by_test_id("stTopNavLink").filter(visible=True)).to_have_count(len(PAGES))


def test_ten_sessions_each_see_their_own_data(new_page, url, tmp_path):
    frames = {new_page(): binary(100 + seed, seed=seed) for seed in range(10)}
    for number, (page, frame) in enumerate(frames.items()):
        (tmp_path / str(number)).mkdir()
        frame.to_csv(tmp_path / str(number) / "same name.csv", index=False)
        start(page, url, tmp_path / str(number) / "same name.csv")
    for page in frames:
        page.get_by_role("button", name="Choose a threshold").click()
    for page, frame in frames.items():
        expect(page.locator(".ec-matrix [data-field=tp]")).not_to_be_empty()
        assert tuple(counts(page).values()) == counted(frame.y_true, frame.score >= 0.5)
