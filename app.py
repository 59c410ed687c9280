"""The demo. `python app.py --help` lists its options."""

import sys
from pathlib import Path

if __name__ == "__main__":
    root = Path(__file__).resolve().parent
    sys.path.insert(0, str(root / "src"))  # so that it runs without being installed, as on a Space
    from camcue.demo.__main__ import main

    main(examples=root / "space" / "examples")
