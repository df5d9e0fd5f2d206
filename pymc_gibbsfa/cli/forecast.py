"""``gibbsfa forecast``: from a file to a table, and to JSON, a figure and the posterior."""

import json
import math
import warnings
from argparse import Namespace
from pathlib import Path
from typing import Any

import pymc_gibbsfa as gfa
from pymc_gibbsfa.cli.arguments import one_line
from pymc_gibbsfa.cli.files import outputs, read_groups, shows_progress
from pymc_gibbsfa.data.obstacles import obstacles_to_forecast
from pymc_gibbsfa.extras import import_extra

JSON_VERSION = 1
FIGURE_SUFFIXES = (".png", ".pdf", ".svg")


def run(arguments: Namespace) -> None:
    printed = arguments.json == Path("-")
    json_path = None if printed else arguments.json
    if arguments.figure:
        _check_figure(arguments.figure)
    with outputs(arguments, json_path, arguments.figure, arguments.posterior) as draft:
        posteriors = _fit(read_groups(arguments), arguments)
        results = [_result(name, x, arguments) for name, x in posteriors.items()]
        head = {"format_version": JSON_VERSION, "model": arguments.model or "recommended"}
        head |= {"seed": arguments.seed, "prob": arguments.prob}
        text = json.dumps(head | {"results": results}, indent=2, allow_nan=False)
        if json_path:
            draft(json_path, "").write_text(text + "\n", encoding="utf-8")
        if arguments.figure:
            plot = gfa.plot_accumulation if len(posteriors) == 1 else gfa.plot_populations
            figure = plot(posteriors, max(arguments.additional), ci_prob=arguments.prob)
            figure.savefig(draft(arguments.figure, ""), dpi=200)
        if arguments.posterior:
            for name, posterior in posteriors.items():
                posterior.save(draft(arguments.posterior, name))
    print(text if printed else "\n\n".join(_table(x, arguments.prob) for x in results))


def _check_figure(path: Path) -> None:
    import_extra("matplotlib", "plot", "A figure")
    if path.suffix.lower() not in FIGURE_SUFFIXES:
        raise ValueError(f"A figure's name ends in {', '.join(FIGURE_SUFFIXES)}; got {path}.")


def _fit(groups: dict[str, Any], arguments: Namespace) -> dict[str, Any]:
    for name, data in groups.items():
        if not arguments.force and (obstacles := obstacles_to_forecast(data)):
            causes, subject = " ".join(obstacles), name or "The data"
            raise ValueError(
                f"{subject} cannot support a forecast: {causes} If you know better, pass --force."
            )
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # the table has them
        return gfa.fit(
            groups,
            arguments.model,
            draws=arguments.draws,
            cores=arguments.cores,
            random_seed=arguments.seed,
            progressbar=shows_progress(arguments),
            force=arguments.force,
        )


def _result(name: str, posterior: Any, arguments: Namespace) -> dict[str, Any]:
    data, tail = posterior.data, (1 - arguments.prob) / 2
    draws = posterior.predict_new(arguments.additional)
    ends = draws.quantile([0.5, tail, 1 - tail], ["chain", "draw"], method="inverted_cdf")
    checked = gfa.diagnose(posterior, arguments.additional)
    numbers = {key: getattr(checked, key) for key in ("r_hat", "ess", "divergences")}
    return {
        "name": name or None,
        "n": data.n,
        "unit": data.unit,
        "counted": "blocks" if data.is_partition else "features",
        "seen": data.k,
        "singletons": data.counts.get(1, 0),
        "notes": [x for x in data.report.lines() if not x.endswith(data.report.obstacles)],
        "forecasts": [
            dict(zip(["additional", "median", "lower", "upper"], map(int, row), strict=True))
            for row in zip(arguments.additional, *ends.values, strict=True)
        ],
        "diagnostics": {key: x if math.isfinite(x) else None for key, x in numbers.items()},
        "cautions": list(checked.cautions),
    }


def _table(result: dict[str, Any], prob: float) -> str:
    unit, counted = result["unit"], result["counted"]
    title = (
        f"{result['n']:,} {unit}, {result['seen']:,} {counted}, {result['singletons']:,} singletons"
    )
    rows = [[f"More {unit}", f"New {counted}", f"{100 * prob:g}% interval"]] + [
        [f"{x['additional']:,}", f"{x['median']:,}", f"{x['lower']:,} to {x['upper']:,}"]
        for x in result["forecasts"]
    ]
    widths = [3 + max(map(len, column)) for column in zip(*rows, strict=True)]
    r_hat, ess, divergences = (math.nan if x is None else x for x in result["diagnostics"].values())
    lines = [
        f"{result['name']}: {title}" if result["name"] else title,
        *result["notes"],
        "",
        *["".join(map(str.rjust, row, widths)) for row in rows],
        "",
        f"R-hat {r_hat:.3f}, {ess:,.0f} effective draws, {divergences:.1%} divergences",
        *[f"Caution: {x}" for x in result["cautions"]],
    ]
    return "\n".join(map(one_line, lines))
