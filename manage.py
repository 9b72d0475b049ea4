#!/usr/bin/env python
"""Django's commands; the same as `swarmweb manage`."""

import sys

from swarmweb.startup import manage

if __name__ == "__main__":
    manage(sys.argv[1:])
