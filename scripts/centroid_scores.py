"""Scores the centroid linkers with `hereabouts eval linker`, in the form of the poster's table."""

import argparse
import json
import subprocess
import sys
from pathlib import Path

LEVELS = ["country", "admin1", "city", "161 km"]
# UserGeo in Python on dev-global, with the unquantised encoder, and how far below it ours may be.
PYTHON_USERGEO = [77.3, 53.6, 15.8, 48.7]
SLACK = 0.5


def score(arguments: argparse.Namespace, method: str, *flags: str) -> dict[str, dict[str, float]]:
    # Any threshold above 0 leaves the finer levels empty where an admin1 or a country is nearest.
    command = [arguments.binary, "eval", "linker", arguments.users, "--threshold", "0.001"]
    counts = json.loads(subprocess.check_output([*command, "--json", "--method", method, *flags]))
    return {
        name: {
            level: round(100 * count["right"] / count["users"], 1)
            for level, count in zip(LEVELS, counts[key], strict=True)
        }
        for name, key in [("nearest_centroid", "at_threshold"), ("best_guess", "best_guess")]
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary")
    parser.add_argument("users")
    parser.add_argument("--encoder")
    job = parser.add_mutually_exclusive_group(required=True)
    job.add_argument("--variants", type=Path, help="a table of what --centroid-variants wrote")
    job.add_argument("--json", metavar="METHOD", help="a shipped model's scores")
    job.add_argument("--check", action="store_true", help="compare UserGeo with the Python one")
    arguments = parser.parse_args()

    if arguments.json:
        print(json.dumps({Path(arguments.users).name: score(arguments, arguments.json)}))
    elif arguments.check:
        ours = list(score(arguments, "usergeo")["nearest_centroid"].values())
        print(f"UserGeo scores {ours}, and in Python {PYTHON_USERGEO}")
        if any(a < b - SLACK for a, b in zip(ours, PYTHON_USERGEO, strict=True)):
            sys.exit(f"That is more than {SLACK} points lower")
    else:
        encoder = ["--encoder", arguments.encoder] if arguments.encoder else []
        print(f"\n| {arguments.variants.name} | Nearest centroid | Best guess |\n|---|---|---|")
        for model in sorted(arguments.variants.glob("*/*.bin")):
            scores = score(arguments, model.stem, "--models", str(model.parent), *encoder)
            cells = [" / ".join(map(str, levels.values())) for levels in scores.values()]
            print(f"| {model.parent.name} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
