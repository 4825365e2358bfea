"""A priority queue for kernels, on two arrays and a size that the caller keeps."""

from dollygrip.geometry.kernel import kernel
from dollygrip.model.arrays import Floats, Ints


@kernel
def push(keys: Floats, items: Ints, size: int, key: float, item: int) -> int:
    """Adds an item, and gives the new size. The arrays must have room for it."""
    slot = size
    while slot > 0 and keys[(slot - 1) >> 1] > key:
        parent = (slot - 1) >> 1
        keys[slot], items[slot] = keys[parent], items[parent]
        slot = parent
    keys[slot], items[slot] = key, item
    return size + 1


@kernel
def pop(keys: Floats, items: Ints, size: int) -> int:
    """Drops the item with the lowest key, which is `items[0]`, and gives the new size."""
    last, slot = size - 1, 0
    while 2 * slot + 1 < last:
        child = 2 * slot + 1
        child += child + 1 < last and keys[child + 1] < keys[child]
        if keys[child] >= keys[last]:
            break
        keys[slot], items[slot] = keys[child], items[child]
        slot = child
    keys[slot], items[slot] = keys[last], items[last]
    return last
