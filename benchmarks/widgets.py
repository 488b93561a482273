"""From a change of a control to the new picture on screen, in JupyterLab and Chromium.

The widget and its peer (see widget_peers.py) are put through the same changes. Each control has a
ratio, the peer's median over ours, and the table gives the least. The slowest single change
includes the first choice of each option in a menu.
"""

import math
import re
import sys
from pathlib import Path
from statistics import median

from benchmarks.timing import table
from benchmarks.widget_peers import peer_name
from tests.jupyter_driver import Lab, browser_page, server

ROOT = Path(__file__).parents[1]

# The last input event and the last painted picture, on the page's own clock.
WATCH = """cell => {
    window.clock = {input: 0, picture: 0}
    for (const kind of ['keydown', 'mousemove', 'input'])
        document.addEventListener(kind, () => clock.input = performance.now(), true)
    window.watcher?.disconnect()
    const find = () => cell.querySelector('.jp-OutputArea img')
    let last = find().src
    window.watcher = new MutationObserver(async () => {
        const image = find()
        if (!image || image.src == last) return
        last = image.src
        await image.decode()
        requestAnimationFrame(() => clock.picture = performance.now())
    })
    watcher.observe(cell, {childList: true, subtree: true, attributes: true})
}"""

PEER = """import sys
sys.path.append({root!r})
from benchmarks.widget_peers import show_peer
"""


def wait(lab: Lab) -> list[float]:
    """Milliseconds from the last input to its picture; none if the picture stays the same."""
    for _ in range(12):
        lab.page.wait_for_timeout(150)
        if (gap := lab.page.evaluate("clock.picture - clock.input")) > 0:
            return [gap]
    return []


def walk_slider(lab: Lab, handle) -> list[float]:
    """Twelve key presses that walk the slider to and fro."""
    handle.focus()
    times, key = [], "ArrowRight"
    for _ in range(12):
        now = float(handle.get_attribute("aria-valuenow"))
        key = "ArrowLeft" if now == float(handle.get_attribute("aria-valuemax")) else key
        key = "ArrowRight" if now == 0 else key
        lab.page.keyboard.press(key)
        times += wait(lab)
    return times


def walk_menu(lab: Lab, menu) -> list[float]:
    """Whole rounds of the options, each back to the start: at least six changes."""
    start, count = menu.evaluate("menu => [menu.selectedIndex, menu.length]")
    times = []
    for step in range(count * math.ceil(6 / count)):
        menu.select_option(index=(start + step + 1) % count)
        times += wait(lab)
    return times


def latencies(lab: Lab, cell) -> dict[str, list[float]]:
    """Every change of every control. Menus go first, so that no option's fit is cached yet."""
    cell.locator(".jp-OutputArea img").wait_for()
    cell.evaluate(WATCH)
    times = {}
    for kind, part, walk in [
        (".widget-dropdown", "select", walk_menu),
        (".widget-slider", ".noUi-handle", walk_slider),
    ]:
        for control in cell.locator(kind).all():
            label = control.locator(".widget-label").inner_text()
            times[label] = walk(lab, control.locator(part))
            assert times[label], f"{label} never changed the picture"
    assert len(times) == cell.locator(".widget-label").count(), "a control was not timed"
    return times


def settling(lab: Lab, cell) -> float:
    """Milliseconds from the end of a fast drag across the slider to the last picture."""
    waits = []
    for end in (0, 1, 0):
        lab.drag(cell, to=end, steps=8)
        lab.page.wait_for_timeout(700)
        waits.append(lab.page.evaluate("clock.picture - clock.input"))
    return max(0, *waits[1:])


def run_in_cell(lab: Lab, index: int, source: str):
    cell = lab.go_to(index)
    lab.notebook("panel.content.activeCell.model.sharedModel.source = argument", source)
    lab.command("notebook:run-cell")
    lab.page.wait_for_timeout(500)
    return cell


def slowest_control(times: dict[str, list[float]], summary) -> str:
    label = max(times, key=lambda label: summary(times[label]))
    return f"{summary(times[label]):.0f} ({label})"


def measure(lab: Lab, chapter: Path):
    lab.open(f"notebooks/{chapter.name}")
    lab.page.wait_for_timeout(1500)
    for index, source in enumerate(lab.code()):
        if not source:
            continue
        cell = lab.go_to(index)
        lab.command("notebook:run-cell")
        if not (name := re.search(r"^widgets\.(\w+)\(", source, re.M)):
            continue
        cell.locator(".noUi-handle").first.wait_for()
        ours, settled = latencies(lab, cell), settling(lab, cell)
        peer = PEER.format(root=str(ROOT)) + source.replace(name[0], f"show_peer({name[1]!r}, ")
        theirs = latencies(lab, run_in_cell(lab, index, peer))
        ratio = min(median(theirs[label]) / median(ours[label]) for label in ours)
        slowest = [slowest_control(ours, summary) for summary in (median, max)]
        row = (chapter.stem[:2], name[1], *slowest, f"{settled:.0f}")
        row += (peer_name(name[1]), f"{ratio:.1f}×")
        print(*row, sep=" | ", file=sys.stderr, flush=True)
        yield row
    lab.close()


def main(*numbers: str) -> None:
    chapters = sorted(ROOT.glob("notebooks/*.ipynb"))[1:]
    chapters = [path for path in chapters if not numbers or path.name[:2] in numbers]
    with server() as url, browser_page() as page:
        lab = Lab(page, url)
        page.set_default_timeout(40_000)
        rows = [row for chapter in chapters for row in measure(lab, chapter)]
    header = ["Chapter", "Widget", "Slowest control, median ms", "Slowest single change, ms"]
    header += ["After a drag, ms", "Peer, under `interact`", "Least ratio"]
    print(table(header, rows), end="\n\n")
