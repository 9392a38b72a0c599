"""Where a lab's files are: in the current folder, or bundled with earbench."""

from pathlib import Path
from unicodedata import normalize

from earbench.core.errors import EarbenchError, suggest
from earbench.core.files import write_whole

_PACKAGE = Path(__file__).resolve().parent.parent
# A wheel holds copies of the folders that a checkout has at its top.
BUNDLED = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent.parent


def find_file(name: str | Path, folder: str) -> Path:
    """A YAML file given as a path, or as a name in the lab's `folder`, or as a bundled name."""
    path = Path(name)
    if path.is_file():
        return path
    known: dict[str, Path] = {}
    for place in (Path(folder), Path(), BUNDLED / folder):
        for file in sorted(place.glob("*.[yY]*[mM][lL]")):
            if _folded(str(name)) in (_folded(file.stem), _folded(file.name)):
                return file
            known.setdefault(file.stem, file)
    raise EarbenchError(
        f"there is no such file, here, in {folder}/ or bundled with earbench",
        file=name,
        remedy=suggest(path.stem, known),
    )


def _folded(name: str) -> str:
    return normalize("NFC", name).casefold()  # macOS may store an accent apart from its letter.


def make_lab(folder: Path) -> int:
    """Add what a lab folder lacks, and return the number of new files."""
    files = {Path(".gitignore"): b"# Listeners' data stay out of version control.\nresults/\n"}
    for pattern in ("experiments/*.yaml", "configs/*.yaml", "configs/earphones/*.csv"):
        files |= {file.relative_to(BUNDLED): file.read_bytes() for file in BUNDLED.glob(pattern)}
    for name in ("experiments", "configs", "stimuli", "results"):
        (folder / name).mkdir(parents=True, exist_ok=True)
    missing = [path for path in files if not (folder / path).exists()]
    for path in missing:
        write_whole(folder / path, files[path])
    return len(missing)
