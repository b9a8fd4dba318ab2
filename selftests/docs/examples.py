#!/usr/bin/python3 -B
# SPDX-License-Identifier: LGPL-2.1-or-later
"""Compiles and links the code in the README, the docs and the manual pages.

An example is a whole program, or a fragment that may use context.h and the
headers that its page has named so far, or else <perfctr/set.h>. A line of "..."
stands for any code.
"""
import os
import re
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parent))
from tap import Skip, run_tests  # noqa: E402

TOP = HERE.parent.parent
BUILD = Path(os.environ["BUILD"])
PAGES = sorted([*TOP.glob("*.md"), *TOP.glob("docs/**/*.md")])
MANUALS = sorted(TOP.glob("man/*.[1-8]"))
COMPILERS = {"c": ["cc", "-x", "c"], "cpp": ["c++", "-x", "c++"]}
# selftests/bindings runs the programs on these pages.
BOUND = {"fortran", "python"}
BOUND_PAGES = {TOP / "docs/guide.md", TOP / "docs/languages.md"}
NOT_CODE = {"", "console", "csv", "json", "sh", "text"}
FLAGS = ["-Wall", "-Wextra", "-Werror", f"-I{TOP}/include", f"-I{TOP}/include/uapi"]
LIBRARIES = [f"-L{BUILD}/lib", f"-Wl,-rpath,{BUILD}/lib", "-lVtuneApi", "-lperfctr-profile", "-lperfctr"]
INCLUDE = re.compile(r"^ *#include <.*>", re.M)
FUNCTION = re.compile(r"^\w.*\)\n\{$", re.M)
STATEMENT = re.compile(r"\);\s*(/\*.*\*/)?$", re.M)


def run(where, *command, text=None):
    done = subprocess.run(command, input=text, capture_output=True, text=True)
    assert done.returncode == 0, f"{where}:\n{done.stderr}\n{text or ''}"
    return done.stdout


def fenced(page):
    """(language, code, the text before it)"""
    text = page.read_text()
    for found in re.finditer(r"^( *)```(\S*)\n(.*?)^\1```$", text, re.M | re.S):
        yield found[2], re.sub(f"(?m)^{found[1]}", "", found[3]), text[:found.start()]


def displays(manual):
    """(section, text) for each part that groff does not fill."""
    for section, body in re.findall(r"^\.SH (.*?)\n(.*?)(?=^\.SH|\Z)", manual.read_text(), re.M | re.S):
        for display in re.findall(r"^\.(?:EX|nf)\n(.*?)^\.(?:EE|fi)", body, re.M | re.S):
            text = run(manual, "groff", "-man", "-Tascii", "-P-cbou", text=f".TH X 3\n.nf\n@@\n{display}@@\n")
            yield section, re.sub(r"(?m)^ {7}", "", text.split("@@\n")[1])


def build(where, language, code, before):
    options = []
    if not re.search(r"^int main\(", code, re.M):
        named = [name for name in re.findall(r"[<`]([\w/]+\.h)[>`]", before) if (TOP / "include" / name).exists()]
        includes = "\n".join([*map("#include <{}>".format, named), *INCLUDE.findall(before + code)])
        includes = includes or "#include <perfctr/set.h>"
        code = re.sub(r"(?m)^\s*\.\.\.$", "", INCLUDE.sub("", code))
        main = f"{code}\nint main(void) {{}}" if FUNCTION.search(code) else f"int main(void) {{\n{code}\n}}"
        code = f'{includes}\n#include "{HERE}/context.h"\n{main}\n'
        options = ["-fopenmp", "-Wno-unused", "-Wno-unused-parameter"]
    run(where, *COMPILERS[language], *FLAGS, *options, "-", *LIBRARIES, "-o", "example", text=code)


def test_every_example_names_a_language_that_is_checked():
    for page in PAGES:
        for language, code, _ in fenced(page):
            known = {*COMPILERS, "java", *NOT_CODE, *(BOUND if page in BOUND_PAGES else ())}
            assert language in known, f"{page}: nothing compiles {language}"
            assert language or not STATEMENT.search(code), f"{page}: this needs a language:\n{code}"
        prose = re.sub(r"(?ms)^( *)```.*?^\1```$", "", page.read_text())
        indented = "\n".join(re.findall(r"(?m)^ {4}.*", prose))
        assert not STATEMENT.search(indented), f"{page}: code needs a fence:\n{indented}"


def test_c_in_the_docs_builds():
    found = [(page, *block) for page in PAGES for block in fenced(page) if block[0] in COMPILERS]
    assert found
    for example in found:
        build(*example)


def test_java_in_the_docs_builds():
    found = [code for page in PAGES for language, code, _ in fenced(page) if language == "java"]
    assert found
    for number, code in enumerate(found):
        imports = "".join(re.findall(r"(?m)^import .*\n", code)) or "import com.intel.sea.*;"
        code = re.sub(r"(?m)^import .*\n", "", code)
        if not re.search(r"\bclass \w+", code):
            code = f"class Example{number} {{ void run() {{\n{code}\n}} }}"
        name = re.search(r"\bclass (\w+)", code)[1]
        Path(f"{name}.java").write_text(imports + code)
    run("Java", "javac", "-cp", BUILD / "share/java/perfctr.jar", *Path().glob("*.java"))


def test_c_in_the_manuals_builds():
    nr_examples = 0
    for manual in MANUALS:
        synopsis = ""
        for section, text in displays(manual) if manual.suffix != ".1" else ():
            if section == "SYNOPSIS":
                synopsis += text
            elif STATEMENT.search(text):
                build(manual, "c", text, synopsis)
                nr_examples += 1
    assert nr_examples


def test_synopses_agree_with_the_headers():
    """The compiler refuses a second declaration that differs. Macros have none."""
    for manual in TOP.glob("man/*.3"):
        text = "".join(text for section, text in displays(manual) if section == "SYNOPSIS")
        assert INCLUDE.search(text), manual
        text = re.sub(r"(?m)^[A-Z_]+\(.*", "", text)
        run(manual, *COMPILERS["c"], *FLAGS, "-fsyntax-only", "-", text=text)


def test_readme_example_says_that_the_module_is_missing():
    if Path("/dev/perfctr").exists():
        raise Skip("this machine has the module")
    readme = TOP / "README.md"
    build(readme, *next(block for block in fenced(readme) if block[0] == "c"))
    done = subprocess.run("./example", capture_output=True, text=True)
    assert done.returncode == 1 and "modprobe perfctr" in done.stderr, done


run_tests(globals())
