"""Time everything that users wait for, on simulated data. Run it on a quiet machine."""

import argparse
import subprocess
import sys
from pathlib import Path

PARTS = ["start", "gradient", "sampling", "answers", "command", "readers", "tables", "scaling"]

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("parts", nargs="*", help=f"of {', '.join(PARTS)} (default: all)")
parts = parser.parse_args().parts or PARTS
if unknown := set(parts) - set(PARTS):
    parser.error(f"there is no part {unknown.pop()}")
for part in parts:  # a process each, so that none warms or fills another's memory
    print(f"\n## {part}\n", flush=True)
    code = f"import {part}; {part}.main()"
    subprocess.run([sys.executable, "-c", code], cwd=Path(__file__).parent, check=True)
