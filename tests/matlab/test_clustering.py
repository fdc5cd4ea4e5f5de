"""Distances, trees, k-means and silhouettes."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.cluster import hierarchy

from pcastat import PcastatError, PcastatWarning
from pcastat.matlab import (
    cluster,
    cmdscale,
    cophenet,
    dendrogram,
    inconsistent,
    kmeans,
    linkage,
    pdist,
    rng,
    silhouette,
    squareform,
)
from tests.matlab.cases import dataset
from tests.support import correlated

X = correlated(40, 3)
Z = linkage(X, "average")
GAPPY = np.where(np.arange(120).reshape(40, 3) == 4, np.nan, X)
DEPENDENT = np.column_stack([X, X.sum(axis=1)])
CONSTANT = np.column_stack([X, np.full(40, 0.1)])


@pytest.mark.parametrize(
    "name", ["euclid", "seuclidean", "mahal", "chebychev", "hamming", "jaccard", "spearman"]
)
def test_a_gap_spoils_the_distances_of_its_row_only(name):
    spoilt = np.isnan(squareform(pdist(GAPPY, name)))
    assert spoilt.sum() == 2 * spoilt[1].sum() == 78


def test_parameters_of_distances():
    assert_allclose(pdist(X, "seuclidean", [1, 2, 4]), pdist(X / [1, 2, 4]))
    assert_allclose(pdist(X, "mahalanobis", np.diag([1, 4, 16])), pdist(X / [1, 2, 4]))
    assert_allclose(pdist(X, "minkowski", np.inf), pdist(X, "chebychev"))
    assert_allclose(pdist(X, lambda a, b: np.abs(b - a).sum(axis=1)), pdist(X, "cityblock"))
    assert_allclose(linkage(X, "single", ["minkowski", 1]), linkage(pdist(X, "cityblock")))


def test_squareform_goes_both_ways():
    assert_array_equal(squareform(squareform(pdist(X))), pdist(X))
    assert_array_equal(squareform(2), [[0, 2], [2, 0]])
    assert squareform(0, "tovector").size == pdist([[1, 2]]).size == 0


def test_single_linkage_joins_the_last_of_tied_pairs_first():
    points = [[1, 2], [2.5, 4.5], [2, 2], [4, 1.5], [4, 2.5]]
    assert linkage(points)[:, :2].tolist() == [[4, 5], [1, 3], [6, 7], [2, 8]]


@pytest.mark.parametrize("seed", range(5))
def test_ties_change_no_height_of_single_linkage(seed):
    distances = pdist(np.random.default_rng(seed).integers(0, 6, (30, 2)))
    expected = hierarchy.cophenet(hierarchy.linkage(distances))
    assert_array_equal(cophenet(linkage(distances), distances, nargout=2)[1], expected)


@pytest.mark.parametrize("criterion", ["inconsistent", "distance"])
@pytest.mark.parametrize("cutoff", [0.5, 0.8, 1.1, 2.5, 100])
def test_cutoffs_make_scipys_partitions(criterion, cutoff):
    found = cluster(Z, "cutoff", cutoff, "criterion", criterion)
    expected = hierarchy.fcluster(hierarchy.linkage(X, "average"), cutoff, criterion)
    assert len(set(zip(found, expected, strict=True))) == found.max() == expected.max()


def test_counts_of_clusters_are_exact_with_tied_heights():
    tree = linkage(np.arange(6.0)[:, None])
    assert cluster(tree, "maxclust", [1, 2, 4, 6, 9]).max(axis=0).tolist() == [1, 2, 4, 6, 6]
    assert_array_equal(cluster(Z, 3), cluster(Z, MaxClust=3))
    assert_array_equal(cluster(Z, 0.9), cluster(Z, Cutoff=0.9))


def test_doubtful_trees_are_flagged():
    with pytest.warns(PcastatWarning, match="looks like a distance matrix"):
        linkage(squareform(pdist(X)))
    with pytest.warns(PcastatWarning, match="meant for Euclidean"):
        linkage(X, "ward", "cityblock")
    with pytest.warns(PcastatWarning, match="not monotonic"):
        linkage([[0, 0], [2, 0], [1, 1.8]], "centroid")
    assert len(linkage(pd.Series([1.0, 2, 4, 8, 16, 32]))) == 5


@pytest.mark.parametrize(("size", "leaves"), [((), 30), ((0,), 40), ((4,), 4)])
def test_dendrogram_collapses_to_the_clusters_of_the_tree(size, leaves):
    lines, T, outperm = dendrogram(Z, *size, nargout=3)
    assert sorted(outperm) == sorted(set(T)) == list(range(1, leaves + 1))
    assert len(set(zip(T, cluster(Z, "MaxClust", leaves), strict=True))) == leaves
    assert_allclose([line.get_ydata()[1] for line in lines], Z[1 - leaves :, 2])
    assert [int(label.get_text()) for label in lines[0].axes.get_xticklabels()] == list(outperm)


def test_dendrogram_options():
    tree = linkage([[1], [8], [2], [6], [11]])
    lines = dendrogram(tree, "Labels", list("abcde"), "Orientation", "right", "Color", 3.5)
    assert [label.get_text() for label in lines[0].axes.get_yticklabels()] == list("acbde")
    colors = [line.get_color() for line in lines]
    assert colors[1] == colors[2]
    assert len(set(colors)) == 3
    for threshold, count in (("default", 3), (0, 1)):
        assert len({line.get_color() for line in dendrogram(tree, Color=threshold)}) == count
    assert dendrogram(tree, Reorder=[5, 4, 2, 3, 1], nargout=3)[2].tolist() == [5, 4, 2, 3, 1]


@pytest.mark.parametrize("start", ["plus", "sample", "uniform"])
def test_kmeans_finds_the_optimum_of_iris_and_repeats_it(start):
    iris = dataset("iris") + 1e6
    rng(1)
    idx, C, sumd, D = kmeans(iris, 3, "Start", start, "Replicates", 20, nargout=4)
    assert sumd.sum() == pytest.approx(78.8514, abs=1e-4)
    assert_allclose(C, [iris[idx == k].mean(axis=0) for k in (1, 2, 3)], rtol=1e-14)
    assert_array_equal(D.argmin(axis=1) + 1, idx)
    rng(1)
    assert_array_equal(kmeans(iris, 3, Start=start, Replicates=20), idx)


def test_kmeans_leaves_no_cluster_empty():
    assert sorted(set(kmeans([[0.1]] * 5 + [[0.7]] * 4, 4))) == [1, 2, 3, 4]
    assert sorted(set(kmeans(X, [], "Start", [[0, 0, 0], [99, 99, 99]]))) == [1, 2]


def test_kmeans_reports_gaps_and_an_early_stop(capsys):
    with pytest.warns(PcastatWarning, match="leaves out 1 row"):
        idx = kmeans(GAPPY, 2, "Options", {"Display": "final"})
    assert "Best total sum of distances" in capsys.readouterr().out
    assert np.flatnonzero(np.isnan(idx)).tolist() == [1]
    assert np.flatnonzero(np.isnan(silhouette(GAPPY, idx))).tolist() == [1]
    with pytest.warns(PcastatWarning, match="did not converge in 1"):
        kmeans(X, 4, Start=X[:4], MaxIter=1)


def test_silhouette_of_named_and_lone_clusters():
    s, figure = silhouette([[1], [2], [9]], ["a", "a", "b"], nargout=2)
    assert_allclose(s, [63 / 64, 48 / 49, 1])
    assert [label.get_text() for label in figure.axes[0].get_yticklabels()] == ["a", "b"]
    with pytest.warns(PcastatWarning, match="one cluster"):
        assert np.isnan(silhouette(X, np.ones(40))).all()


def test_cmdscale_recovers_distances():
    points, e = cmdscale(pdist(X), nargout=2)
    assert points.shape == (40, 3)
    assert_allclose(pdist(points), pdist(X))
    two, first = cmdscale(squareform(pdist(X)), 2, nargout=2)
    assert_allclose(two, points[:, :2])
    assert_allclose(first, e[:2])
    similar = np.corrcoef(X.T)
    assert_allclose(pdist(cmdscale(similar)), np.sqrt(squareform(1 - similar)))


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        (pdist, (np.zeros((20_001, 1)),), "limit is 20,000"),
        (linkage, (np.zeros((20_001, 1)),), "limit is 20,000"),
        (pdist, (X, "manhattan"), "choose one of"),
        (pdist, (X, "cityblock", 3), "no parameter"),
        (pdist, (CONSTANT, "seuclidean"), "constant column 4"),
        (pdist, (CONSTANT, "mahalanobis"), "positive definite"),
        (pdist, (DEPENDENT, "mahalanobis"), "positive definite"),
        (pdist, ([[1, 2], [0, 0]], "cosine"), "Row 2 of X is all zeros"),
        (pdist, ([[1, 2], [3, 3]], "correlation"), "Row 2 of X is constant"),
        (pdist, ([[1], [np.inf]],), "infinite"),
        (squareform, ([1, 2, 3, 4],), "output of pdist"),
        (squareform, ([[0, 1], [2, 0]],), "not symmetric"),
        (squareform, ([[1, 2], [2, 1]],), "diagonal is not zero"),
        (cmdscale, (X,), "is square"),
        (cmdscale, ([[0, -1], [-1, 0]],), "not negative"),
        (cmdscale, ([[1, 2], [2, 1]],), "above 1"),
        (cmdscale, ([1, np.nan, 2],), "finite"),
        (linkage, (GAPPY,), "missing value"),
        (linkage, ([1, 2, 3, 4],), "as a column"),
        (linkage, (X, "mean"), "choose one of"),
        (cluster, (Z,), "either 'MaxClust' or 'Cutoff'"),
        (cluster, (hierarchy.linkage(X), 3), "no cluster tree"),
        (inconsistent, (X,), "no cluster tree"),
        (cophenet, (Z, pdist(X[:9])), "40 points"),
        (dendrogram, (Z, "Labels", ["a"]), "Pass 40"),
        (kmeans, (X, 41), "from 1 to 40"),
        (kmeans, (X, 2, "Distance", "cityblock"), "is offered"),
        (kmeans, (X, 2, "Start", X[:3]), "k centres"),
        (kmeans, (X, 2, "Start", X[:2], "Replicates", 3), "Remove Replicates"),
        (silhouette, (X, [1, 2]), "40 labels"),
    ],
)
def test_bad_calls_are_explained(function, arguments, message):
    with pytest.raises(PcastatError, match=message):
        function(*arguments)
