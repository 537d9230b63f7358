"""Take the pictures in docs/ from datasets/support: python -m benchmarks.report_picture"""

import shutil
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

import evalkit

ROOT = Path(__file__).parents[1]


def main():
    with tempfile.TemporaryDirectory() as name:
        run = evalkit.score(ROOT / "datasets" / "support", out=Path(name, "support"))
        url = (run.folder / "report.html").as_uri()
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(
                viewport={"width": 1240, "height": 800}, device_scale_factor=1.5
            )
            page.goto(url)
            first = page.locator(".section").first.bounding_box()
            clip = {"x": 0, "y": 0, "width": 1240, "height": first["y"] + first["height"] + 24}
            page.screenshot(path=ROOT / "docs" / "report.png", full_page=True, clip=clip)
            page.goto(f"{url}#case=chat-04")
            page.locator("button.quote").first.click()
            page.screenshot(path=ROOT / "docs" / "evidence.png")


if __name__ == "__main__":
    main()
