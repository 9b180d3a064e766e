"""The median time of one warm call, in milliseconds: `python -m benchmarks.latency RUN…`."""

import json
import sys
from statistics import median

import relatum
from benchmarks.timing import timed

WORDS = ["trumpet", "violin", "oak", "salmon", "copper", "tulip", "sparrow", "hammer", "cheese", "tennis", "sofa"]


def main(runs: list[str]) -> None:
    for run in runs:
        model = relatum.load(run)
        if hasattr(model, "encode"):
            call, items = model.encode, [f"is the {word} of" for word in WORDS]
        elif hasattr(model, "predict_marked"):
            call, items = model.predict, [f"The <e1>{word}</e1> was made by the <e2>firm</e2>." for word in WORDS]
        else:
            call, items = model.predict, [(word, other) for word in WORDS for other in ("animal", "instrument")]
        _, *warm = (timed(call, [item])[1] for item in items)
        print(json.dumps({"model": model.name, "milliseconds": round(1000 * median(warm), 2)}))


if __name__ == "__main__":
    main(sys.argv[1:])
