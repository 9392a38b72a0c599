"""An output that is a folder of files, which may replace only its own earlier ones."""

import hashlib
from collections.abc import Mapping
from pathlib import Path

from earbench.core.errors import EarbenchError
from earbench.core.files import write_whole
from earbench.store.records import RecordFile


class _Manifest(RecordFile):
    kind: str
    files: dict[str, list[str]]
    """Each file's SHA-256. While it is being replaced, both the old and the new one."""


class Bundle:
    """Making one checks the folder, so that a refusal comes before any long work."""

    def __init__(self, folder: Path, kind: str) -> None:
        self.folder, self._kind = folder, kind
        self._manifest = folder / ".earbench.json"
        self._earlier()

    def write(self, files: Mapping[str, bytes]) -> None:
        """`files` are by path within the folder. Earlier ones that are not among them go."""
        earlier = self._earlier()
        for name in files.keys() - earlier.keys():
            if (self.folder / name).exists():
                raise self._refusal(self.folder / name, f"no earlier {self._kind} wrote this file")
        digests = {name: [_digest(data)] for name, data in files.items()}
        both = {name: earlier.get(name, []) + digests.get(name, []) for name in earlier | digests}
        _Manifest(kind=self._kind, files=both).save(self._manifest)
        for name in earlier.keys() - files.keys():
            self._remove(self.folder / name)
        for name, data in files.items():
            write_whole(self.folder / name, data)
        _Manifest(kind=self._kind, files=digests).save(self._manifest)

    def _earlier(self) -> dict[str, list[str]]:
        """The files of the last output that are still there. None may have been edited."""
        if not self.folder.exists():
            return {}
        manifest = _Manifest.load(self._manifest) if self._manifest.is_file() else None
        if manifest is None or manifest.kind != self._kind:
            if manifest or not self.folder.is_dir() or any(self.folder.glob("[!.]*")):
                raise self._refusal(self.folder, f"this exists, and is no earlier {self._kind}")
            return {}
        present = {path.relative_to(self.folder).as_posix() for path in self.folder.rglob("*")}
        files = {name: digests for name, digests in manifest.files.items() if name in present}
        for name, digests in files.items():
            if _digest((self.folder / name).read_bytes()) not in digests:
                cause = f"this file has been edited since the last {self._kind}"
                raise self._refusal(self.folder / name, cause)
        return files

    def _remove(self, path: Path) -> None:
        path.unlink()
        while (path := path.parent) != self.folder and not any(path.iterdir()):
            path.rmdir()

    def _refusal(self, path: Path, cause: str) -> EarbenchError:
        return EarbenchError(cause, file=path, remedy="Move it, or choose another name with -o.")


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
