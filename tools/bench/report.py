"""Results as Markdown tables and as one plot."""

import math
from html import escape

from harness import Metric
from results import Result

ROW, LABELS, BARS, NOTES = 16, 370, 340, 190  # the plot's layout, in pixels


def number(value: float) -> str:
    """Three significant digits, with k and M for large values."""
    for scale, suffix in (1e6, " M"), (1e3, " k"):
        if abs(value) >= 0.9995 * scale:
            return number(value / scale) + suffix
    return f"{value:.3g}"


def cell(result: Result, program: str, metric: Metric) -> str:
    median, ratio = result.median(program, metric), result.ratio(program, metric)
    if median is None:
        return ""
    if metric.title.endswith("%"):
        return f"{median:.2f}"
    return number(median) + (f" ({number(ratio)}×)" if ratio else "")


def table(results: list[Result]) -> str:
    """One table of results that share their metrics."""
    metrics = results[0].metrics
    rows = [["case", "program", *(metric.title for metric in metrics), "runs"]]
    for result in results:
        for at, (program, runs) in enumerate(result.runs.items()):
            rows.append(["" if at else result.case, program,
                         *(cell(result, program, metric) for metric in metrics), str(len(runs))])
    widths = [max(map(len, column)) for column in zip(*rows)]
    rows.insert(1, ["-" * width for width in widths])
    return "".join(f"| {' | '.join(map(str.ljust, row, widths))} |\n" for row in rows)


def markdown(results: list[Result]) -> str:
    suites: dict[str, dict[tuple[Metric, ...], list[Result]]] = {}
    for result in results:
        suites.setdefault(result.suite, {}).setdefault(tuple(result.metrics), []).append(result)
    return "\n".join(f"### {suite}\n\n" + "\n".join(map(table, groups.values()))
                     for suite, groups in suites.items())


def text(x: float, y: float, content: str, anchor: str = "start") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{escape(content)}</text>'


def plot(results: list[Result]) -> str:
    """An SVG with a bar for each case and metric: the ratio against the best peer."""
    bars = [(f"{result.name}: {metric.title}", *peer) for result in results
            for metric in result.metrics
            if metric.plotted and (peer := result.closest_peer(metric))]
    exponents = [0.0, 1.0, *(math.log10(ratio) for _, ratio, _ in bars)]
    low, high = math.floor(min(exponents)), math.ceil(max(exponents))
    width, top = LABELS + BARS + NOTES, 3 * ROW
    bottom = top + ROW * len(bars)

    def x_of(ratio: float) -> float:
        return LABELS + BARS * (math.log10(ratio) - low) / (high - low)

    parts = [f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {bottom + ROW}" '
             f'width="{width}" font-family="sans-serif" font-size="11">',
             '<rect width="100%" height="100%" fill="white"/>',
             text(width / 2, ROW, "How many times as fast as the fastest peer", "middle")]
    for tick in (10.0 ** exponent for exponent in range(low, high + 1)):
        parts += [f'<path d="M{x_of(tick):.0f} {top}V{bottom}" stroke="#ccc"/>',
                  text(x_of(tick), top - 5, f"{tick:g}×", "middle")]
    for at, (label, ratio, program) in enumerate(bars):
        y = top + ROW * at
        left, right = sorted((x_of(1), x_of(ratio)))
        parts += [text(LABELS - 8, y + 12, label, "end"),
                  f'<rect x="{left:.0f}" y="{y + 2}" width="{right - left:.0f}" '
                  f'height="{ROW - 4}" fill="{"#2a6fb0" if ratio >= 1 else "#c0392b"}"/>',
                  text(right + 5, y + 12, f"{number(ratio)}× {program}")]
    return "\n".join([*parts, "</svg>\n"])
