"""Greedy decoding with a spaCy parser's weights, compiled by Numba.

The moves are those of non-monotonic arc-eager parsing (Honnibal and Johnson 2015) with a sentence
break, and crossing arcs are restored from their labels (Nivre and Nilsson 2005).
"""

from typing import Any

import numpy as np
from numba import njit

SHIFT, REDUCE, LEFT, RIGHT, BREAK = range(5)
SLOTS = 8


class ArcEager:
    def __init__(self, parser: Any) -> None:
        names = [parser.moves.get_class_name(move) for move in range(parser.moves.n_moves)]
        # "L-pobj||prep" is a left arc labelled pobj, whose true head is a prep below its present one.
        labels = [name[2:].partition("||") for name in names]
        self.labels = sorted({"ROOT"} | {part for a, _, b in labels for part in (a, b) if part})
        self.root = self.labels.index("ROOT")
        self.kinds = np.array(["SDLRB".index(name[0]) for name in names], np.int32)
        self.arc_labels, self.lifted_from = (
            np.array([self.labels.index(label[i]) if label[i] else -1 for label in labels], np.int32) for i in (0, 2)
        )
        lower, upper = parser.model.get_ref("lower"), parser.model.get_ref("upper")
        spare = -len(names) % 32  # whole vectors, so that the scoring loop has no scalar tail
        self.weights = (
            np.ascontiguousarray(lower.get_param("pad")[0].transpose(0, 2, 1)).ravel(),
            np.ascontiguousarray(lower.get_param("b").T).ravel(),
            np.pad(upper.get_param("W").T, ((0, 0), (0, spare))).copy(),
            np.pad(upper.get_param("b"), (0, spare)),
        )

    def parse(self, features: np.ndarray, rows: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        """[3, tokens]: distance to the head, label, and 1 where a sentence starts.

        Paragraph `i` has `lengths[i]` tokens, whose features begin at `rows[i]`.
        """
        out = np.empty((3, lengths.sum()), np.int32)
        moves = (self.kinds, self.arc_labels, self.lifted_from)
        _parse_all(features, rows, lengths, self.weights, moves, self.root, out)
        return out


@njit(cache=True, nogil=True)
def _parse_all(
    features: np.ndarray, rows: np.ndarray, lengths: np.ndarray, weights: Any, moves: Any, root: int, out: np.ndarray
) -> None:
    kinds, arc_labels, lifted_from = moves
    at = 0
    for paragraph in range(len(rows)):
        n = lengths[paragraph]
        head, made_by = _decode(features[rows[paragraph] : rows[paragraph] + n], weights, kinds)
        label = np.where(head < 0, root, arc_labels[made_by])
        _restore_crossing_arcs(head, label, np.where(head < 0, -1, lifted_from[made_by]))
        previous = -1
        for token in range(n):
            top = token
            while head[top] >= 0:
                top = head[top]
            out[0, at + token] = head[token] - token if head[token] >= 0 else 0
            out[1, at + token] = label[token]
            out[2, at + token] = top != previous
            previous = top
        at += n


@njit(cache=True, nogil=True, fastmath=True)
def _decode(features: np.ndarray, weights: Any, kinds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each token's head (-1 for a root), and the move that attached it."""
    absent, bias, move_weights, move_bias = weights
    n, size = len(features), len(bias)
    head, made_by = np.full(n, -1, np.int32), np.zeros(n, np.int32)
    # Index -1 stands for "no token", so these have a spare last cell.
    leftmost, rightmost = np.full(n + 1, -1, np.int32), np.full(n + 1, -1, np.int32)
    starts_sentence, sent_back = np.zeros(n + 1, np.bool_), np.zeros(n + 1, np.bool_)
    elder_sibling = np.full(n, -1, np.int32)
    stack, buffer = np.empty(n, np.int32), np.arange(n - 1, -1, -1).astype(np.int32)
    depth, waiting = 0, n
    slots, allowed = np.empty(SLOTS, np.int32), np.empty(5, np.bool_)
    total, scores = np.empty(size, np.float32), np.empty(len(move_bias), np.float32)

    while depth or waiting:
        b0 = buffer[waiting - 1] if waiting else -1
        b1 = buffer[waiting - 2] if waiting > 1 else -1
        s0 = stack[depth - 1] if depth else -1
        joinable = depth > 0 and waiting > 0 and not starts_sentence[b0]
        allowed[SHIFT] = depth == 0 or (joinable and waiting > 1 and not sent_back[b0])
        allowed[REDUCE] = depth > 0
        allowed[LEFT] = allowed[RIGHT] = joinable
        allowed[BREAK] = waiting > 1 and b1 == b0 + 1 and not starts_sentence[b1]

        slots[0], slots[1], slots[2] = b0, b1, s0
        slots[3] = stack[depth - 2] if depth > 1 else -1
        slots[4] = stack[depth - 3] if depth > 2 else -1
        slots[5], slots[6], slots[7] = leftmost[b0], leftmost[s0], rightmost[s0]
        for i in range(size):
            total[i] = bias[i]
        for slot in range(SLOTS):
            source = absent if slots[slot] < 0 else features[slots[slot]]
            part = source[slot * size : (slot + 1) * size]
            for i in range(size):
                total[i] += part[i]
        _score_moves(total, move_weights, move_bias, scores)

        best, best_score = -1, np.float32(-1e30)
        for move in range(len(kinds)):
            if scores[move] > best_score and allowed[kinds[move]]:
                best, best_score = move, scores[move]

        kind = kinds[best]
        if kind == BREAK:
            starts_sentence[b1] = True
        elif kind == REDUCE:
            depth -= 1
            if head[s0] < 0 and depth:  # it still needs a head, so it gets another turn
                buffer[waiting], sent_back[s0] = s0, True
                waiting += 1
        elif kind == LEFT:
            if head[s0] >= 0:
                rightmost[head[s0]] = elder_sibling[s0]
            head[s0], made_by[s0], leftmost[b0], sent_back[b0] = b0, best, s0, False
            depth -= 1
        else:
            if kind == RIGHT:
                head[b0], made_by[b0], elder_sibling[b0] = s0, best, rightmost[s0]
                rightmost[s0] = b0
            stack[depth] = b0
            depth, waiting = depth + 1, waiting - 1
    return head, made_by


@njit(cache=True, nogil=True, fastmath=True, inline="always")
def _score_moves(pieces: np.ndarray, weights: np.ndarray, bias: np.ndarray, scores: np.ndarray) -> None:
    """A maxout of two pieces, then a linear layer. Four hidden units a pass keep the stores few."""
    width = len(weights)
    for move in range(len(scores)):
        scores[move] = bias[move]
    for i in range(0, width, 4):
        a, b = max(pieces[i], pieces[width + i]), max(pieces[i + 1], pieces[width + i + 1])
        c, d = max(pieces[i + 2], pieces[width + i + 2]), max(pieces[i + 3], pieces[width + i + 3])
        for move in range(len(scores)):
            scores[move] += (
                a * weights[i, move] + b * weights[i + 1, move] + c * weights[i + 2, move] + d * weights[i + 3, move]
            )


@njit(cache=True, nogil=True)
def _restore_crossing_arcs(head: np.ndarray, label: np.ndarray, lifted_from: np.ndarray) -> None:
    """Lower each lifted token to the first one, breadth first, that has the label it remembers."""
    for token in np.flatnonzero(lifted_from >= 0):
        queue, found = [head[token]], -1
        while queue and found < 0:
            for child in np.flatnonzero(head == queue.pop(0)):
                if child != token:
                    if label[child] == lifted_from[token] and lifted_from[child] < 0:
                        found = int(child)
                        break
                    queue.append(np.int32(child))
        if found >= 0:
            head[token] = found
        lifted_from[token] = -1
