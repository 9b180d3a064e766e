"""python -m tests.graph.kills GRAPH: kill an update at 20 random calls, and print what each kill left."""

import os
import random
import signal
import sys

import relatum
from tests.graph.documents import content, update


def counted(graph, fatal=None):
    """Only the graph's own steps count, so that most kills fall among the writes."""
    calls = 0

    def count(frame, *_):
        nonlocal calls
        is_own = frame.f_globals["__name__"].endswith(("graph.store", "building", "linking", "safe_writes"))
        if is_own and (calls := calls + 1) == fatal:
            os.kill(os.getpid(), signal.SIGKILL)

    sys.setprofile(count)
    update(graph)
    sys.setprofile(None)
    return calls


if __name__ == "__main__":
    graph = relatum.open_graph(sys.argv[1])
    saved, old = graph.path.read_bytes(), content(graph)
    new = content(update(graph))
    graph.path.write_bytes(saved)
    calls = counted(graph)
    for fatal in [*random.Random(0).sample(range(1, calls), 19), calls]:
        graph.path.write_bytes(saved)
        if not (child := os.fork()):
            counted(graph, fatal)
            os._exit(0)
        assert os.WTERMSIG(os.waitpid(child, 0)[1]) == signal.SIGKILL
        print({repr(old): "old", repr(new): "new"}[repr(content(graph))], flush=True)
        assert content(update(graph)) == new != old
