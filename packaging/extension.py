"""Packs the Blender extension around a wheel: `python packaging/extension.py WHEEL FOLDER`."""

import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parent.parent
# Words in a wheel's platform tag, and Blender's name for that platform.
PLATFORMS = {
    ("linux", "x86_64"): "linux-x64",
    ("win", "amd64"): "windows-x64",
    ("win", "arm64"): "windows-arm64",
    ("macosx", "x86_64"): "macos-x64",
    ("macosx", "arm64"): "macos-arm64",
}


def pack(wheel: Path, folder: Path) -> Path:
    _, version, *_, tag = wheel.stem.split("-")
    platform = next((name for words, name in PLATFORMS.items() if all(word in tag for word in words)), None)
    if platform is None:
        sys.exit(f"Blender has no build for {tag}")
    added = f'version = "{version}"\nplatforms = ["{platform}"]\nwheels = ["./wheels/{wheel.name}"]\n'
    path = folder / f"cuesta-{version}-blender-{platform}.zip"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("blender_manifest.toml", added + (ROOT / "blender/blender_manifest.toml").read_text("utf-8"))
        for file in [*sorted(ROOT.glob("blender/*.py")), ROOT / "LICENSE", *ROOT.glob("THIRD-PARTY*")]:
            archive.write(file, file.name)
        archive.write(wheel, f"wheels/{wheel.name}", zipfile.ZIP_STORED)
    return path


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    print(pack(Path(sys.argv[1]), Path(sys.argv[2])))
