"""python -m ctc_ray is the ctc-ray command."""

import sys

from ctc_ray.cli import main

if __name__ == "__main__":
    sys.exit(main())
