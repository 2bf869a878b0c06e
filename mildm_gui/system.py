"""What Qt needs from a Linux system. Without it Qt would abort, so it is checked first."""

import os
import sys
from ctypes import CDLL

_ALWAYS = {
    "libEGL.so.1": ("libegl1", "mesa-libEGL"),
    "libGL.so.1": ("libgl1", "mesa-libGL"),
    "libfontconfig.so.1": ("libfontconfig1", "fontconfig"),
    "libdbus-1.so.3": ("libdbus-1-3", "dbus-libs"),
    "libglib-2.0.so.0": ("libglib2.0-0", "glib2"),
    "libxkbcommon.so.0": ("libxkbcommon0", "libxkbcommon"),
}
_FOR_X11 = {
    "libxcb-cursor.so.0": ("libxcb-cursor0", "xcb-util-cursor"),
    "libxcb-icccm.so.4": ("libxcb-icccm4", "xcb-util-wm"),
    "libxcb-keysyms.so.1": ("libxcb-keysyms1", "xcb-util-keysyms"),
    "libxcb-shape.so.0": ("libxcb-shape0", "libxcb"),
    "libxcb-randr.so.0": ("libxcb-randr0", "libxcb"),
    "libxkbcommon-x11.so.0": ("libxkbcommon-x11-0", "libxkbcommon-x11"),
}
"""Each library, with its package on Debian and on Fedora."""

NO_DISPLAY = (
    "MILDM cannot open its window, because it finds no display. Start it from a desktop, or use "
    "the command line: mildm --help"
)


def _loads(library: str) -> bool:
    try:
        CDLL(library)
    except OSError:
        return False
    return True


def obstacle() -> str:
    """Why the window cannot open here, and the remedy; "" if it can."""
    if sys.platform != "linux":
        return ""
    platform = os.environ.get("QT_QPA_PLATFORM")
    wayland = os.environ.get("WAYLAND_DISPLAY")
    uses_x11 = platform == "xcb" or not (platform or wayland)
    needed = _ALWAYS | (_FOR_X11 if uses_x11 else {})
    if missing := [packages for library, packages in needed.items() if not _loads(library)]:
        debian, fedora = (" ".join(dict.fromkeys(names)) for names in zip(*missing, strict=True))
        return (
            "MILDM cannot open its window, because system libraries are missing. Install them:\n"
            f"  Debian, Ubuntu:  sudo apt install {debian}\n"
            f"  Fedora:          sudo dnf install {fedora}"
        )
    return NO_DISPLAY if uses_x11 and not os.environ.get("DISPLAY") else ""
