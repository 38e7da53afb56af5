"""Prints the licences of the crates that are compiled into Cuesta on this system."""

import json
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

NAMES = ["licen[cs]e*", "copying*", "copyright*", "notice*", "unlicense*"]
# Crates keep the licences of their fonts and data in these folders.
FOLDERS = ["", "fonts/", "licenses/"]


def cargo(*words: str) -> str:
    return subprocess.run(["cargo", *words, "--locked"], check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def licence_files(folder: Path) -> list[Path]:
    def is_licence(file: Path) -> bool:
        is_named = any(Path(file.name.lower()).match(name) for name in NAMES)
        return file.is_file() and (is_named or (file.parent != folder and file.suffix == ".txt"))

    return sorted(file for inner in FOLDERS for file in folder.glob(f"{inner}*") if is_licence(file))


def main() -> None:
    tree = cargo("tree", "--workspace", "--edges", "normal,no-proc-macro", "--prefix", "none", "--format", "{p}")
    used = {" ".join(line.split()[:2]) for line in tree.splitlines()}
    lines, users = ["Cuesta contains these crates. The texts that they come with follow the list.\n"], defaultdict(list)
    for package in json.loads(cargo("metadata", "--format-version", "1"))["packages"]:
        name = f"{package['name']} v{package['version']}"
        if name in used and package["source"]:
            authors = ", ".join(package["authors"]) or f"the authors of {package['name']}"
            lines.append(f"{name}: {package['license']}; by {authors}; {package['repository'] or 'no repository'}")
            for file in licence_files(Path(package["manifest_path"]).parent):
                users[file.read_text("utf-8", "replace").strip()].append(name)
    lines += [f"\n{'=' * 79}\n{', '.join(names)}\n\n{text}" for text, names in users.items()]
    sys.stdout.buffer.write("\n".join(lines).encode() + b"\n")


if __name__ == "__main__":
    main()
