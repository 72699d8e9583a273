"""How well a clustering agrees with labels."""
