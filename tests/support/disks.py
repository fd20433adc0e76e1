"""Stand-ins for the system's calls, which make a local folder behave like another kind of disk.

`SmbShare` follows Linux's fs/smb/client (`cifs_rename2`, `cifs_xattr_get`, `cifs_xattr_set`) and `NfsShare`
its fs/nfs, and both what a real kernel did with real servers. `Windows` and `MacOs` follow the manuals.
They encode and judge lists on their own, so that a fault in ocrtriage's code cannot hide itself.
"""

import ctypes
import errno
import json
import os
import stat
import struct
from pathlib import Path
from types import SimpleNamespace

from ocrtriage.system import access_lists, attributes, mounts, native_acl, renaming

REAL = SimpleNamespace(**vars(os))
ALLOW, DENY = 0, 1
READ, FULL = 0x1200A9, 0x1F01FF
PASSED_ON, INHERITED = 0x3, 0x10
HIDDEN, ARCHIVE = 0x2, 0x20
_STORE = "user.stand-in"


class Killed(BaseException):
    pass


def failure(code):
    return OSError(code, os.strerror(code))


def mount_table(monkeypatch, folder, *mounts_, fstab=""):
    """Each mount is a point, a type, a source and options."""
    lines = [
        f"{n} 1 0:{n} / {str(point).replace(' ', chr(92) + '040')} rw - {kind} {source} {options}\n"
        for n, (point, kind, source, options) in enumerate([("/", "ext4", "/dev/sda", "rw"), *mounts_])
    ]
    (folder / "fstab").write_text(fstab)
    monkeypatch.setattr(mounts, "_FSTAB", folder / "fstab")
    monkeypatch.setattr(mounts, "_mounts", lambda *_: mounts.parse_mountinfo("".join(lines).encode()))


class Disk:
    """A method named `on_CALL` takes the place of `os.CALL` for what lies below the root."""

    def __init__(self, root, monkeypatch):
        self.root = root
        root.mkdir(exist_ok=True)
        for name in dir(self):
            if name.startswith("on_"):
                monkeypatch.setattr(os, name[3:], self._routed(name))

    def _routed(self, name):
        usual = getattr(os, name[3:])

        def call(file, *arguments, **options):
            path = Path(
                REAL.readlink(f"/proc/self/fd/{file}") if isinstance(file, int) else os.fsdecode(file)
            )
            if not path.is_relative_to(self.root):
                return usual(file, *arguments, **options)
            return getattr(self, name)(path, *arguments, **options)

        return call

    def stored(self, path):
        """What the disk keeps of a file's security. A new file inherits it when it is first asked for."""
        try:
            return json.loads(REAL.getxattr(path, _STORE))
        except OSError as error:
            if error.errno != errno.ENODATA:
                raise
        assert self.root in path.parents
        REAL.setxattr(path, _STORE, json.dumps(self.inherited(path)).encode())
        return self.stored(path)

    def store(self, path, value):
        if path != self.root and stat.S_ISDIR(REAL.stat(path).st_mode):
            for name in REAL.listdir(path):
                self.stored(path / name)
        REAL.setxattr(path, _STORE, json.dumps(value).encode())

    def on_stat(self, path, **options):
        if path != self.root:
            self.stored(path)  # now, since storing it changes the file's ctime
        return REAL.stat(path, **options)

    def on_lstat(self, path, **options):
        return self.on_stat(path, follow_symlinks=False, **options)

    def on_listxattr(self, path):
        return [name for name in REAL.listxattr(path) if name != _STORE]


class _WindowsLists(Disk):
    """Accounts are numbers. The one that runs ocrtriage is ME, and 0 is everyone."""

    ME, ALICE, BOB, STAFF, EVERYONE = 1000, 1001, 1002, 513, 0
    read_error = None
    ignores_lists = False
    may_give_away = False

    def __init__(self, root, monkeypatch):
        super().__init__(root, monkeypatch)
        self.set_list(root, (ALLOW, PASSED_ON, FULL, self.EVERYONE))

    def inherited(self, path):
        kept = PASSED_ON if stat.S_ISDIR(REAL.stat(path).st_mode) else 0
        entries = [
            (t, kept | INHERITED, r, who) for t, f, r, who in self.stored(path.parent)[2] if f & PASSED_ON
        ]
        return self.ME, False, entries

    def set_list(self, path, *entries, owner=ME):
        self.store(path, (owner, True, entries))

    def readers(self, path):
        """Of Alice, who is of the staff, and Bob. A folder does not guard its files here."""

        def reads(*names):
            deciding = (t for t, f, r, who in self.stored(path)[2] if who in names and r & 1 and not f & 0x8)
            return next(deciding, DENY) == ALLOW

        people = {"alice": (self.ALICE, self.STAFF, self.EVERYONE), "bob": (self.BOB, self.EVERYONE)}
        return {name for name, names in people.items() if reads(*names)}

    def descriptor(self, path, *, with_owner=True):
        def sid(who):
            return (
                b"\1\5\0\0\0\0\0\5" + struct.pack("<5I", 21, 7, 8, 9, who)
                if who
                else b"\1\1\0\0\0\0\0\1\0\0\0\0"
            )

        if self.read_error and self.read_error[0] == path:
            raise failure(self.read_error[1])
        owner, protected, entries = self.stored(path)
        body = b"".join(struct.pack("<BBHI", t, f, 8 + len(sid(w)), r) + sid(w) for t, f, r, w in entries)
        acl = struct.pack("<4H", 2, 8 + len(body), len(entries), 0) + body
        places = (20 + len(acl), 48 + len(acl)) if with_owner else (0, 0)
        head = struct.pack("<2H4I", 1, 0x8004 | 0x1000 * protected, *places, 0, 20)
        return head + acl + (sid(owner) + sid(self.STAFF)) * with_owner

    def take_descriptor(self, path, data, *, with_owner):
        def who_at(at):
            return struct.unpack_from("<I", data, at + 4 + 4 * data[at + 1])[0]

        _, control, owner_at, _, _, at = struct.unpack_from("<2H4I", data)
        owner, entries = who_at(owner_at) if with_owner else self.stored(path)[0], []
        if owner not in (self.ME, self.stored(path)[0]) and not self.may_give_away:
            raise failure(errno.EIO)
        count, at = struct.unpack_from("<H", data, at + 4)[0], at + 8
        for _ in range(count):
            kind, flags, size, rights = struct.unpack_from("<BBHI", data, at)
            entries.append((kind, flags, rights, who_at(at + 8)))
            at += size
        if not self.ignores_lists:
            self.store(path, (owner, bool(control & 0x1000), entries))


class SmbShare(_WindowsLists):
    """Modes are made up by the mount, and `chmod` only sets or lifts "read-only"."""

    mode = 0o755

    def __init__(self, root, monkeypatch):
        super().__init__(root, monkeypatch)
        self.mount = root, "cifs", f"//server/{root.name}", "rw"
        self.held_open, self._doomed = set(), []
        self.before_change = lambda *names: None
        """Called before each link, rename and removal. It may raise."""
        self.is_dead = False
        self.marks = {}
        """DOS attributes, by inode."""

    def on_stat(self, path, **options):
        if self.is_dead:
            raise self.is_dead
        found = super().on_stat(path, **options)
        fields, more = found.__reduce__()[1]
        mode = self.mode & (0o777 if found.st_mode & 0o200 else 0o555)
        return os.stat_result((stat.S_IFMT(found.st_mode) | mode, *fields[1:]), more)

    on_lstat = on_fstat = on_stat

    def on_chmod(self, path, mode, **_):
        REAL.chmod(path, 0o700 if mode & 0o222 else 0o500)

    on_fchmod = on_chmod

    def on_getxattr(self, path, name):
        if name in ("system.cifs_acl", "system.cifs_ntsd"):
            return self.descriptor(path, with_owner=name.endswith("ntsd"))
        if name == "user.cifs.dosattrib":
            marks = self.marks.get(REAL.stat(path).st_ino, ARCHIVE)
            return struct.pack("=I", marks | HIDDEN * path.name.startswith("."))
        if name.startswith("system."):
            raise failure(errno.ENOTSUP)
        return REAL.getxattr(path, name)

    def on_setxattr(self, path, name, value):
        if name in ("system.cifs_acl", "system.cifs_ntsd"):
            self.take_descriptor(path, value, with_owner=name.endswith("ntsd"))
        elif name == "user.cifs.dosattrib":
            if value != self.on_getxattr(path, name):  # as Samba has it
                [self.marks[REAL.stat(path).st_ino]] = struct.unpack("=I", value)
        elif name.startswith("system."):
            raise failure(errno.ENOTSUP)
        else:
            REAL.setxattr(path, name, value)

    def _change(self, path, *others):
        if self.is_dead:
            raise self.is_dead
        self.before_change(path, *others)
        self.stored(path)

    def on_open(self, path, *arguments, **options):
        if path in self._doomed:
            raise failure(errno.ENOENT)
        return REAL.open(path, *arguments, **options)

    def on_link(self, path, target):
        self._change(path, Path(target))
        REAL.link(path, target)

    def on_unlink(self, path):
        self._change(path)
        if not REAL.stat(path).st_mode & 0o200:
            # The client lifts "read-only" and hides the file, which its other names then show too.
            REAL.chmod(path, 0o700)
            self.marks[REAL.stat(path).st_ino] = HIDDEN
        if REAL.stat(path).st_ino in self.held_open:
            self._doomed.append(path)  # the name stays, and is taken, until the file is closed
        else:
            REAL.unlink(path)

    def on_rename(self, path, target):
        """If the server refuses, the client removes the target and tries again."""
        for is_last in (False, True):
            try:
                self._change(path, target := Path(target))
                if target.exists() and REAL.stat(target).st_ino in self.held_open:
                    raise failure(errno.EACCES)
                return REAL.rename(path, target)
            except PermissionError:
                if is_last or not target.exists():
                    raise
                self.on_unlink(target)
        return None

    on_replace = on_rename

    def close_all(self):
        self.held_open.clear()
        while self._doomed:
            REAL.unlink(self._doomed.pop())


class Windows(_WindowsLists):
    """A read-only file cannot be removed."""

    def __init__(self, root, monkeypatch):
        super().__init__(root, monkeypatch)
        for module in (access_lists, renaming):
            monkeypatch.setattr(module, "sys", SimpleNamespace(platform="win32"))
        monkeypatch.setattr(native_acl, "_library", lambda: self)

    def GetFileSecurityW(self, name, _parts, buffer, _size, _needed):
        buffer.raw = self.descriptor(Path(name) if Path(name).is_relative_to(self.root) else self.root)
        return True

    def SetFileSecurityW(self, name, _parts, data):
        self.take_descriptor(Path(name), data, with_owner=False)
        return True

    def on_unlink(self, path):
        if not REAL.stat(path).st_mode & 0o200:
            raise failure(errno.EACCES)
        REAL.unlink(path)


class NfsShare(Disk):
    """Version 4, from a server on which `chmod` leaves named entries in force. Entries are as for Windows."""

    has_lists = True
    ignores_lists = False

    def __init__(self, root, monkeypatch):
        super().__init__(root, monkeypatch)
        self.mount = root, "nfs4", f"server:/{root.name}", "rw"
        self.store(root, [])

    def inherited(self, path):
        kept = PASSED_ON if stat.S_ISDIR(REAL.stat(path).st_mode) else 0
        return [(t, kept, r, who) for t, f, r, who in self.stored(path.parent) if f & PASSED_ON]

    def named(self, path):
        return {who for kind, _, rights, who in self.stored(path) if kind == ALLOW and rights & 1}

    def on_listxattr(self, path):
        return super().on_listxattr(path) + ["system.nfs4_acl"] * self.has_lists

    def on_getxattr(self, path, name):
        if name != "system.nfs4_acl" or not self.has_lists:
            return REAL.getxattr(path, name.replace("system.", "unsupported."))
        mode = REAL.stat(path).st_mode
        entries = self.stored(path) + [
            (ALLOW, 0, (mode >> shift + 2 & 1) | (mode >> shift & 2) | (mode >> shift & 1) << 5, who)
            for who, shift in (("OWNER@", 6), ("GROUP@", 3), ("EVERYONE@", 0))
        ]
        return struct.pack(">I", len(entries)) + b"".join(
            struct.pack(f">4I{(len(who) + 3) // 4 * 4}s", t, f, r, len(who), who.encode())
            for t, f, r, who in entries
        )

    def on_setxattr(self, path, name, data):
        if name != "system.nfs4_acl":
            REAL.setxattr(path, name.replace("system.", "unsupported."), data)
            return
        named, mode, at = [], 0, 4
        while at < len(data):
            kind, flags, rights, length = struct.unpack_from(">4I", data, at)
            who, at = data[at + 16 : at + 16 + length].decode(), at + 16 + (length + 3) // 4 * 4
            if (shift := {"OWNER@": 6, "GROUP@": 3, "EVERYONE@": 0}.get(who)) is None:
                named.append((kind, flags, rights, who))
            else:
                mode |= ((rights & 1) << 2 | rights & 2 | rights >> 5 & 1) << shift
        if not self.ignores_lists:
            self.store(path, named)
            REAL.chmod(path, mode)


class MacOs(Disk):
    """An entry is a name, flags and rights. It holds whatever the mode."""

    PERMIT, REFUSE, PASSED_ON, READ, DELETE = 1, 2, 0x60, 0x2, 0x10
    ignores_lists = False

    def __init__(self, root, monkeypatch):
        super().__init__(root, monkeypatch)
        self.store(root, [])
        self._handles = [None]
        for module in (access_lists, attributes):
            monkeypatch.setattr(module, "sys", SimpleNamespace(platform="darwin"))
        monkeypatch.setattr(native_acl, "_library", lambda: self)

    def inherited(self, path):
        return [(who, f | 0x10, r) for who, f, r in self.stored(path.parent) if f & self.PASSED_ON]

    def named(self, path):
        return {who for who, flags, rights in self.stored(path) if flags & self.PERMIT and rights & self.READ}

    def _path(self, file):
        if not isinstance(file, int):
            return Path(os.fsdecode(file))
        return Path(REAL.readlink(f"/proc/self/fd/{file}"))

    def acl_get_file(self, file, _kind):
        path = self._path(file)
        if not (path.is_relative_to(self.root) and (entries := self.stored(path))):
            ctypes.set_errno(errno.ENOENT)
            return None
        body = b"".join(struct.pack(">16s2I", who.encode(), *rest) for who, *rest in entries)
        return self.acl_copy_int(struct.pack(">I32x2I", 0x012CC16D, len(entries), 0) + body)

    acl_get_fd_np = acl_get_file

    def acl_set_file(self, file, _kind, handle):
        entries = struct.iter_unpack(">16s2I", self._handles[handle.value][44:])
        if not self.ignores_lists:
            self.store(self._path(file), [(who.rstrip(b"\0").decode(), *rest) for who, *rest in entries])

    def acl_set_fd_np(self, file, handle, kind):
        self.acl_set_file(file, kind, handle)

    def acl_copy_int(self, data):
        self._handles.append(data)
        return len(self._handles) - 1

    def acl_init(self, _count):
        return self.acl_copy_int(bytes(44))

    def acl_size(self, handle):
        return len(self._handles[handle.value])

    def acl_copy_ext(self, buffer, handle, _size):
        buffer.raw = self._handles[handle.value]
        return len(buffer)

    def acl_free(self, handle):
        self._handles[handle.value] = None

    def fcopyfile(self, *_):
        return 0
