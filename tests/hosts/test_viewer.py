"""The viewer, in real headless Chromium."""

import contextlib
import shutil
import socket
import subprocess
import sys
import threading

import numpy as np
import pytest
from levels import GROUND, scene_of

import dollygrip as dg
from dollygrip.hosts.viewer.shows import Playing

browsers = pytest.importorskip("playwright.sync_api")
expect = browsers.expect
expect.set_options(timeout=120_000)

MARKUP = "<img src=x onerror=\"document.title='run'\"><b>floor</b>"
QUIET = ["--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="module")
def browser():
    if not (path := shutil.which("chromium")):
        pytest.skip("chromium is not on the PATH")
    with browsers.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=path, args=["--disable-gpu", "--disable-sync", *QUIET])


@contextlib.contextmanager
def running(*shown):
    viewer = dg.Viewer(*shown, size=(160, 90), port=0)
    playing = threading.Thread(target=viewer.run)
    playing.start()
    try:
        yield viewer.url
    finally:
        viewer.stop()
        playing.join()


@contextlib.contextmanager
def opened(browser, url):
    with browser.new_page(viewport={"width": 900, "height": 900}) as page:
        page.set_default_timeout(120_000)
        asked = []
        page.on("request", lambda request: asked.append(request.url))
        page.goto(f"{url}/?fixedDpr=0.1")  # Few pixels, since WebGL runs in software here.
        expect(page.locator("#camera")).to_contain_text("Camera at")
        yield page
        assert [each for each in asked if not each.startswith((url, "blob:", "data:"))] == []


def choose(page, label, option):
    page.get_by_label(label, exact=True).first.click()
    page.get_by_role("option", name=option).click()


def test_scrubbing_moves_the_camera_names_stay_text_and_a_runner_can_be_sent_and_exported(browser, tmp_path):
    times = np.linspace(0, 4, 41)
    track = dg.Track(times, np.outer(times, (1, 0, 0)) + np.array([0, 0, 2]), [(0.7071, 0, 0, 0.7071)] * 41)
    unseen = {MARKUP: dg.Motion([0], [(0, -5, 0)])}
    with running(scene_of(**{MARKUP: GROUND}), track, unseen) as url, opened(browser, url) as page:
        page.get_by_label("Play", exact=True).uncheck()
        scrub = page.get_by_role("slider").first
        scrub.press("End")
        expect(page.locator("#camera")).to_contain_text("4.00 s. Camera at 4.00, 0.00, 2.00")
        scrub.press("Home")
        expect(page.locator("#camera")).to_contain_text("0.00 s. Camera at 0.00, 0.00, 2.00")

        expect(page.locator("#timeline")).to_contain_text(MARKUP)
        page.mouse.click(220, 500)
        expect(page.locator("#message")).to_contain_text(MARKUP)
        assert page.locator("#message b, #timeline b, img[src=x]").count() == 0

        choose(page, "Mode", "Plan a route")
        expect(page.locator("#message")).to_contain_text("with the focus hidden (red) for 0.0 m")

        choose(page, "Mode", "Follow a runner")
        expect(page.locator("#message")).to_contain_text("Click the floor")
        page.mouse.click(100, 300)
        expect(page.locator("#message")).to_contain_text("Running to")
        page.wait_for_function("parseFloat(document.querySelector('#camera').textContent) > 3")
        with page.expect_download() as download:
            page.get_by_role("button", name="Export the camera").click()
        download.value.save_as(tmp_path / "camera.csv")
    followed = dg.load_recording(tmp_path / "camera.csv").track
    assert np.linalg.norm(followed.positions[-1] - followed.positions[0]) > 2


def test_dragging_the_start_plans_the_route_again(browser):
    with running(scene_of(GROUND)) as url, opened(browser, url) as page:
        message = page.locator("#message")
        expect(message).to_contain_text("with the focus hidden")
        before = message.inner_text().split()[0]
        for patience_ms in (2_000, 8_000, 30_000):  # Until the handle has been drawn, a drag only turns the view.
            page.wait_for_timeout(patience_ms)
            page.mouse.move(280, 412)  # Its X arrow: the view opens on the start.
            page.mouse.down()
            page.mouse.move(360, 375, steps=2)
            page.mouse.up()
            with contextlib.suppress(AssertionError):
                expect(message).not_to_contain_text(f"{before} m, with", timeout=4 * patience_ms)
                break
            page.reload()
        assert float(message.inner_text().split()[0]) != float(before)


def test_a_story_scrubs_back_to_the_very_frames_that_were_played():
    show, twin = Playing(dg.story("dog-and-rabbit", 1)), dg.story("dog-and-rabbit", 1)
    show.at(3.0)
    for _ in range(30):
        twin.step(1 / 30)
    renderer, then = twin.renderer((64, 36)), show.at(1.0)
    drawn = renderer.draw(then.layout, then.subjects, figures=then.figures, marks=then.marks, caption=then.caption)
    assert abs(drawn.astype(int) - twin.draw(renderer)).mean() < 0.5
    assert show.span_s == pytest.approx((0, 3))
    assert show.take()[0].positions[30] == pytest.approx(twin.layout.main.position)


def handshake(url, origin):
    with socket.create_connection(("127.0.0.1", int(url.rpartition(":")[2]))) as line:
        head = ["GET / HTTP/1.1", "Host: 127.0.0.1", "Upgrade: websocket", "Connection: Upgrade", f"Origin: {origin}"]
        line.sendall(
            "\r\n".join([*head, "Sec-WebSocket-Version: 13", f"Sec-WebSocket-Key: {'A' * 22}==\r\n\r\n"]).encode()
        )
        return int(line.recv(100).split()[1])


def test_the_command_opens_a_lone_track_for_pages_of_this_machine_only(tmp_path):
    dg.save_track(tmp_path / "camera.csv", dg.Track([0, 1], [(0, 0, 1), (1, 0, 1)], [(0, 0, 0, 1)] * 2))
    command = [sys.executable, "-um", "dollygrip", "view", tmp_path / "camera.csv", "--port", "0", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = next(line for line in server.stdout if line.startswith("serving")).split()[1].rstrip(";")
            assert url.startswith("http://127.0.0.1:")
            assert (handshake(url, url), handshake(url, "https://example.com")) == (101, 403)
        finally:
            server.terminate()
