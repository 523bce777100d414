"""What is often done to features, without SciPy's and NumPy's fixed cost for each call."""

from copy import copy

from scipy.sparse import csr_array

from kakite.arrays import Floats, Ints


def with_values(matrix: csr_array, values: Floats) -> csr_array:
    """The same cells with other values. Nothing is copied, or checked again."""
    changed = copy(matrix)
    changed.data = values
    return changed


def row_sizes(matrix: csr_array) -> Ints:
    """How many cells each row has."""
    sizes: Ints = matrix.indptr[1:] - matrix.indptr[:-1]
    return sizes
