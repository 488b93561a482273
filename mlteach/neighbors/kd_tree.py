"""The KD-tree: nested boxes of rows, most of which a query never has to open."""

import numpy as np

from mlteach._compiled import compiled, part
from mlteach._types import Array, Floats
from mlteach.neighbors.knn import TIE, distance, keep_if_nearer

# A box holds the rows order[start:stop]. Its halves are the boxes `left` and `left` + 1, with the
# rows at most `cut` and above `cut` in one feature. A leaf has left = 0.
BOX = np.dtype([(name, int) for name in ("start", "stop", "left", "feature")] + [("cut", float)])
LEAF_SIZE = 16


@part
def widest_side(X: Array, rows: Array) -> tuple[int, float, float]:
    """The feature in which these rows are most spread out, with its lowest and highest value."""
    widest = 0, 0.0, 0.0
    for j in range(X.shape[1]):
        low, high = np.inf, -np.inf
        for i in rows:
            low, high = min(low, X[i, j]), max(high, X[i, j])
        if high - low > widest[2] - widest[1]:
            widest = j, low, high
    return widest


@compiled
def grow_boxes(X: Array) -> tuple[Array, Array]:
    """Cut each box across the middle of its widest side, until it has few rows or all are equal."""
    order, boxes = np.arange(len(X)), np.zeros(2 * len(X) + 1, BOX)
    boxes[0]["stop"], count = len(X), 1
    for box in boxes:
        start, stop = box["start"], box["stop"]
        if stop - start > LEAF_SIZE:
            j, low, high = widest_side(X, order[start:stop])
            cut, middle = low / 2 + high / 2, start
            for at in range(start, stop):  # the rows before `middle` are at most `cut`
                order[at], order[middle] = order[middle], order[at]
                middle += X[order[middle], j] <= cut
            if start < middle < stop:
                box["feature"], box["cut"], box["left"] = j, cut, count
                boxes[count]["start"], boxes[count]["stop"] = start, middle
                boxes[count + 1]["start"], boxes[count + 1]["stop"] = middle, stop
                count += 2
    return order, boxes[:count]


@part
def search_boxes(
    X: Array, order: Array, boxes: Array, query: Array, p: float, best: Floats, rows: Array
) -> None:
    """Fill `best` and `rows` as `scan` does, but open only the boxes that are within reach."""
    waiting = [(0, 0.0)]  # a box, and a distance that none of its rows can beat
    while waiting:
        number, wall = waiting.pop()
        if wall > best[-1] * TIE:
            continue
        box = boxes[number]
        while box["left"]:  # go down on the query's side of each cut; the other side waits
            gap = query[box["feature"]] - box["cut"]
            near, far = box["left"] + (gap > 0), box["left"] + (gap <= 0)
            waiting.append((far, max(wall, abs(gap))))
            box = boxes[near]
        for i in order[box["start"] : box["stop"]]:
            keep_if_nearer(best, rows, distance(X[i], query, p), i)
