"""What counts as data, and the errors for what does not."""

import tracemalloc

import numpy as np
import pandas as pd
import pymc as pm
import pytensor.tensor as pt
import pytest
import scipy.sparse
import xarray as xr

import pymc_gibbsfa as gfa
from pymc_gibbsfa import Spectrum
from tests.helpers import compiled, value

# An empty row and an empty column.
MATRIX = np.array([[1, 0, 1, 0, 1], [1, 0, 0, 0, 0], [0, 0, 0, 0, 0], [1, 1, 1, 0, 0]])
SPECTRUM = Spectrum({1: 2, 2: 1, 3: 1}, n=4)


def observe(data, family=gfa.IndianBuffet, **options):
    with pm.Model():
        return family("Z", 2.0, observed=data, **options)


def with_cell(cell):
    matrix = MATRIX.astype(float)
    matrix[1, 2] = cell
    return matrix


FORMS = {
    "array": np.asarray,
    "lists": np.ndarray.tolist,
    "csr": scipy.sparse.csr_matrix,
    "coo": scipy.sparse.coo_array,
    "lil": scipy.sparse.lil_array,
    "frame": pd.DataFrame,
    "nullable frame": lambda x: pd.DataFrame(x).convert_dtypes(),
    "mixed frame": lambda x: pd.DataFrame(x).astype({0: bool}),
    "sparse frame": lambda x: pd.DataFrame(x).astype(pd.SparseDtype(float, 0)),
    "xarray": xr.DataArray,
    "masked": np.ma.masked_invalid,
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("dtype", [bool, np.uint8, np.int64, np.float32])
def test_every_form_of_a_matrix_gives_its_spectrum(form, dtype):
    data = observe(FORMS[form](MATRIX.astype(dtype))).tag.data
    assert data == SPECTRUM
    assert data.individuals.features.tolist() == [3, 1, 0, 3]
    assert data.individuals.singletons.tolist() == [1, 0, 0, 1]


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(
    ("cell", "message"),
    [
        (np.nan, "missing values.*Drop"),
        (-1, "negative.*missing calls"),
        (0.5, "fractional.*> 0.5"),
        (2, "dosages.*matrix > 0"),
    ],
)
def test_bad_cell_is_named_with_its_remedy(form, cell, message):
    with pytest.raises(ValueError, match=message):
        observe(FORMS[form](with_cell(cell)))


def test_rows_keep_their_names():
    frame = pd.DataFrame(MATRIX, index=list("abcd"))
    for matrix in (frame, xr.DataArray(frame)):
        assert Spectrum.from_matrix(matrix).individuals.names.tolist() == list("abcd")
    with pytest.raises(ValueError, match=r"set_index\('index'\)"):
        Spectrum.from_matrix(frame.reset_index())


def test_stored_zeros_are_absent_and_the_input_is_left_alone():
    matrix = scipy.sparse.csc_array(([1, 0, 1], ([0, 1, 1], [0, 0, 1])))
    assert Spectrum.from_matrix(matrix).counts == {1: 2}
    assert matrix.nnz == 3


def test_small_integer_types_do_not_overflow():
    column = np.ones((300, 1), dtype=np.int8)
    for matrix in (column, scipy.sparse.csr_array(column)):
        assert Spectrum.from_matrix(matrix).counts == {300: 1}


def test_counts_beyond_int32_survive():
    data = Spectrum({1: 5_000_000_000}, n=2)
    assert observe(data).tag.observations.data.tolist() == [5_000_000_000, 0]
    with pm.Model():
        container = pm.Data("data", data)
    assert value(observe(container).tag.observations)[0] == 5_000_000_000


def test_a_model_on_ten_million_individuals_stays_sparse():
    n, k = 10**7, 10**5
    matrix = scipy.sparse.coo_array((np.ones(k), (np.arange(k) * 97, np.arange(k))), (n, k))
    tracemalloc.start()
    with pm.Model() as model:
        gfa.IndianBuffet("Z", 1.0, pm.Beta("alpha", 1, 1), observed=matrix)
    model.logp()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 500e6


def test_probability_functions_take_no_memory_in_proportion_to_n():
    data = Spectrum.partition({1: 10**13, 10**13: 1})
    assert np.isfinite(value(gfa.log_eppf(gfa.Ewens.dist(2, n=data.n), data)))
    with pytest.raises(ValueError, match=r"limited to.*log_eppf"):
        observe(data, gfa.Ewens)


def test_a_vector_is_a_spectrum_and_a_square_array_is_a_matrix():
    assert observe(np.array([2, 1, 1, 0])).tag.data == SPECTRUM
    assert observe(np.eye(3)).tag.data.counts == {1: 3}
    assert observe(np.zeros((3, 0))).tag.data == Spectrum({}, n=3)


def test_symbolic_data_matches_constant_data():
    matrix, dist = pt.dmatrix(), gfa.IndianBuffet.dist(2, 0.3, n=4)
    function = compiled([matrix], gfa.log_efpf(dist, matrix), "NUMBA")
    assert function(MATRIX) == pytest.approx(value(gfa.log_efpf(dist, SPECTRUM)))
    with pytest.raises(ValueError, match="data's n is not that of IndianBuffet"):
        function(MATRIX[:3])


def test_log_eppf_tells_held_labels_from_a_held_spectrum():
    dist, data = gfa.Ewens.dist(2, n=4), Spectrum.from_sizes([2, 1, 1])
    for vector in ([7, 7, 3, 5], data.to_array()):
        assert value(gfa.log_eppf(dist, pt.as_tensor(vector))) == pytest.approx(np.log(4 / 60))


@pytest.mark.parametrize(
    "labels",
    [
        "abacad",
        ["a", "b", "a", "c", "a", "d"],
        np.array([5, -1, 5, 0, 5, 9]),
        [(1, 2), (2, 1), (1, 2), frozenset(), (1, 2), 3.5],
        [1, "1", 1, 2, 1, b"1"],
        pd.Series(list("abacad"), dtype=pd.CategoricalDtype(list("abcdz"))),
        xr.DataArray(list("abacad")),
        iter("abacad"),
    ],
)
def test_labels_of_any_hashable_type(labels):
    assert Spectrum.from_labels(labels) == Spectrum.partition({1: 3, 3: 1})


@pytest.mark.parametrize("labels", [list("aab"), np.array(list("aab")), pd.Categorical([7, 7, 8])])
def test_labels_that_are_not_numbers_can_be_observed_directly(labels):
    assert observe(labels, gfa.Ewens).tag.data == Spectrum.from_sizes([2, 0, 1])


def test_spectrum_has_its_sizes_and_ignores_frequency_zero():
    data = Spectrum(pd.Series({3: 1.0, 0: 99, 1: 2, 2: 1, 4: 0}), n=4)
    assert (data.n, data.k, data.counts) == (4, 4, {1: 2, 2: 1, 3: 1})
    assert repr(data) == "<Spectrum: 4 individuals, 4 features, 2 singletons>"
    assert Spectrum.partition(data.counts).n == 7


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Spectrum({5: 1}, n=4), "5 carriers, but n=4"),
        (lambda: Spectrum({1: -1}, n=4), "whole numbers.*-1"),
        (lambda: Spectrum({1: 2.5}, n=4), "whole numbers.*2.5"),
        (lambda: Spectrum({"1": 2}, n=4), "Frequencies must be whole"),
        (lambda: Spectrum({1: 2}, n=2.5), "Sample sizes must be whole"),
        (lambda: Spectrum([4, 2], n=4), "maps a frequency"),
        (lambda: Spectrum.partition({}), "empty"),
        (lambda: Spectrum.from_sizes([3, np.nan]), "Block sizes must be whole"),
        (lambda: Spectrum.from_labels(["a", None]), "labels are missing.*position 1"),
        (lambda: Spectrum.from_labels(np.array([1, np.nan])), "labels are missing"),
        (lambda: Spectrum.from_labels(pd.Series([1, pd.NA], dtype="Int64")), "labels are missing"),
        (lambda: Spectrum.from_labels(np.eye(2)), "must form a vector"),
        (lambda: observe(np.array([0, 0, 1, 2]), gfa.Ewens), "from_labels.*from_sizes"),
        (lambda: observe(np.array([-1, 0, 1, 2]), gfa.Ewens), "from_labels"),
        (lambda: observe(MATRIX, gfa.Ewens), "A partition is a vector"),
        (lambda: observe(SPECTRUM, gfa.Ewens), "holds feature data"),
        (lambda: observe(Spectrum.from_sizes([2])), "holds a partition"),
        (lambda: observe(MATRIX, n=5), "n=5, but the data has n=4"),
        (lambda: observe(MATRIX, shape=5), "n=5, but the data has n=4"),
        (lambda: observe(MATRIX[None]), "two dimensions"),
        (lambda: observe([SPECTRUM, Spectrum({}, 9)]), "share n"),
        (lambda: observe(pd.Series({1: 40, 2: 9, 7: 1})), "index of its own"),
        (lambda: observe("cohort.vcf"), "gfa.read"),
        (lambda: pm.logp(gfa.IndianBuffet.dist(1, n=4), MATRIX), "from_matrix"),
        (lambda: pm.logp(gfa.Ewens.dist(1, n=4), [0, 0, 1, 2]), "from_labels"),
        (
            lambda: gfa.log_efpf(gfa.IndianBuffet.dist(1, n=9), SPECTRUM),
            "n=9, but the data has n=4",
        ),
        (lambda: gfa.log_efpf(gfa.Ewens.dist(1, n=4), SPECTRUM), "log_eppf"),
        (lambda: gfa.log_efpf(pm.Normal.dist(), SPECTRUM), "distribution of this package"),
        (lambda: gfa.IndianBuffet.dist(1), "pass n="),
        (lambda: gfa.IndianBuffet.dist(1, n=2.5), "one whole number"),
        (lambda: gfa.IndianBuffet.dist(1, n=0), "n >= 1"),
        (lambda: gfa.IndianBuffet.dist(1, mu=1, n=3), "either gamma or mu"),
        (lambda: gfa.ProductForm.dist(lambda n, k: k, 0.5, n=3), "alpha and theta, or q"),
    ],
)
def test_mistake_is_named(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call()


@pytest.mark.parametrize(
    ("family", "parameters", "message"),
    [
        (gfa.IndianBuffet, (-1,), "0 <= gamma"),
        (gfa.IndianBuffet, (np.nan,), "0 <= gamma"),
        (gfa.IndianBuffet, (1, 1.5), "alpha <= 1"),
        (gfa.IndianBuffet, (1, 0.5, -0.6), "-alpha <= theta"),
        (gfa.IndianBuffet, (1, 1, -1), "theta > -1 when alpha = 1"),
        (gfa.BetaBernoulli, (3, 0.5, 1), "alpha < 0.*IndianBuffet"),
        (gfa.BetaBernoulli, (2.5, -1, 2), "whole number"),
        (gfa.HomogeneousBernoulli, (3, 1.1), "0 <= q <= 1"),
        (gfa.StableBetaScaled, (1, 1, 1), "sigma < 1"),
        (gfa.PitmanYor, (-0.5, 1), "FiniteDirichlet"),
        (gfa.PitmanYor, (1, -1), "theta > -1 when alpha = 1"),
        (gfa.Ewens, (-1,), "theta >= 0"),
        (gfa.FiniteDirichlet, (0, -1), "whole number from 1"),
        (gfa.FiniteDirichlet, (3, 0), "alpha < 0"),
        (gfa.Gnedin, (1.5,), "gamma <= 1"),
        (gfa.NormalizedGeneralizedGamma, (0.5, -1), "beta >= 0"),
        (gfa.PoissonKingman, (1, 1), "alpha < 1"),
    ],
)
def test_parameter_out_of_range_is_named(family, parameters, message):
    with pytest.raises(ValueError, match=f"{family.__name__} needs .*{message}"):
        family.dist(*parameters, n=3)


def test_drawing_at_a_parameter_out_of_range_is_an_error():
    with pytest.raises(ValueError, match="Ewens needs theta >= 0"):
        pm.draw(gfa.Ewens.dist(pm.Normal.dist(-9, 1, name="theta"), n=3))
