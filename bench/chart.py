"""The comparison as an SVG picture: for each workload, one bar for each task runner."""

from collections.abc import Mapping
from html import escape

from bench.tables import duration, lead, peers_of
from bench.trials import Timings
from bench.workloads import Workload

WIDTH, MARGIN, BAR_START, BAR_LENGTH, ROW, HEADING = 760, 16, 150, 500, 18, 34

# One very slow bar would flatten the others, so bars end at this multiple of the fastest peer.
LONGEST = 4


def panel(workload: Workload, timings: Timings, top: int) -> list[str]:
    peers = peers_of(timings)
    medians = [peer.median for peer in peers.values()]
    scale = max(min(max(medians), LONGEST * min(medians)), timings["Assay"].median)

    title = f"{workload.name}: {workload.description}"
    shapes = [
        f'<text x="{MARGIN}" y="{top + 24}" font-weight="bold">{escape(title)}</text>',
        f'<text x="{WIDTH - MARGIN}" y="{top + 24}" text-anchor="end" fill="#0b6e4f">{lead(timings):.1f}x</text>',
    ]

    for row, (name, timing) in enumerate({"Assay": timings["Assay"], **peers}.items()):
        y = top + HEADING + row * ROW
        length = max(1, round(BAR_LENGTH * min(timing.median / scale, 1)))
        label = duration(timing.median) + (" (cut)" if timing.median > scale else "")
        shapes += [
            f'<text x="{BAR_START - 8}" y="{y + 11}" text-anchor="end">{escape(name)}</text>',
            f'<rect x="{BAR_START}" y="{y}" width="{length}" height="13" fill="{"#9aa5b1" if row else "#0b6e4f"}"/>',
            f'<text x="{BAR_START + length + 6}" y="{y + 11}">{label}</text>',
        ]
    return shapes


def draw(results: Mapping[Workload, Timings]) -> str:
    shapes, top = [], 0
    for workload, timings in results.items():
        shapes += panel(workload, timings, top)
        top += HEADING + ROW * (1 + len(peers_of(timings)))

    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{top + MARGIN}"'
            ' font-family="sans-serif" font-size="12" fill="#1f2933">',
            "<title>Median time of each task runner on each workload. Shorter is better.</title>",
            '<rect width="100%" height="100%" fill="white"/>',
            *shapes,
            "</svg>\n",
        ]
    )
