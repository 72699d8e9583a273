"""Prints the table of docs/parameters.md from the parameters' declarations."""

from ctc_ray.clustering.config import PARAMETERS, Config


def table() -> str:
    lines = ["| Name | Symbol | Meaning | Default | Searched | Matters with |", "|---|---|---|---|---|---|"]
    for name, declared in PARAMETERS.items():
        default = getattr(Config, name)
        when = "; ".join(f"{switch}: {', '.join(map(str, values))}" for switch, values in declared.when.items())
        cells = f"`{name}`", declared.symbol, declared.meaning, default if default != () else "", declared.search or ""
        lines.append("| " + " | ".join(map(str, (*cells, when))) + " |")
    return "\n".join(lines)


if __name__ == "__main__":
    print(table())
