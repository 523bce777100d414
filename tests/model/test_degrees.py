import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.sparse import csr_array

from kakite.model.degrees import DegreeFilter, degrees


@settings(max_examples=30)
@given(
    arrays(np.int8, (4, 6), elements=st.integers(0, 3)),
    arrays(np.float64, (6, 2), elements=st.floats(-2, 2)),
)
def test_a_degree_sums_the_weights_on_its_side_once_a_term(counts, weights):
    lean = weights[:, 0] - weights[:, 1]
    expected = [
        [sum(w for w in lean[row > 0] if w > 0), -sum(w for w in lean[row > 0] if w < 0)]
        for row in counts
    ]
    np.testing.assert_allclose(degrees(csr_array(counts), weights), expected)


@pytest.mark.parametrize(
    ("female", "male", "kept"),
    [
        pytest.param(0.9, 0.1, False, id="both weak"),
        pytest.param(1.0, 0.1, True, id="one strong degree is enough"),
        pytest.param(0.0, 3.0, True, id="one degree of zero"),
        pytest.param(5.0, 4.0, False, id="too alike"),
        pytest.param(0.0, 0.0, False, id="no terms"),
    ],
)
def test_the_filter_drops_weak_and_ambiguous_texts(female, male, kept):
    assert DegreeFilter(1.0, 0.5).keeps(np.array([[female, male]])).tolist() == [kept]


def test_a_filter_of_zeros_keeps_everything():
    assert DegreeFilter(0, 0).keeps(np.array([[0.0, 0.0], [2.0, 2.0]])).all()
