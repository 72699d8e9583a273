"""The evidence for the README's claims. Run `python -m experiments --help`."""
