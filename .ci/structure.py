"""Checks the source's structure: the folders' order, import cycles, long functions and type names.

It reads rustfmt's output line by line, so run `cargo fmt` first. With paths as arguments, it
reports only what touches a file under one of them.
"""

import graphlib
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

Module = tuple[str, ...]

# A folder imports only from those before it.
FOLDERS = [
    "common",
    "problems",
    "kernels",
    "gpu",
    "solvers",
    "dynamics",
    "charts",
    "harness",
    "studies",
    "commands",
    "cli",
]
# What one screen holds, from the signature to the closing brace.
MOST_FUNCTION_LINES = 60
# rustfmt's default. It leaves long comments and strings as they are.
MOST_COLUMNS = 100
# These stay as they were released, to show that they still build.
RELEASED_PROGRAMS = "tests/released"

USE = re.compile(r"^ *(pub(?:\(\w+\))? )?use ([^;]+);", re.MULTILINE)
PATH = re.compile(r"\b(\w+(?:::\w+)+)")
FUNCTION = re.compile(r"( *)(?:pub(?:\(\w+\))? )?(?:const |unsafe )*fn (\w+)")
TYPE = re.compile(r"^ *(?:pub(?:\(\w+\))? )?(?:struct|enum|trait) (\w+)|^(?:pub\S* )?type (\w+)", re.MULTILINE)


def without_comments_and_tests(path: Path) -> str:
    text = path.read_text(encoding="utf-8")
    text = re.split(r"#\[cfg\((?:all\()?test\b.*\]\nmod \w+ \{", text)[0]
    return re.sub(r"^ *//.*", "", text, flags=re.MULTILINE)


def flattened(tree: str) -> Iterator[Module]:
    """The paths of a `use` tree such as `a::{b, c::{d, e}}`."""
    prefixes: list[Module] = [()]
    path: Module = ()
    for token in re.findall(r"\w+(?: as \w+)?|[{},]", tree) + [","]:
        if token == "{":
            prefixes.append(prefixes[-1] + path)
            path = ()
        elif token in ",}":
            if path:
                yield prefixes[-1] + path
            path = ()
            if token == "}":
                prefixes.pop()
        elif token != "self":
            path += (token.split()[0],)


class Crate:
    """The modules of `src`, and which file defines what each one imports."""

    def __init__(self) -> None:
        self.files: dict[Module, Path] = {}
        for path in sorted(Path("src").rglob("*.rs")):
            parts = path.with_suffix("").parts[1:]
            self.files[parts[:-1] if parts[-1] in ("mod", "lib") else parts] = path
        self.texts = {module: without_comments_and_tests(path) for module, path in self.files.items()}
        self.names_in_scope: dict[Module, dict[str, Module]] = defaultdict(dict)
        for module, text in self.texts.items():
            for _, tree in USE.findall(text):
                for path_in_tree in flattened(tree):
                    self.names_in_scope[module][path_in_tree[-1]] = path_in_tree

    def definer(self, module: Module, path: Module) -> Module:
        """The module that defines what `path` names inside `module`, past any re-export."""
        for name in path:
            imported = self.names_in_scope[module].get(name)
            if name == "crate":
                module = ()
            elif name == "super":
                module = module[:-1]
            elif (*module, name) in self.files:
                module = (*module, name)
            elif imported and imported[0] != name:
                module = self.definer(module, imported)
                if module[-1:] != (name,):
                    break
            else:
                break
        return module

    def imports(self, module: Module) -> set[Module]:
        """The files whose items this one uses. Passing an item on is no use of it."""
        text = self.texts[module]
        body = USE.sub("", text)
        paths = [tuple(path.split("::")) for path in PATH.findall(body)]
        for is_reexport, tree in USE.findall(text):
            for path in flattened(tree):
                if not is_reexport or re.search(rf"(?<!mod )\b{path[-1]}\b", body):
                    paths.append(path)
        return {self.definer(module, path) for path in paths} - {module}


def import_faults(crate: Crate) -> Iterator[str]:
    graph = {module: crate.imports(module) for module in crate.files}
    for module, imported in graph.items():
        for other in imported:
            both_in_folders = {module[:1], other[:1]} <= {(folder,) for folder in FOLDERS}
            if both_in_folders and FOLDERS.index(other[0]) > FOLDERS.index(module[0]):
                yield f"{crate.files[module]} imports from a later folder: {crate.files[other]}"
    while True:
        try:
            graphlib.TopologicalSorter(graph).prepare()
            return
        except graphlib.CycleError as error:
            cycle: list[Module] = error.args[1][::-1]
            yield "import cycle: " + " -> ".join(str(crate.files[module]) for module in cycle)
            graph[cycle[0]].remove(cycle[1])


def shared_type_names(crate: Crate) -> Iterator[str]:
    files_by_name = defaultdict(set)
    for module, text in crate.texts.items():
        # A command's request has the command's name, and is always reached through its module.
        if module[:1] != ("commands",) and module[-1:] != ("tests",):
            for defined, alias in TYPE.findall(text):
                files_by_name[defined or alias].add(str(crate.files[module]))
    for name, files in sorted(files_by_name.items()):
        if len(files) > 1:
            yield f"the type name {name} is used twice: {', '.join(sorted(files))}"


def length_faults(path: Path) -> Iterator[str]:
    lines = path.read_text(encoding="utf-8").splitlines()
    for index, line in enumerate(lines):
        if len(line) > MOST_COLUMNS:
            yield f"{path}:{index + 1}: the line has {len(line)} columns"
        function = FUNCTION.match(line)
        if not function or path.is_relative_to("src/kernels"):
            continue
        indent = function.group(1)
        for last in range(index, len(lines)):
            is_at_margin = not lines[last].startswith(indent + " ")
            if is_at_margin and lines[last].endswith(("}", ";")):
                break
        if last - index + 1 > MOST_FUNCTION_LINES:
            yield f"{path}:{index + 1}: {function.group(2)} has {last - index + 1} lines"


def main() -> int:
    crate = Crate()
    faults = [*import_faults(crate), *shared_type_names(crate)]
    for folder in ("src", "python/src", "tests", "benches", "examples"):
        for path in sorted(Path(folder).rglob("*.rs")):
            if not path.is_relative_to(RELEASED_PROGRAMS):
                faults.extend(length_faults(path))
    chosen = sys.argv[1:]
    if chosen:
        faults = [fault for fault in faults if any(path in fault for path in chosen)]
    for fault in faults:
        print(fault)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
