import codecs

import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from gbt.data.files.export import safe_csv

ROWS = st.tuples(
    st.floats() | st.floats(-1e11, 1e11) | st.floats(0, 1e-3) | st.integers(-(10**10), 10**10),
    st.floats(width=32),
    st.integers(-(2**63), 2**63 - 1),
    st.none() | st.integers(-5, 5),
    st.none() | st.floats(-9, 9),
    st.booleans(),
    st.none() | st.text('ab é,;."\n', max_size=4),
    st.none() | st.sampled_from(["x", "y;z"]),
)
TYPES = {"a": float, "b,": "float32", 'c"': int, "d": "Int64", "e;": "Float64", "f": bool}
TYPES |= {"g": "str", "": "category"}


@given(
    st.lists(ROWS, max_size=6),
    st.lists(st.sampled_from(list(TYPES)), min_size=1, unique=True),
    st.sampled_from([(",", "."), (";", ",")]),
    st.booleans(),
)
def test_a_table_without_formulas_is_written_as_pandas_writes_it(rows, names, marks, header):
    frame = pd.DataFrame(rows, columns=list(TYPES), dtype=object).astype(TYPES)[names]
    separator, decimal = marks
    theirs = frame.to_csv(
        sep=separator, decimal=decimal, index=False, header=header, lineterminator="\r\n"
    )
    assert safe_csv(frame, *marks, header) == codecs.BOM_UTF8 * header + theirs.encode()
