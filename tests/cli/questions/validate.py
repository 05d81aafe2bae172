"""Reads a JSON list of cases from standard input, and prints the faults that each has under its schema.

The schemas allow keys that they do not list, so that a release can add some. Here they do not, so that a schema which is
too loose, or of another type, fails too.
"""

import json
import sys

from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

COMBINING = ["allOf", "anyOf", "oneOf"]


def load(path):
    with open(path, encoding="utf-8") as file:
        schema = json.load(file)
    Draft202012Validator.check_schema(schema)
    # A type that is only a part of an object does not list all of that object's keys.
    wholes = [it for it in schema["$defs"].values() if "properties" in it] + [schema]
    parts = {part.get("$ref") for whole in wholes for word in COMBINING for part in whole.get(word, [])}
    for name, it in schema["$defs"].items():
        if "properties" in it and not it.keys() & {*COMBINING, "$ref"} and f"#/$defs/{name}" not in parts:
            it.setdefault("additionalProperties", False)
    return Draft202012Validator(schema)


cases = json.load(sys.stdin)
validators = {path: load(path) for path in {case["schema"] for case in cases}}
for case in cases:
    fault = best_match(validators[case["schema"]].iter_errors(case["instance"]))
    if fault:
        print(f"{case['label']}: at {'.'.join(map(str, fault.absolute_path))}: {fault.message[:300]}")
