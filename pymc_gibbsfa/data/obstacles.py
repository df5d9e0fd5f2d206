"""Signs in a spectrum of variants that it cannot support a forecast."""

from collections.abc import Sequence

import numpy as np

from pymc_gibbsfa.data.spectrum import Spectrum

FEWEST = 10  # with fewer individuals, relatives alone can give a spectrum any shape
SIGNIFICANT = 4  # standard errors; linked variants make counts vary more than Poisson ones
POORLY_CALLED = 0.8  # of the best call rate


def find_obstacles(data: Spectrum, whole: Spectrum | None = None) -> tuple[str, ...]:
    """Why genotypes or allele counts cannot support a forecast. Empty if they can.

    A part of a filtered cohort has singletons again, so the ``whole`` it came from is judged too.
    """
    filtered = _lacks_rare_variants(data)
    if filtered is None and whole is not None:
        filtered = _lacks_rare_variants(whole, "in all samples, ")
    return tuple(filter(None, [filtered, _depends_on_call_rate(data)]))


def _lacks_rare_variants(data: Spectrum, where: str = "") -> str | None:
    """In an unfiltered sample, the variants seen up to w times outnumber those seen up to 2w."""
    if data.n < FEWEST:
        return None
    evidence = None
    for width in 2 ** np.arange((min(data.n // 2, data.largest or data.n) // 2).bit_length()):
        rare, both = (data.multiplicities[data.frequencies <= x].sum() for x in (width, 2 * width))
        if both - 2 * rare > SIGNIFICANT * np.sqrt(both):
            seen = (
                ("once", "twice")
                if width == 1
                else (f"up to {width} times", f"{width + 1} to {2 * width} times")
            )
            evidence = f"{rare:,} are seen {seen[0]}, but {both - rare:,} {seen[1]}"
            break
    if data.k >= 50 and 1 not in data.counts:
        evidence = f"none of {data.k:,} is a singleton"
    if evidence is None:
        return None
    remedy = "Use calls from before any filter on frequency, and not from a genotyping array."
    if data.unit == "chromosomes":
        remedy += " In inbred or selfing organisms, count carriers instead of chromosomes."
    return f"rare variants were filtered out ({where}{evidence}). {remedy}"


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
    error = np.sqrt(pooled * (1 - pooled) * (1 / in_poor + 1 / in_rest))
    if max(shares) < 1.5 * min(shares) or np.ptp(shares) <= SIGNIFICANT * error:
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
