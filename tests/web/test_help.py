"""The manual and the API page, which must work with no network."""

import pytest
from playwright.sync_api import expect

from vestigia.web.app import MANUAL


def opened(examiner, link):
    """The new tab, and a list of what went wrong in it or was asked of another site."""
    context, faults = examiner.page.context, []
    home = examiner.page.url.split("?")[0]
    context.on("console", lambda said: said.type == "error" and faults.append(said.text))
    context.on("request", lambda asked: asked.url.startswith(home) or faults.append(asked.url))
    with context.expect_page() as tab:
        examiner.visit(link)
    return tab.value, faults


@pytest.mark.skipif(not MANUAL.is_dir(), reason="needs the manual: run 'make manual'")
def test_the_manual_opens_and_can_be_searched(examiner):
    tab, faults = opened(examiner, "Manual")
    tab.get_by_role("link", name="Commands", exact=True).last.click()
    expect(tab.locator("article")).to_contain_text("vestigia enroll GALLERY INPUT...")
    tab.get_by_role("textbox", name="Search").press_sequentially("ruler")
    expect(tab.locator(".md-search-result")).to_contain_text("How rulers are read")
    assert faults == []


def test_a_route_can_be_tried_from_the_api_page(examiner):
    tab, faults = opened(examiner, "API")
    tab.locator('[data-path="/api/about"]').click()
    tab.get_by_role("button", name="Try it out").click()
    tab.get_by_role("button", name="Execute").click()
    expect(tab.locator(".live-responses-table")).to_contain_text("max_upload_bytes")
    assert faults == []
