import json
import re
from html.parser import HTMLParser

from verify.language.proof_file.files import read_proof_files
from verify.report.files import render_files, render_reports
from verify.run.formulas import in_notation
from verify.run.store import Store


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.elements, self.words = [], []
        self.feed(re.sub(r"<style>.*?</style>", "", source, flags=re.S))
        self.text = " ".join("".join(self.words).split())
        self.tags = {tag for tag, _ in self.elements}

    def handle_starttag(self, tag, attrs):
        self.elements.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.words.append(data)

    def values(self, attribute):
        return [attributes[attribute] for _, attributes in self.elements if attribute in attributes]


def test_a_page_has_a_row_for_each_step(record, files):
    ids = Page(files["lemma1.html"]).values("id")
    assert {f"step-{step['id']}" for step in record["statements"][0]["steps"]} <= set(ids)
    assert len(ids) == len(set(ids))


def test_a_false_step_shows_its_witness_and_its_repair(files, steps):
    line = Page(re.search(r'id="step-lemma1.slip">(.*?)<details', files["lemma1.html"], re.S)[1]).text
    assert f"Fails at x={steps['slip']['witness']['x']}" in line
    assert re.search(r"refuted.*Corrected: proved", line)
    for name in ("index.html", "lemma1.html"):
        assert "None: the bound x suffices." in Page(files[name]).text
        assert r"<pre>x^{2} \le x</pre>" in files[name]


def test_our_steps_ids_and_samples_are_folded_away(files):
    in_view = re.sub(r"<details>.*</details>|<details class.*?</details>", "", files["lemma1.html"], flags=re.S)
    assert "step-lemma1.slip" in in_view
    assert not re.search(r"Grid:|lemma1\.|omitted", Page(in_view).text.replace("lemma1.proof", ""))
    assert "step-lemma1.wide" not in in_view


def test_users_text_stays_text(record, files):
    for name in ("index.html", "lemma1.html"):
        page = Page(files[name])
        assert record["statements"][0]["title"] in page.text
        assert page.tags.isdisjoint({"script", "img", "u"})
    assert "</title><script>alert(1)</script>" in Page(files["lemma1.html"]).text


def test_pages_need_nothing_outside_and_every_link_lands(files):
    pages = {name: Page(text) for name, text in files.items() if name.endswith(".html")}
    for name, page in pages.items():
        assert not re.search(r"https?:|@import|url\([^#]", files[name])
        assert not page.values("src")
        for href in set(page.values("href")) - {"data:,", "report.json", "proofs/sample.proof"}:
            target, _, anchor = href.partition("#")
            assert (target or name) in files
            assert not anchor or anchor in pages[target or name].values("id")


def test_an_odd_id_is_quoted_in_links(record):
    record["statements"][0]["id"] = 'a "b"#c'
    assert "a%20%22b%22%23c.html" in Page(render_reports(record)["index.html"]).values("href")


def test_a_threshold_gets_a_plot(files):
    assert "The margin of Section <i>2</i>, step growth" in Page(files["lemma1.html"]).values("aria-label")


def test_studies_and_curves_are_labelled_computed(record):
    study = {"title": "A <table>", "method": "Quadrature", "columns": ["j"], "rows": [["<7>"]], "agrees": False}
    series = [{"label": "_$a$ <b>", "x": [1, 10, 1e6], "y": [1e-9, None, 1], "style": "dashed"}]
    curve = {"title": "A curve", "x_label": "θ", "y_label": "漢", "x_scale": "log", "y_scale": "log", "series": series}
    record["studies"], record["curves"] = ({"one": {**data, "statement": "lemma1"}} for data in (study, curve))
    text = Page(render_files(json.dumps(record).encode(), Store(None))["lemma1.html"].decode()).text
    for expected in ("A <table> computed disagrees", "<7>", "Pictures computed", "_$a$ <b>", "10⁻⁶"):
        assert expected in text


def test_the_same_record_gives_the_same_bytes(record, files):
    rendered = render_files(json.dumps(record).encode(), Store(None))
    assert {name: content.decode() for name, content in rendered.items()} == files


def test_a_correction_about_functions_is_in_the_papers_notation(tmp_path):
    lines = ['lemma 1 "A"', "for x > 0, function a, random f", r'symbol a "a sequence" shown "\alpha"']
    lines += [r'symbol f "a variable" shown "\mathbf{f}"', r'symbol x "a number" shown "\xi"']
    lines += ["step one: a(x) <= Expect(f)", 'erratum typo "A sign."', "repair a(x) >= Expect(f)"]
    (path := tmp_path / "lemma1.proof").write_text("\n".join(lines))
    (statement,) = read_proof_files([path])
    claim = statement.steps[0].amended.claim
    latex = in_notation(claim.relations, claim, {each.name: each.notation for each in statement.symbols})
    assert latex == r"\alpha(\xi) \ge \mathbb{E}\left[\mathbf{f}\right]"
