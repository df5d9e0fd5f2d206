"""The families' formulas as printed, at 120 digits. They share no code with the package."""

from dataclasses import dataclass
from functools import cache

import mpmath

mp = mpmath.mp.clone()
mp.dps = 120
TINY = mp.mpf(10) ** -50  # stands in for α = 0, where the printed forms are 0/0


def xlog(count, x):
    return count * mp.log(x) if count else 0


@cache
def rising(x, d):
    return mp.rf(x, d) if x or not d else mp.zero


def buffet(alpha, theta):
    """The rate of frequency j among n, and the sum of those rates."""
    s, alpha = theta + alpha, alpha or TINY
    return (
        lambda n, j: (
            mp.binomial(n, j)
            * rising(1 - alpha, j - 1)
            * rising(s, n - j)
            / rising(s - alpha + 1, n - 1)
        ),
        lambda n: (rising(s, n) / rising(s - alpha + 1, n - 1) - s + alpha) / alpha if n else 0,
    )


@dataclass
class Features:
    """``count`` is "Poisson" with a mass, "gamma" with its shape and scale, or "N" with N and p."""

    rate: object
    total: object
    count: str
    amount: object
    scale: object = 1
    unseen: object = None  # from n to the chance that n individuals lack one of N features

    def exposures(self, data):
        if data.largest is None:
            return [self.total(x.n) for x in data.strata]
        return [
            sum(self.rate(x.n, j) for j in range(1, min(x.n, data.largest) + 1)) + TINY**2
            for x in data.strata
        ]

    def exposure(self, data):
        parts = self.exposures(data)
        if len(parts) == 1:
            return parts[0]
        return data.k / sum(x.k / part for x, part in zip(data.strata, parts, strict=True))

    def expected(self, data):
        return self.amount * self.scale * self.exposure(data)

    def missed(self, data):
        """The chance that the data lacks one of N features."""
        if data.largest is not None or not self.scale:
            return max(1 - self.scale * self.exposure(data), 0)
        odds = sum(
            (mp.mpf(x.k) / data.k if data.k else 1) * self.unseen(x.n) / (1 - self.unseen(x.n))
            for x in data.strata
        )
        return odds / (1 + odds)

    def logp(self, data):
        k, seen, amount = data.k, self.scale * self.exposure(data), self.amount
        if (k and not seen) or (self.count == "N" and k > amount):
            return -mp.inf
        if self.count == "Poisson":
            logp = xlog(k, amount * seen) - amount * seen
        elif self.count == "gamma":
            logp = mp.log(rising(amount, k)) + xlog(k, seen) - (amount + k) * mp.log1p(seen)
        else:
            logp = mp.log(mp.ff(amount, k)) + xlog(k, seen) + xlog(amount - k, self.missed(data))
        for x, part in zip(data.strata, self.exposures(data), strict=True):
            for j, f in x.counts.items():
                logp += f * mp.log(self.rate(x.n, j) / part * x.k / k) - mp.loggamma(f + 1)
        return logp

    def moments(self, data, exposure):
        """The mean and the variance of the number of unseen features with this exposure."""
        if self.count == "Poisson":
            return self.amount * exposure, self.amount * exposure
        if self.count == "gamma":
            odds = exposure * self.scale / (1 + self.scale * self.exposure(data))
            return (self.amount + data.k) * odds, (self.amount + data.k) * odds * (1 + odds)
        left = self.amount - data.k
        chance = min(self.scale * exposure / self.missed(data), 1) if left else 0
        return left * chance, left * chance * (1 - chance)

    def new(self, data, m, times=None):
        n = data.n
        if times is None and self.unseen and self.scale:  # it keeps its digits near 0
            return self.moments(data, (self.unseen(n) - self.unseen(n + m)) / self.scale)
        if times is None:
            return self.moments(data, max(self.total(n + m) - self.total(n), 0))
        rates = [self.rate(n + m, j) * mp.ff(m, j) / mp.ff(n + m, j) for j in times if j <= m]
        return self.moments(data, sum(rates))


def indian_buffet(gamma, alpha, theta):
    return Features(*buffet(alpha, theta), "Poisson", gamma)


def buffet_union(gamma, alpha, theta, gamma2, alpha2, theta2):
    (rate, total), (rate2, total2) = buffet(alpha, theta), buffet(alpha2, theta2)
    mass = gamma + gamma2
    share, share2 = (gamma / mass, gamma2 / mass) if mass else (1, 0)
    return Features(
        lambda n, j: share * rate(n, j) + share2 * rate2(n, j),
        lambda n: share * total(n) + share2 * total2(n),
        "Poisson",
        mass,
    )


def stable_beta_scaled(sigma, c, beta):
    return Features(*buffet(sigma, 1 - sigma), "gamma", c + 1, sigma / (beta * (1 - sigma)))


def beta_bernoulli(N, alpha, theta):
    def unseen(n):
        return rising(theta + alpha, n) / rising(theta, n)

    return Features(*buffet(alpha, theta), "N", N, -alpha / theta, unseen)


def homogeneous_bernoulli(N, q):
    return Features(
        lambda n, j: mp.binomial(n, j) * q ** (j - 1) * (1 - q) ** (n - j),
        lambda n: (1 - (1 - q) ** n) / q if q else n,
        "N",
        N,
        q,
        lambda n: (1 - q) ** n,
    )


@dataclass
class Partition:
    alpha: object
    v: object

    def logp(self, data):
        logp = mp.log(self.v(data.n, data.k)) + mp.loggamma(data.n + 1)
        for j, f in data.counts.items():
            weight = 1 if self.alpha == -mp.inf else rising(1 - self.alpha, j - 1)
            logp += f * (mp.log(weight) - mp.loggamma(j + 1)) - mp.loggamma(f + 1)
        return logp

    def opening(self, data):
        return self.v(data.n + 1, data.k + 1) / self.v(data.n, data.k)


def _singletons(n, k):
    return mp.mpf(n == k)


def pitman_yor(alpha, theta):
    def v(n, k):
        above = alpha ** (k - 1) * rising(theta / alpha + 1, k - 1) if alpha else theta ** (k - 1)
        return above / rising(theta + 1, n - 1)

    return Partition(alpha, _singletons if theta == mp.inf else v)


def ewens(theta):
    return pitman_yor(0, theta)


def finite_dirichlet(m, alpha):
    def v(n, k):
        return mp.ff(m - 1, k - 1) * (-alpha) ** (k - 1) / rising(1 - m * alpha, n - 1)

    return Partition(alpha, _singletons if m == mp.inf else v)


def coupon_collector(m):
    return Partition(-mp.inf, _singletons if m == mp.inf else lambda n, k: mp.ff(m, k) / m**n)


def gnedin(gamma):
    def v(n, k):
        above = mp.gamma(k) * rising(1 - gamma, k - 1) * rising(gamma, n - k)
        return above / (mp.gamma(n) * rising(1 + gamma, n - 1))

    return Partition(-1, v)


def new_blocks(alpha, theta, data, m):
    """The mean number that m more items open under Pitman-Yor, also for α < 0."""
    alpha, start = alpha or TINY, theta + data.n
    return (data.k + theta / alpha) * (rising(start + alpha, m) / rising(start, m) - 1)
