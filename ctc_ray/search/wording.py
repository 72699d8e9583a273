"""A run's summary, in words that a newcomer understands."""

from collections.abc import Iterator
from typing import Any

_RIVALS = {"untuned default": "default", "all alone": "all_alone", "all together": "all_together"}


def summary_lines(summary: dict[str, Any]) -> Iterator[str]:
    tried = f"{summary['evaluations']:,} configurations in {summary['search_seconds']:,.1f} s on {summary['backend']}"
    yield f"Tried {tried}, and stopped because {summary['stopped']}."
    if summary["backend"] == "ray":
        yield from (f"  node {node}: {count:,} evaluations" for node, count in summary["evaluations_per_node"].items())
    yield f"The winner is {summary['winner']}. It uses {', '.join(summary['stages'])}."
    yield f"Its fitness is {summary['tuning']:.3f} on the {summary['tuning_labels']:,} labels it was tuned on."
    if held := summary["held_out"]:
        yield f"On {held['labels']:,} labels that the search never saw (BCubed F; 1 is full agreement with them):"
        yield "  {:<16} {:.3f}  (95% interval {:.3f} to {:.3f})".format("tuned", held["winner"], *held["interval"])
        yield from (f"  {name:<16} {held[key]:.3f}" for name, key in _RIVALS.items())
    else:
        yield "No labels were held out, so that figure is optimistic and there is no independent one."
