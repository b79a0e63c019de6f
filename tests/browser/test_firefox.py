"""The main job in Firefox. It needs `firefox` and `geckodriver` on the path."""

import shutil

import pandas as pd
import pytest
from selenium import webdriver
from selenium.webdriver.common.action_chains import ActionChains
from selenium.webdriver.support.wait import WebDriverWait

from tests.helpers import EXAMPLES, counted


@pytest.mark.slow
def test_upload_drag_and_download(url, tmp_path):
    options = webdriver.FirefoxOptions()
    options.binary_location = shutil.which("firefox-esr") or shutil.which("firefox")
    for argument in ("--headless", "--width=1366", "--height=850"):
        options.add_argument(argument)
    options.set_preference("browser.download.folderList", 2)
    options.set_preference("browser.download.dir", str(tmp_path))
    driver = shutil.which("geckodriver")
    assert driver, "geckodriver is not on the path"
    with webdriver.Firefox(options, webdriver.FirefoxService(driver)) as firefox:
        wait = WebDriverWait(firefox, 60)

        def found(how, what):
            return wait.until(lambda _: firefox.find_element(how, what))

        def idle():
            wait.until(
                lambda _: firefox.find_elements(
                    "css selector", "[data-test-script-state=notRunning]"
                )
            )

        firefox.get(url)
        found("css selector", "input[type=file]").send_keys(str(EXAMPLES / "twenty.csv"))
        found("xpath", "//button[contains(., 'Choose a threshold')]")
        idle()
        found("xpath", "//button[contains(., 'Choose a threshold')]").click()
        found("css selector", ".ec-area.js-plotly-plot")
        idle()
        ActionChains(firefox).click_and_hold(found("css selector", ".ec-slider")).move_by_offset(
            300, 0
        ).release().perform()
        found("xpath", "//p[contains(., 'set by hand')]")
        threshold = float(found("css selector", ".ec-box").get_attribute("value"))
        shown = [
            int(found("css selector", f".ec-matrix [data-field={cell}]").text)
            for cell in ("tp", "fp", "fn", "tn")
        ]
        frame = pd.read_csv(EXAMPLES / "twenty.csv")
        assert threshold > 0.6 and tuple(shown) == counted(frame.y_true, frame.score >= threshold)
        found("xpath", "//a[contains(., 'Report')]").click()
        found("css selector", ".st-key-first_page")
        idle()
        found("xpath", "//button[contains(., 'Download the report')]").click()
        wait.until(
            lambda _: any(
                f"score ≥ {threshold}" in p.read_text("utf-8", "ignore")
                for p in tmp_path.glob("*.html")
            )
        )
