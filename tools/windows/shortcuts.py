"""Windows' shortcuts, made through COM, since laboratories often switch its script hosts off."""

import ctypes
from pathlib import Path
from uuid import UUID

START_MENU, DOCUMENTS, DESKTOP = 0x02, 0x05, 0x10  # CSIDL values
SHELL_LINK = UUID("00021401-0000-0000-C000-000000000046").bytes_le
I_SHELL_LINK_W = UUID("000214F9-0000-0000-C000-000000000046").bytes_le
I_PERSIST_FILE = UUID("0000010B-0000-0000-C000-000000000046").bytes_le
IN_PROCESS = 1
MAX_PATH = 260
# Each method's place in its interface.
QUERY_INTERFACE, SAVE = 0, 6
SET_WORKING_DIRECTORY, SET_ARGUMENTS, SET_ICON_LOCATION, SET_PATH = 9, 11, 17, 20


def known_folder(number):
    path = ctypes.create_unicode_buffer(MAX_PATH)
    ctypes.oledll.shell32.SHGetFolderPathW(None, number, None, 0, path)
    return Path(path.value)


def make_shortcut(path, target, arguments, working_folder, icon=None):
    link, file = ctypes.c_void_p(), ctypes.c_void_p()
    ctypes.oledll.ole32.CoInitialize(None)
    ctypes.oledll.ole32.CoCreateInstance(
        SHELL_LINK, None, IN_PROCESS, I_SHELL_LINK_W, ctypes.byref(link)
    )
    _call(link, SET_PATH, str(target))
    _call(link, SET_ARGUMENTS, arguments)
    _call(link, SET_WORKING_DIRECTORY, str(working_folder))
    if icon:
        _call(link, SET_ICON_LOCATION, str(icon), None)
    _call(link, QUERY_INTERFACE, I_PERSIST_FILE, ctypes.byref(file))
    _call(file, SAVE, str(path), None)


def _call(interface, method, *arguments):
    pointers = [ctypes.c_void_p] * len(arguments)
    ctypes.WINFUNCTYPE(ctypes.HRESULT, *pointers)(method, "method")(interface, *arguments)
