"""Reports, as Chromium reads them."""

import csv
import hashlib
import random
import subprocess
from html.parser import HTMLParser

import pytest

COLUMNS = ["<script>document.title='x'</script>", '"><img src=x onerror=alert(1)>']
CLASSES = ["</td></table><iframe>", "a & <b>b</b>"]
TARGET = "</title><marquee>"


class Page(HTMLParser):
    """The document after the browser has parsed it and run whatever it would."""

    def __init__(self, file, profile):
        super().__init__()
        self.tags, self.attributes, self.text = set(), set(), ""
        offline = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
        command = ["chromium", "--headless", "--no-sandbox", f"--user-data-dir={profile}", *offline]
        dom = subprocess.check_output([*command, "--dump-dom", file.as_uri()], timeout=120)
        self.feed(dom.decode())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes.update(name for name, _ in attributes)

    def handle_data(self, data):
        self.text += data


@pytest.fixture
def table(tmp_path):
    draw = random.Random(1)
    points = [(draw.random(), draw.random()) for _ in range(80)]
    with (tmp_path / "markup.csv").open("w", newline="") as file:
        rows = [[x, y, CLASSES[x + y > 1]] for x, y in points]
        csv.writer(file).writerows([[*COLUMNS, TARGET], *rows])
    return tmp_path / "markup.csv"


def check(report, tmp_path, *phrases):
    page = Page(report, tmp_path / "profile")
    assert not page.tags & {"script", "img", "iframe", "marquee", "link"}
    assert not page.attributes & {"src", "href", "onerror"}
    for words in [*COLUMNS, *CLASSES, TARGET, "What was sent to whom", *phrases]:
        assert words in page.text
    return page


@pytest.mark.parametrize(
    ("options", "model"),
    [
        (["--student", "tree"], "A decision tree"),
        (["--student", "scorecard"], "A scorecard"),
        (["--method", "paper"], "Theory of"),
    ],
)
def test_markup_stays_text_in_a_committee_report(tutelage, table, tmp_path, options, model):
    member, report = tmp_path / "<img src=y>.json", tmp_path / "report.html"
    tutelage("fit", "--data", table, "--out", member)
    files = ["--data", table, "--member", member, "--out", tmp_path / "m.json", "--report", report]
    tutelage("poor-agent", *files, *options)
    page = check(report, tmp_path, model, "How each member behaves", member.name)
    order = [
        "always giving the commonest",
        "Sensitivity",
        "ROC curve",
        "Calibration",
        model,
        "Seed",
    ]
    places = [page.text.index(words) for words in order]
    assert places == sorted(places)
    for file in [member, tmp_path / "m.json"]:
        assert hashlib.sha256(file.read_bytes()).hexdigest() in page.text
    assert " ".join(options) in page.text and "Fingerprint of the data" in page.text


def test_a_report_holds_no_rare_category(tutelage, tmp_path):
    rows = [f"{['Ayr', 'Bath'][row % 2]},{row % 7},{row % 7 > 3}\n" for row in range(80)]
    (tmp_path / "theirs.csv").write_text("".join(["town,visits,ill\n", *rows]))
    (tmp_path / "ours.csv").write_text("".join(["town,visits,ill\n", *rows, "Tristan,5,True\n"]))
    tutelage("fit", "--data", "theirs.csv", "--out", "north.json", cwd=tmp_path)
    files = ["--data=ours.csv", "--member=north.json", "--out=m.json", "--report=r.html"]
    tutelage("poor-agent", *files, cwd=tmp_path)
    for file in ["m.json", "r.html"]:
        assert "Tristan" not in (tmp_path / file).read_text()


def test_a_two_column_lesson_is_drawn(tutelage, serve, table, tmp_path):
    trainee, report = serve("trainee", "--out", tmp_path / "t.json"), tmp_path / "report.html"
    tutelage("trainer", "--data", table, "--trainee", trainee, "--examples", 60, "--report", report)
    page = check(report, tmp_path, "The examples chosen", "Agreement against examples")
    assert {"rect", "circle", "polyline"} <= page.tags
