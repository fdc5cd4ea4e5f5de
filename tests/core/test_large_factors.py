"""Work done in place, or block by block, gives what the plain calls give."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from pcastat import famd, fit_pca, pca
from pcastat._core import moments, svd
from pcastat._core.blocks import column_extremes, copy_of
from pcastat._core.components import fit_components
from pcastat._core.conventions import MATLAB_PCA
from pcastat._methods.pca.residual_variances import inferred_left_out
from tests.support import correlated, with_spectrum


@pytest.fixture
def in_place(monkeypatch):
    for module in (moments, svd):
        # SciPy 1.13.0 fails on a side of 1, which never takes this route.
        monkeypatch.setattr(module, "IN_PLACE_SIDE", 2)


def peak_of(call):
    call()
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


@pytest.mark.parametrize("height", [1, 25, 90, 700])
@pytest.mark.parametrize("condition", [10, 1e6])
def test_folded_chunks_give_the_whole_fit(in_place, height, condition):
    values = np.geomspace(1, 1 / condition, 90)
    x = with_spectrum(1400, 90, values)
    chunks = np.array_split(x.copy(), len(x) // height)
    model = fit_pca(iter(chunks), scale=False)
    assert_allclose(model.variances, values**2 / (len(x) - 1), rtol=1e-9)
    assert_allclose(model.axes.T @ model.axes, np.eye(90), atol=1e-12)
    assert_array_equal(np.vstack(chunks), x)


def test_folding_keeps_its_parts_and_a_constant_column(in_place):
    x = correlated(900, 40)
    x[:, 4] = 0.1
    parts = [moments.moments_of(chunk) for chunk in np.split(x, 3)]
    first = moments.merge(parts[:2])
    before = first.factor.copy()
    factor = moments.merge([first, parts[2]]).factor
    assert_array_equal(first.factor, before)
    assert not factor[:, 4].any()
    assert_allclose(factor.T @ factor, np.cov(x.T) * 899, atol=1e-9)


def test_a_wide_stream_holds_about_four_squares(in_place):
    chunks = np.split(correlated(1800, 500), 60)
    assert peak_of(lambda: fit_pca(iter(chunks), 3)) < 4.5 * 500 * 500 * 8


def test_wide_axes_need_no_second_copy():
    x = correlated(60, 40_000)
    assert peak_of(lambda: pca(x)) < 1.5 * x.nbytes


def test_rank_of_wide_data_beside_a_column_far_from_zero():
    x = correlated(20, 900)
    x[:, 0] += 1e15
    assert fit_components(x, MATLAB_PCA).rank == 19


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("shape", [(1, 3), (64, 1), (33, 5), (70_001, 47)])
def test_extremes_and_copies(shape, order):
    x = np.asarray(correlated(*shape), order=order)
    x[1::7, 0] = np.nan
    assert_array_equal(column_extremes(x), [np.nanmin(x, axis=0), np.nanmax(x, axis=0)])
    assert_array_equal(copy_of(x), x)


@pytest.mark.parametrize("weighted", [False, True])
def test_famd_of_many_rows_equals_an_svd_of_the_coded_table(weighted):
    x = correlated(3000, 5)
    data = pd.DataFrame({"a": x[:, 0], "b": x[:, 1]})
    for j, edges in ((2, [0]), (3, [-6, -1, 0, 2]), (4, [-2, 1, 9])):
        data[f"c{j}"] = [f"level {code}" for code in np.digitize(x[:, j], edges)]
    times = 1 + weighted * (np.arange(len(x)) % 3)
    model = famd(data, 6, row_weights=times if weighted else None)
    coded = pd.get_dummies(data, dtype=float).to_numpy()
    repeated = np.repeat(coded, times, axis=0)
    mean = repeated.mean(axis=0)
    units = np.append(repeated[:, :2].std(axis=0), np.sqrt(mean[2:]))
    _, values, axes = np.linalg.svd((repeated - mean) / units, full_matrices=False)
    assert_allclose(model.variances[:6], values[:6] ** 2 / len(repeated), rtol=1e-12)
    assert_allclose(abs(model.scores), abs((coded - mean) / units @ axes[:6].T), atol=1e-10)


@pytest.mark.parametrize("scale", [True, False])
@pytest.mark.parametrize(("n", "weighted"), [(1010, False), (1400, True)])
def test_leading_components_of_chunks_are_those_of_the_table(n, weighted, scale):
    x, new = np.split(correlated(n + 5, 1100) + 1e6, [n])
    x[:, 1:9] += 5 * x[:, 20:28] - 5e6
    weights = 1.0 + np.arange(n) % 3 if weighted else None
    options = {"scale": scale, "row_weights": weights}
    streamed = fit_pca(iter(np.array_split(x, 5)), 3, **options)
    whole = fit_pca(x, 3, **options)
    assert len(streamed.spectrum) == len(whole.spectrum) == 3
    assert streamed.n_obs == whole.n_obs
    assert_allclose(streamed.variances, whole.variances, rtol=1e-11)
    assert_allclose(streamed.explained, whole.explained, rtol=1e-11)
    assert_allclose(streamed.transform(new), whole.transform(new), rtol=1e-7, atol=1e-7)
    # The control limit rests on the first three power sums of the variances left out.
    rest = fit_pca(x, **options).variances.to_numpy()[3:]
    left = inferred_left_out(streamed.state.fit, 3, streamed.state.errors)
    for power in (1, 2, 3):
        found = left.repeats @ (left.variances * left.unit**2) ** power
        assert_allclose(found, np.sum(rest**power), rtol=1e-9)


def test_chunks_of_low_rank_get_the_full_decomposition():
    x = with_spectrum(1100, 1000, [3.0, 1.0])
    model = fit_pca(iter(np.split(x, 2)), 3, scale=False)
    assert model.rank == 2
    assert_allclose(model.variances[:2], np.array([9, 1]) / 1099)
