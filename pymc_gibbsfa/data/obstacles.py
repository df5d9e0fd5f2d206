"""Signs in a spectrum of variants that it cannot support a forecast."""

from collections.abc import Sequence

import numpy as np

from pymc_gibbsfa.data.spectrum import Spectrum

FEWEST = 10  # with fewer individuals, relatives alone can give a spectrum any shape
SIGNIFICANT = 4  # standard errors; linked variants make counts vary more than Poisson ones
POORLY_CALLED = 0.8  # of the best call rate
NEGLIGIBLE = 0.05  # a difference in the share of singletons that thinning's own error can make


def find_obstacles(data: Spectrum, whole: Spectrum | None = None) -> tuple[str, ...]:
    """Why genotypes or allele counts cannot support a forecast. Empty if they can.

    A part of a filtered cohort has singletons again, so the ``whole`` it came from is judged too.
    """
    filtered = _lacks_rare_variants(data)
    if filtered is None and whole is not None:
        filtered = _lacks_rare_variants(whole, "in all samples, ")
    return tuple(filter(None, [filtered, _depends_on_call_rate(data)]))


def has_few_singletons(data: Spectrum) -> bool:
    """Trios give a few more doubletons than singletons, and a pair of outliers doubletons alone."""
    once, twice, thrice = (data.counts.get(j, 0) for j in (1, 2, 3))
    return twice > 2 * once and thrice > once and twice - once > SIGNIFICANT * np.sqrt(twice + once)


def _lacks_rare_variants(data: Spectrum, where: str = "") -> str | None:
    if data.n < FEWEST:
        return None
    once, twice = (data.counts.get(j, 0) for j in (1, 2))
    if data.k >= 50 and not once:
        evidence = f"none of {data.k:,} is a singleton"
    elif has_few_singletons(data):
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
    totals, top = np.append(0, data.multiplicities.cumsum()), data.largest or data.n
    widths = np.unique(np.logspace(1, 53, 261, base=2).astype(int))  # five to an octave
    for width in widths[4 * widths <= top]:
        edges = np.unique(np.arange(2, 9) * width // 2)
        below = totals[np.searchsorted(data.frequencies, edges, "right")].astype(float)
        rare, rest = below[0], below[-1] - below[0]
        lowest = (np.diff(below) / np.diff(edges)).min()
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
