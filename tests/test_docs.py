"""The documentation's commands run, its links lead somewhere, and its reference is current."""

import os
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import markerhouse

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="module")
def demo_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    markerhouse.connect(folder / "markerhouse.duckdb").demo(folder)
    return folder


def run_page(page, language, folder, demo_folder):
    (folder / "demo").symlink_to(demo_folder)
    blocks = re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.DOTALL | re.MULTILINE)
    shell = {"sh": ["bash", "-ec"], "python": [sys.executable, "-c"]}[language]
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        [*shell, "".join(blocks)], cwd=folder, env=os.environ | {"PATH": path}, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_readme_finds_the_planted_genes(tmp_path, demo_folder):
    printed = run_page("README.md", "sh", tmp_path, demo_folder)
    assert {line.split()[0] for line in printed.splitlines()[2:5]} == {"DUAL1", "DUAL2", "DUAL3"}
    assert (tmp_path / "report.html").exists()


@pytest.mark.slow
def test_the_tutorial_reaches_a_validated_finding(tmp_path, demo_folder):
    printed = run_page("docs/tutorial.md", "sh", tmp_path, demo_folder)
    assert "gene\n-----\nDUAL1\nDUAL2\nDUAL3\nmodule" in printed
    assert re.search(r"^1 +25 .* true$", printed, re.MULTILINE)
    assert len(list(tmp_path.glob("*.png"))) == 4


@pytest.mark.slow
def test_one_gene_reaches_a_papers_tables_and_figures(tmp_path, demo_folder):
    printed = run_page("docs/one-gene.md", "sh", tmp_path, demo_folder)
    assert float(re.search(r"pooled +os +interaction .* (\S+)$", printed, re.MULTILINE)[1]) < 0.001
    assert len([*tmp_path.glob("table?.*"), *tmp_path.glob("figure?.pdf")]) == 6


@pytest.mark.slow
def test_the_python_examples_run(tmp_path, demo_folder):
    assert "Did you mean age" in run_page("docs/python.md", "python", tmp_path, demo_folder)
    assert (tmp_path / "best.pdf").exists()


@pytest.mark.slow
@pytest.mark.parametrize(("page", "shown"), [("warehouse", "values_in_order"), ("queries", "compound A")])
def test_the_pages_that_use_the_demos_warehouse_run(tmp_path, demo_folder, page, shown):
    shutil.copy(demo_folder / "markerhouse.duckdb", tmp_path)
    assert shown in run_page(f"docs/{page}.md", "sh", tmp_path, demo_folder)


def test_the_reference_is_current():
    pages = runpy.run_path(str(ROOT / "docs" / "make_reference.py"))["pages"]()
    stale = [name for name, text in pages.items() if (ROOT / "docs" / "reference" / name).read_text() != text]
    assert stale == [], "run python docs/make_reference.py"


def test_every_link_leads_to_a_file_and_a_heading():
    broken = []
    for page in [ROOT / "README.md", *(ROOT / "docs").rglob("*.md")]:
        for link in re.findall(r'(?:\]\(|src=")(?!https?:)([^)"\s]+)', page.read_text()):
            name, _, anchor = link.partition("#")
            target = page.parent / name if name else page
            headings = (
                re.findall(r"^#+ (.+)", target.read_text(), re.MULTILINE)
                if anchor and target.exists()
                else []
            )
            anchors = {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}
            if not target.exists() or (anchor and anchor not in anchors):
                broken.append((page.name, link))
    assert broken == []
