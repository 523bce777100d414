"""Running the released version beside this one."""

import subprocess
from pathlib import Path

RELEASE = "7e8a27b"


def command_prefix(checkout: Path | None, scratch: Path) -> list[str]:
    """Words that make the command after them import the release: `checkout`, or git's copy."""
    if checkout is None:
        checkout = scratch / RELEASE
        checkout.mkdir()
        root = Path(__file__).parents[2]
        archive = subprocess.check_output(["git", "archive", RELEASE, "stream", "models"], cwd=root)
        subprocess.run(["tar", "-x"], input=archive, cwd=checkout, check=True)
    if not (checkout / "stream" / "kakite").is_dir():
        raise FileNotFoundError(f"{checkout} is not a checkout of kakite")
    return ["env", f"PYTHONPATH={checkout.resolve() / 'stream'}"]
