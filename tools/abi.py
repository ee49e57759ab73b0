"""Records Axle's ABI with libabigail, or holds it against a record.

A subject is an include folder or a library. A library gives its soname, its symbols and their
version nodes. The types come from the headers, so the build needs no debug information.
"""

import argparse
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

MAY_CHANGE = re.compile(r"AXLE_(API|VERSION(_MAJOR|_MINOR|_PATCH)?|TRITON_MANIFEST_VERSION)")
DUMP = "abidw --no-architecture --no-corpus-path --no-comp-dir-path --no-show-locs --no-elf-needed"
COMPARE = "abidiff --no-default-suppression --no-added-syms --harmless"


def output_of(*command: str | Path, source: str = "") -> str:
    done = subprocess.run(command, input=source, stdout=subprocess.PIPE, text=True, check=True)
    return done.stdout


def public_macros(definitions: str) -> dict[str, tuple[str, str]]:
    """Each one's parameters and body."""
    found = re.findall(r"^#define (AXLE_\w*[A-Z0-9])(\(.*?\))? (.*)$", definitions, re.MULTILINE)
    return {name: (parameters, body) for name, parameters, body in found if not name.endswith("_H")}


def probe_of(include: Path) -> str:
    """C that has a pointer to each public type and function, and an enum for each constant.

    In one enum for all, libabigail would miss a change among constants that share a value.
    """
    names = sorted(path.name for path in include.glob("axle/*.h") if path.name != "kernel.h")
    includes = "".join(f"#include <axle/{name}>\n" for name in names)
    preprocess = ("gcc", "-E", "-x", "c", f"-I{include}", "-")
    text = output_of(*preprocess, "-P", source=includes)
    macros = public_macros(output_of(*preprocess, "-dM", source=includes))
    language = public_macros(output_of(*preprocess, "-dM", source="#include <axle/kernel.h>"))

    constants = set(re.findall(r"\bAXLE_\w+", text))
    constants |= {name for name, (parameters, body) in macros.items() if body and not parameters}
    entries = {f"value_of_{name}": name for name in constants if not MAY_CHANGE.fullmatch(name)}
    for name, (parameters, _) in (macros | language).items():
        if f"value_of_{name}" not in entries:
            entries[f"parameters_of_{name}"] = str(len(re.findall(r"[^(,)]+", parameters)))
    declared = sorted(set(re.findall(r"(?<!struct )\baxle_\w+", text)))
    lines = [
        f"enum {name} {{ {name}_is = (long long)({value}) }} {name};"
        for name, value in sorted(entries.items())
    ]
    lines += [f"__typeof__({name}) *pointer_to_{name};" for name in declared]
    return includes + "\n".join(lines)


def dump(subject: Path, work: Path) -> str:
    binary = work / "subject.so"
    if subject.is_dir():
        build = ("gcc", "-g", "-shared", "-fPIC", "-x", "c", f"-I{subject}", "-")
        output_of(*build, "-o", binary, source=probe_of(subject))
    else:
        output_of("objcopy", "--strip-debug", subject, binary)
    return output_of(*DUMP.split(), "--type-id-style", "hash", binary)


def drop_later_fields(current: Element, recorded: Element) -> None:
    """Takes out the new fields at the end of structs that start with struct_size.

    libabigail's own rule for a field at the end would also hide a change to the other fields.
    """
    for old in recorded.iterfind(".//class-decl[@size-in-bits]"):
        if old.find("data-member[1]/var-decl[@name='struct_size']") is None:
            continue
        size = int(old.attrib["size-in-bits"])
        for new in current.iterfind(f".//class-decl[@name='{old.attrib['name']}'][@size-in-bits]"):
            new.set("size-in-bits", str(min(size, int(new.attrib["size-in-bits"]))))
            for member in new.findall("data-member"):
                if int(member.attrib["layout-offset-in-bits"]) >= size:
                    new.remove(member)


def strays(current: Element, recorded: Element) -> list[str]:
    """New symbols in a recorded version node: the loader would let an older library through."""
    nodes = {symbol.get("version") for symbol in recorded.iterfind(".//elf-symbol[@version]")}
    known = {symbol.get("name") for symbol in recorded.iter("elf-symbol")}
    return [
        f"{symbol.get('name')} is new, so it needs a node after {symbol.get('version')}"
        for symbol in current.iter("elf-symbol")
        if symbol.get("name") not in known and symbol.get("version") in nodes
    ]


def holds(subject: Path, record: Path, nodes_are_closed: bool, work: Path) -> bool:
    recorded = ElementTree.parse(record).getroot()
    current = ElementTree.fromstring(dump(subject, work))
    drop_later_fields(current, recorded)
    trimmed = work / "current.abi"
    ElementTree.ElementTree(current).write(trimmed)
    same = subprocess.run([*COMPARE.split(), record, trimmed]).returncode == 0
    faults = strays(current, recorded) if nodes_are_closed else []
    if not same:
        faults.append(f"{subject} breaks the ABI of {record}; see docs/compatibility.md")
    for fault in faults:
        print(fault, file=sys.stderr)
    return not faults


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["record", "check"])
    parser.add_argument("release", type=Path, help="the folder of the records")
    parser.add_argument("subjects", type=Path, nargs="+")
    parser.add_argument("--later", action="store_true", help="they are of a later minor version")
    options = parser.parse_args()
    passed = True
    with tempfile.TemporaryDirectory() as work:
        for subject in options.subjects:
            name = "headers" if subject.is_dir() else subject.name.partition(".")[0]
            record = options.release / f"{name}.abi"
            if options.action == "record":
                record.write_text(dump(subject, Path(work)))
            elif options.later and not record.exists():
                print(f"{subject} came after {options.release}")
            else:
                passed &= holds(subject, record, options.later, Path(work))
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
