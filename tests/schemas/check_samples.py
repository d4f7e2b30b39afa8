"""Checks each schemas/NAME.schema.json against tests/schemas/NAME/{valid,invalid}/*."""
import json
import re
import sys
from pathlib import Path
from typing import Any, Iterator

import jsonschema
import yaml

SAMPLES = Path(__file__).resolve().parent
BOOLEAN = "tag:yaml.org,2002:bool"


class Loader(yaml.SafeLoader):
    """Has the booleans of YAML 1.2, as editors do: PyYAML's own would read the key `on` as true."""

    yaml_implicit_resolvers = {
        first: [(tag, re.compile("(?i)(true|false)$") if tag == BOOLEAN else form) for tag, form in resolvers]
        for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }


def load(path: Path) -> Any:
    return json.loads(path.read_bytes()) if path.suffix == ".json" else yaml.load(path.read_bytes(), Loader)


def faults(schema_file: Path) -> Iterator[str]:
    schema = load(schema_file)
    validator = jsonschema.validators.validator_for(schema)
    validator.check_schema(schema)
    for verdict in ("valid", "invalid"):
        folder = SAMPLES / schema_file.name.removesuffix(".schema.json") / verdict
        samples = sorted(folder.glob("*"))
        if not samples:
            yield f"{folder}: no samples"
        for sample in samples:
            errors = [error.message for error in validator(schema).iter_errors(load(sample))]
            if bool(errors) != (verdict == "invalid"):
                yield f"{sample}: {errors or 'accepted'}"


if __name__ == "__main__":
    schemas = sorted(SAMPLES.parents[1].glob("schemas/*.schema.json"))
    sys.exit("\n".join(fault for schema in schemas for fault in faults(schema)) or 0)
