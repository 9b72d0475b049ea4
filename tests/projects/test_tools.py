import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from runs.refusal import BadInput
from runs.sources.outline import definitions
from runs.sources.search.literals import candidates
from runs.sources.search.trigrams import fingerprint
from tests.projects.helpers import use
from tests.support.projects import make_project

FILES = {
    "shop/orders.py": "class Order:\n    def total(self):\n        return Total\n",
    "shop/web/[id].tsx": "export default function Page() {}",
    "README.md": "# Shop\n",
    "empty.py": "",
}


@pytest.fixture
def project(admin):
    return make_project(admin, FILES)


def test_grep(project):
    assert use(project, "grep", pattern="total").count("shop/orders.py") == 2
    assert use(project, "grep", pattern="Total$") == "shop/orders.py:3: return Total"
    assert use(project, "grep", pattern=r"^\s+def |page", glob="*.py") == "shop/orders.py:2: def total(self):"
    assert use(project, "grep", pattern=r"Order:\s+def") == "Nothing matches."
    assert use(project, "grep", pattern="^$") == "Nothing matches."
    with pytest.raises(BadInput, match="no look-around"):
        use(project, "grep", pattern="(?<=a)b")


def test_grep_keeps_the_order_of_files_that_threads_scan(admin, monkeypatch):
    monkeypatch.setattr("runs.sources.browsing.FILES_A_SHARE", 2)
    project = make_project(admin, {f"{number:02}.txt": f"{number % 3}\n" for number in range(61)})
    assert use(project, "grep", pattern="0").split("\n") == [f"{number:02}.txt:1: 0" for number in range(0, 61, 3)]


PIECES = ["abc", "bcd", "ab", "|", "(", ")", "?", "*", "+", ".", "[ac]", "{2}", "{0,1}", r"\b", "^", "(?:", "(?i)"]


@given(st.lists(st.sampled_from(PIECES), max_size=6), st.lists(st.sampled_from(["abc", "bcd", "AB", "d", " "])))
def test_grep_never_passes_over_a_file_that_matches(pieces, parts):
    pattern, text = "".join(pieces), "".join(parts[:8])
    try:
        matches = re.search(pattern, text, re.IGNORECASE)
    except re.error:
        matches = True
    fingerprints = np.array([fingerprint(text.encode())]).T
    assert len(candidates(fingerprints, pattern)) or not matches
    assert not len(candidates(fingerprints, "(xyz|zyx)+"))


def test_list_files(project):
    for glob, expected in {
        "*.py": "empty.py\nshop/orders.py",
        "./shop/*.py": "shop/orders.py",
        "shop/**/*.{tsx,py}": "shop/orders.py\nshop/web/[id].tsx",
        "web/": "shop/web/[id].tsx",
        "shop/web/[id].tsx": "shop/web/[id].tsx",
        "../*": "No file matches.",
    }.items():
        assert use(project, "list_files", glob=glob) == expected


def test_long_output_says_how_to_see_the_rest(admin):
    files = {f"src/{folder}/{number}.py": "x = 1\n" for folder in "ab" for number in range(110)}
    project = make_project(admin, files | {"src/long.txt": "line\n" * 400})
    assert use(project, "list_files").split("\n")[1:] == ["src/a/ (110 files)", "src/b/ (110 files)", "src/long.txt"]
    assert use(project, "grep", pattern="x").endswith("Narrow the pattern or the glob.]")
    assert use(project, "read_file", path="src/long.txt").endswith("300\tline\n[Continue with start_line=301.]")


def test_read_file(project):
    shown = use(project, "read_file", path="/shop/orders.py", start_line=3, end_line=99)
    assert shown == "shop/orders.py:3-3 of 3 lines\n3\t        return Total"
    assert use(project, "read_file", path="empty.py") == "empty.py is empty."
    with pytest.raises(BadInput, match="has lines 1 to 3"):
        use(project, "read_file", path="shop/orders.py", start_line=4)
    with pytest.raises(BadInput, match="not in the project"):
        use(project, "read_file", path=f"{project.path}/README.md")


def test_outline(project):
    assert use(project, "outline", path="shop/orders.py").split("\n")[1:] == [
        "1\tclass Order:",
        "2\t    def total(self):",
    ]


@pytest.mark.parametrize(
    ("path", "text", "names"),
    [
        ("a.py", "LIMIT: int = 1\nasync def run(x):\n    y = 2\n", ["LIMIT", "run"]),
        (
            "a.ts",
            "export const a = 1\nclass B {\n  async load(id: number): Promise<void> {\n  if (a) {",
            ["a", "B", "load"],
        ),
        ("a.go", "type Cart struct {\n}\nfunc (c *Cart) Add(x int) {\n", ["Cart", "Add"]),
        ("a.rs", "pub(crate) fn parse() {\n    match x {\n", ["parse"]),
        ("a.java", "public class A {\n  public static List<String> names(int n) throws E {\n", ["A", "names"]),
        ("a.c", "static char *copy(const char *s)\n{\n  while (s) {\n", ["copy"]),
        ("a.md", "# Title\n```\n# a comment\n```\nUsage\n-----\n", ["Title", "Usage"]),
    ],
)
def test_definitions_in_many_languages(path, text, names):
    assert [definition.name for definition in definitions(path, text)] == names


def test_a_long_paragraph_is_read_to_its_end_and_minified_code_is_not(admin):
    line = "The parties agree to these terms. " * 100 + "Notice takes ninety days."
    project = make_project(admin, {"contract.txt": line, "app.min.js": line})
    assert use(project, "read_file", path="contract.txt").endswith("ninety days.")
    assert use(project, "read_file", path="app.min.js").endswith("[…]")
