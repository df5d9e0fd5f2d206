"""Signs in a spectrum that it cannot support a forecast."""

from collections.abc import Sequence

import numpy as np

from pymc_gibbsfa.data.bands import count_between
from pymc_gibbsfa.data.spectrum import Spectrum

FEWEST = 10  # with fewer individuals, relatives alone can give a spectrum any shape
SIGNIFICANT = 4  # standard errors; linked variants make counts vary more than Poisson ones
POORLY_CALLED = 0.8  # of the best call rate
NEGLIGIBLE = 0.05  # a difference in the share of singletons that thinning's own error can make
CLIFF = 15  # features at the lowest frequencies that occur
MISSED_SINGLETONS = 5  # expected where there is none
COINCIDENCE = 30  # more features than this share no factor by chance


def obstacles_to_forecast(data: Spectrum) -> tuple[str, ...]:
    """What its reader found, or else what no exchangeable sampling of anything would give."""
    factor = int(np.gcd.reduce(data.frequencies))
    if data.report.obstacles or data.k <= COINCIDENCE or not 1 < factor <= data.n / 5:
        return data.report.obstacles
    return (
        f"all {data.k:,} counts are multiples of {factor}, as if the {data.unit} were listed "
        f"{factor} times each. Count each once.",
    )


def find_obstacles(data: Spectrum, whole: Spectrum | None = None) -> tuple[str, ...]:
    """Why genotypes or allele counts cannot support a forecast. Empty if they can.

    A part of a filtered cohort has singletons again, so the ``whole`` it came from is judged too.
    """
    filtered = _lacks_rare_variants(data)
    if filtered is None and whole is not None:
        filtered = _lacks_rare_variants(whole, "in all samples, ")
    return tuple(filter(None, [filtered, _depends_on_call_rate(data)]))


def lowest_trusted(data: Spectrum) -> int:
    """1, unless the rarest features look filtered out.

    Sampling blurs a frequency j over about √j others, so no spectrum begins with a cliff.
    """
    if not data.k or 2 * (first := int(data.frequencies[0])) > data.n:
        return 1
    if first == 1:
        return 2 if data.n >= FEWEST and _has_few_singletons(data) else 1
    if first == 2 and _fewest_singletons(data) >= MISSED_SINGLETONS:
        return 2
    edges = first + int(np.ceil(np.sqrt(first))) * np.arange(3)
    near, further = count_between(data, edges)
    return first if near >= max(CLIFF, further / 2) else 1


def _fewest_singletons(data: Spectrum) -> float:
    """In any population, 3·f₁·f₃ ≥ 2·f₂² in expectation, if the sample is not tiny."""
    twice, thrice = (data.counts.get(j, 0) for j in (2, 3))
    return 2 * twice * (twice - 1) / (3 * (thrice + 1)) if data.n >= FEWEST else 0.0


def _has_few_singletons(data: Spectrum) -> bool:
    """Trios give a few more doubletons than singletons, and a pair of outliers doubletons alone."""
    once, twice, thrice = (data.counts.get(j, 0) for j in (1, 2, 3))
    return twice > 2 * once and thrice > once and twice - once > SIGNIFICANT * np.sqrt(twice + once)


def _lacks_rare_variants(data: Spectrum, where: str = "") -> str | None:
    if data.n < FEWEST:
        return None
    once, twice = (data.counts.get(j, 0) for j in (1, 2))
    if data.k >= 50 and not once:
        evidence = f"none of {data.k:,} is a singleton"
    elif _has_few_singletons(data):
        evidence = f"{once:,} are seen once, but {twice:,} twice"
    elif not (evidence := _step_up(data)):
        return None
    remedy = (
        "Use calls from before any filter on frequency, not from a genotyping array, and without "
        "duplicated samples or large families."
    )
    if data.unit == "chromosomes":
        remedy += " In inbred or selfing organisms, count carriers instead of chromosomes."
    return f"rare variants were filtered out ({where}{evidence}). {remedy}"


def _step_up(data: Spectrum) -> str:
    """A filter leaves few variants up to some frequency w, and many at all from there to 4w.

    Population structure gives peaks at a few frequencies instead, and saturation a gentle rise.
    """
    top = data.largest or data.n
    widths = np.unique(np.logspace(1, 53, 261, base=2).astype(int))  # five to an octave
    widths = widths[4 * widths <= top]
    edges = np.outer(widths, [0, *range(2, 9)]) // 2 + 1
    counts = count_between(data, edges).astype(float)
    lowests = (counts / np.diff(edges))[:, 1:].min(axis=1)
    for width, (rare, *bands), lowest in zip(widths, counts, lowests, strict=True):
        rest = sum(bands)
        is_steep = lowest > 3 * rare / width
        if is_steep and rest - 3 * rare > SIGNIFICANT * np.sqrt(rest + 9 * rare):
            return (
                f"{rare:,.0f} are seen up to {width:,} times, but {rest:,.0f} from {width + 1:,} "
                f"to {4 * width:,} times"
            )
    return ""


def _depends_on_call_rate(data: Spectrum) -> str | None:
    """Thinned to one size, well and poorly called sites should have as many singletons."""
    strata = [x for x in data.strata if x.n >= FEWEST]
    poor = [x for x in strata if x.n < POORLY_CALLED * strata[-1].n]
    # A tenth of the poorly called sites may lie below that size, so that outliers do not set it.
    below = np.cumsum([x.k for x in poor])
    if not poor or data.largest is not None or not 0.1 <= below[-1] / data.k <= 0.9:
        return None
    first = int(np.searchsorted(below, below[-1] / 10))
    size = poor[first].n
    (a, in_poor), (b, in_rest) = (_thin(x, size) for x in (poor[first:], strata[len(poor) :]))
    shares, pooled = (a / in_poor, b / in_rest), (a + b) / (in_poor + in_rest)
    error = np.sqrt(max(pooled * (1 - pooled), 0) * (1 / in_poor + 1 / in_rest))
    if max(shares) < 1.5 * min(shares) or np.ptp(shares) <= max(SIGNIFICANT * error, NEGLIGIBLE):
        return None
    return (
        f"frequencies depend on the call rate (among {size:,} {data.unit}, singletons are "
        f"{shares[0]:.0%} of the variants at poorly called sites and {shares[1]:.0%} at the "
        "others), so calls are not missing at random. Use samples that were called together."
    )


def _thin(strata: Sequence[Spectrum], size: int) -> tuple[float, float]:
    """About how many singletons and features a subsample of this size has."""
    singletons = features = 0.0
    for stratum in strata:
        j, kept = stratum.frequencies, size / stratum.n
        singletons += float(stratum.multiplicities @ (j * kept * (1 - kept) ** (j - 1)))
        features += float(stratum.multiplicities @ (1 - (1 - kept) ** j))
    return singletons, features
