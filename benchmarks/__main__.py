"""`python -m benchmarks [NAME…]`: each ends with one JSON line that holds `ratio`."""

import argparse
import importlib
import json
import os
import sys
from contextlib import redirect_stdout

from relatum.runtime.errors import RelatumError

BENCHMARKS = {
    "annotate_tags": ("annotate", {"parse": False}),
    "annotate_parse": ("annotate", {"parse": True}),
    "skipgram": ("skipgram", {}),
    "paths": ("paths", {}),
    "lexnet": ("lexnet", {}),
    "svm": ("svm", {}),
    "finetune": ("finetune", {}),
    "encode": ("encode", {}),
    "extract": ("extract", {}),
    "graph": ("graph", {}),
    "discover": ("discover", {}),
    "classify": ("classify", {}),
}


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(BENCHMARKS)}; default: all")
    parser.add_argument("--corpus", default=os.environ.get("RELATUM_CORPUS"), help="text; default: the built-in sample")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(BENCHMARKS):
        parser.error(f"no benchmark {', '.join(unknown)}; choose from {', '.join(BENCHMARKS)}")
    failed = []
    for name in arguments.names or BENCHMARKS:
        module, options = BENCHMARKS[name]
        try:
            with redirect_stdout(sys.stderr):  # some train a model first, which prints
                figures = importlib.import_module(f"benchmarks.{module}").run(arguments.corpus, **options)
        except RelatumError as error:
            print(f"{name}: {error}", file=sys.stderr)
            failed.append(name)
        else:
            print(json.dumps({"benchmark": name} | figures), flush=True)
    if failed:
        sys.exit(f"Error: no ratio for {', '.join(failed)}.")


if __name__ == "__main__":
    main()
