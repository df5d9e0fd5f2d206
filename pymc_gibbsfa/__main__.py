import sys

from pymc_gibbsfa.cli import main

sys.exit(main())
