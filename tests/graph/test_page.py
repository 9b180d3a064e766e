"""The page, in a real browser, served by the real command."""

import re
import shutil
import socket
import subprocess
import sys

import pytest
import requests
from playwright.sync_api import expect, sync_playwright

import relatum
from relatum.app.page.server import make_app
from tests.conftest import skip_or_fail
from tests.graph.documents import write


@pytest.fixture
def address(graph):
    command = [sys.executable, "-m", "relatum", "serve", graph.path, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        yield re.search(r"http://\S+/", server.stdout.readline())[0]
        server.terminate()


@pytest.fixture
def page(address):
    if not (chromium := shutil.which("chromium")):
        skip_or_fail("Chromium is not installed")
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium) as browser:
        page, faults = browser.new_page(), []
        page.on("pageerror", faults.append)
        page.on("dialog", faults.append)
        page.on("request", lambda request: request.url.startswith(address) or faults.append(request.url))
        page.goto(address)
        yield page
        assert not faults


def find(page, typed, name):
    page.keyboard.press("/")
    page.keyboard.type(typed)
    page.locator("#suggestions a", has_text=name).first.click()
    expect(page.locator("h1")).to_contain_text(name)


def test_from_a_search_through_the_drawing_to_the_sentences(page):
    find(page, "hea ra", "heavy rain")
    page.locator(".wide .node", has_text="flood").click()
    expect(page.locator("h1")).to_contain_text("flood")
    page.get_by_role("link", name="2 sentences").click()
    expect(page.locator("mark.x")).to_have_text([re.compile("eavy rain")] * 2)
    expect(page.locator("mark.y")).to_have_count(2)
    assert sorted(page.locator("cite").all_inner_texts()) == ["roads.md", "weather.txt"]
    page.goto(page.url.partition("link/")[0])
    find(page, "parser", "parser")
    expect(page.locator("blockquote").first).to_contain_text('<script>alert("x")</script>')
    expect(page.locator("cite").first).to_have_text("<b>odd.txt")


def test_the_tree_folds(page):
    page.get_by_role("link", name="Taxonomy").click()
    for check in ("to_be_visible", "to_be_hidden"):
        page.locator("summary", has_text="fuel").locator("small").click()
        getattr(expect(page.get_by_role("link", name="diesel")), check)()


def test_the_review_queue_is_worked_from_the_keyboard(page, graph):
    page.get_by_role("link", name="Review").click()
    page.wait_for_load_state()
    for key, done in (("a", "Accepted"), ("r", "Rejected"), ("u", "Undid")):
        page.keyboard.press(key)
        expect(page.locator("#message")).to_contain_text(done)
    assert [own.undone for own in graph.corrections()] == [True, False] and graph.links()[0].verdict == "accepted"
    shown = page.locator(".triple").inner_text()
    page.keyboard.press("s")
    expect(page.locator(".triple")).not_to_have_text(shown)


def test_corrections_are_made_and_undone(page, graph):
    def correct(action, label, text, heading):
        page.get_by_text("Rename, merge or split").click()
        (page.get_by_label(label).select_option if action == "Split" else page.get_by_label(label).fill)(text)
        page.get_by_role("button", name=action).click()
        expect(page.locator("#message")).to_contain_text(heading)

    find(page, "diesel", "diesel")
    correct("Merge", "Merge into", "propane", "Merged diesel into propane")
    correct("Rename", "New name", "<i>gas</i>", "Renamed")
    expect(page.locator("h1")).to_contain_text("<i>gas</i>")
    correct("Split", "Split off", "diesel", "Split diesel")
    correct("Merge", "Merge into", "nothing here", "no entity 'nothing here'")
    page.reload()
    find(page, "sells", "sells")
    correct("Rename", "New name", "trades", "Renamed sells")
    expect(page.locator("h1")).to_contain_text("trades")
    page.get_by_role("link", name="Corrections").click()
    page.get_by_role("button", name="Undo").first.click()
    expect(page.locator("del")).to_have_count(1)
    assert graph.links("sells")[0].relation == "sells"


def test_only_its_own_page_is_answered(address, graph):
    body = {"action": "reject", "id": str(graph.links()[0].id)}
    assert requests.get(f"{address}index.json", headers={"Host": "other.invalid"}).status_code == 403
    assert requests.post(f"{address}correct", json=body, headers={"Origin": "http://localhost:1"}).status_code == 403
    assert requests.post(f"{address}correct", data=body).status_code == 415
    assert not graph.corrections()


def test_a_port_in_use(graph, command):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "in use" in command("serve", graph.path, "--port", taken.getsockname()[1]).cause()


def test_every_view_has_a_twin_even_when_empty(graph, tmp_path):
    write(tmp_path / "none", {"a.txt": "It was there, and then it was not there at all."})
    empty, link = relatum.build_graph(tmp_path / "none", tmp_path / "none.relatum", rerank="none"), graph.links()[0]
    views = ["", "search?q=%22a+OR*", "links?kind=contested", "taxonomy?page=9", "review", "corrections"]
    own = [f"entity/{link.x_id}", f"relation/{link.relation_id}", f"link/{link.id}"]
    for source, paths in ((graph, views + own), (empty, views)):
        client = make_app(source).test_client()
        for path in paths:
            twin = re.search(r'type="application/json" href="(.*?)"', client.get(f"/{path}").text)[1]
            assert client.get(twin).status_code == 200 and client.get(twin).is_json
    assert [client.get(f"/{path}").status_code for path in (*own, "review?page=x")] == [404, 404, 404, 400]
