#!/usr/bin/python3
"""Holds `rdscope check` to what is known of real programs: a broken one leads with its cause, and any other has no error.

The rules that run shaders are left out, as they would draw every frame whole.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path

# Each must be an error, and the list must begin with one of them.
CAUSES = {
    "gl-1.25-opengl-test-a": {"mistyped-resource"},
    "gl-1.36-gameengine-00-bad": {"index-type"},
    "d3d11-1.7-directx-dorito-sim-capture": {"garbage-constant"},
    "vk-1.1-learningvulkan-test-0d53eb": {"garbage-constant", "attribute-type", "undrawn-present"},
}


def fault(binary: str, path: Path) -> str | None:
    ran = subprocess.run([binary, "check", path, "--quick", "--json"], capture_output=True, text=True)
    if ran.returncode not in (0, 1):
        return ran.stderr.strip()
    errors = [problem for problem in json.loads(ran.stdout) if problem["severity"] == "error"]
    causes = CAUSES.get(path.stem, set())
    rules = [problem["rule"] for problem in errors]
    is_right = causes <= set(rules) and rules[0] in causes if causes else not rules
    if not is_right or ran.returncode != bool(causes):
        return "its errors are: " + ("; ".join("{rule} at {eid}: {message}".format(**problem) for problem in errors) or "none")
    return None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("captures", nargs="+", type=Path)
    parser.add_argument("--bin", default="target/release/rdscope")
    arguments = parser.parse_args()
    failed = 0
    for path in arguments.captures:
        text = fault(arguments.bin, path)
        failed += text is not None
        print(f"{'FAIL' if text else 'ok':4} {path.parent.name}/{path.name}{': ' + text if text else ''}", flush=True)
    print(f"problems: {len(arguments.captures) - failed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
