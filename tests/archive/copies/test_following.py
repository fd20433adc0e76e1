"""What becomes of a copy when its original changes."""

import json
import os
import signal
import stat
import struct

import pikepdf
import pytest
from support.containers import locked_zip, scanned_pdf
from support.scans import scan
from support.servers import wait_until
from support.small_pdfs import put, text_pdf

from ocrtriage.archive.copies import folder
from ocrtriage.archive.copies.access import Permissions, narrowed

pytestmark = pytest.mark.usefixtures("recorded_readings")


@pytest.fixture
def out(archive):
    return archive.root / "out"


def modes(out):
    files = (path for path in out.rglob("*") if path.is_file())
    return {str(path.relative_to(out)): stat.S_IMODE(path.stat().st_mode) for path in files}


def test_copies_follow_every_change(archive, out):
    names = ("redacted", "encrypted", "private", "renamed", "zipped", "deleted")
    paths = {name: archive.add(f"sub/{name}.pdf", scanned_pdf(name)) for name in names}
    archive.folder.chmod(0o755)
    archive.scan().run("ocr", "--output", out)
    assert modes(out) == {f"sub/{name}.pdf": 0o644 for name in names}
    before = (out / "sub/renamed.pdf").read_bytes()

    paths["redacted"].write_bytes(text_pdf())
    with pikepdf.open(paths["encrypted"], allow_overwriting_input=True) as pdf:
        pdf.save(encryption=pikepdf.Encryption(user="unknown", owner="unknown"))
    paths["private"].chmod(0o600)
    paths["renamed"].rename(archive.folder / "new name.pdf")
    archive.add("safe.zip", locked_zip("sesame", ("a.pdf", paths["zipped"].read_bytes())))
    paths["zipped"].unlink()
    paths["deleted"].unlink()
    archive.scan("--password-file", put(archive.root / "passwords", b"sesame"))
    orphan = f"{out}/sub/deleted.pdf"
    status = json.loads(archive.run("status", "--json").stdout)
    assert (status["copies"]["outdated"], status["copies"]["of_deleted_originals"]) == (4, [orphan])

    summary = archive.run("ocr", "--output", out).stdout
    assert modes(out) == {"sub/private.pdf": 0o600, "new name.pdf": 0o644, "sub/deleted.pdf": 0o644}
    assert (out / "new name.pdf").read_bytes() == before
    assert "Moved 1 " in summary and "Withdrew 3 " in summary
    assert orphan in summary and orphan in archive.run("status").stdout

    paths["private"].unlink()
    assert "Removed 2 " in archive.scan().run("ocr", "--prune").stdout
    assert os.listdir(out) == ["new name.pdf"]


def test_an_unmounted_share_costs_no_copy_and_a_moved_one_keeps_them_in_place(archive, out):
    archive.add("a.pdf", scanned_pdf())
    archive.scan().run("ocr", "--output", out)
    moved = archive.folder.rename(archive.root / "moved")
    archive.run("scan", archive.folder, code=1)
    archive.run("ocr", "--output", out, "--prune")
    assert list(modes(out)) == ["a.pdf"]
    archive.run("scan", moved)
    assert "1 already up to date" in archive.run("ocr", "--output", out, "--prune").stdout
    assert list(modes(out)) == ["a.pdf"]


def test_a_copy_that_has_become_the_original_is_never_withdrawn(archive, out):
    original = archive.add("a.pdf", scanned_pdf())
    archive.scan().run("ocr", "--output", out)
    original.unlink()
    original.symlink_to(out / "a.pdf")
    archive.scan().run("ocr", "--output", out, "--prune")
    assert original.read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize("landed", [False, True])
def test_after_an_interruption_only_the_copy_itself_counts_as_ours(archive, out, monkeypatch, landed):
    def interrupt(source, target):
        if landed:
            source.rename(target)
        raise KeyboardInterrupt

    archive.add("a.pdf", scanned_pdf())
    with monkeypatch.context() as patch:
        patch.setattr(folder, "rename_if_free", interrupt)
        archive.scan().run("ocr", "--output", out, code=1)
    if landed:
        assert "1 already up to date" in archive.run("ocr", "--output", out).stdout
    else:
        put(out / "a.pdf", text_pdf())
        assert "did not write" in archive.run("ocr", "--output", out, code=1).stderr
        assert (out / "a.pdf").read_bytes() == text_pdf()


def test_a_kill_leaves_nothing_of_a_locked_file_decrypted(archive, out):
    archive.add(
        "a.pdf",
        scan(*[("The harbour board", "met on Monday")] * 8),
        encryption=pikepdf.Encryption(user="sesame", owner="x"),
    )
    passwords = "--password-file", put(archive.root / "passwords", b"sesame")
    archive.scan(*passwords)
    (temporary := archive.root / "tmp").mkdir()
    arguments = "ocr", "--catalog", archive.catalog, "--output", out, *passwords
    with archive.cli.start(*arguments, env={"TMPDIR": str(temporary)}) as process:
        wait_until(lambda: any(out.glob(".*/*")) or process.poll() is not None)
        process.kill()
    assert process.returncode == -signal.SIGKILL and not (out / "a.pdf").exists()
    assert not any(temporary.iterdir())
    for path in archive.root.rglob("*"):
        assert not path.is_file() or b"JFIF" not in path.read_bytes()
    archive.run("ocr", "--output", out, *passwords)
    assert os.listdir(out) == ["a.pdf"]


def test_a_closed_archive_folder_keeps_its_copies_closed_in_an_open_one(archive, out):
    archive.add("a.pdf", scanned_pdf()).chmod(0o644)
    out.mkdir(0o755)
    for folder_mode, expected in ((0o700, 0o600), (0o750, 0o640), (0o755, 0o644)):
        archive.folder.chmod(folder_mode)
        archive.scan().run("ocr", "--output", out)
        assert modes(out) == {"a.pdf": expected}


def test_permissions_that_the_user_narrowed_stay_narrow(archive, out):
    original = archive.add("sub/a.pdf", scanned_pdf())
    original.chmod(0o664)
    archive.scan().run("ocr", "--output", out)
    (out / "sub/a.pdf").chmod(0o640)
    archive.run("ocr", "--output", out)
    assert modes(out) == {"sub/a.pdf": 0o640}
    original = original.rename(original.with_name("b.pdf"))
    archive.scan().run("ocr")
    archive.sql("UPDATE copies SET recipe = 'outdated'")
    assert "Wrote 1 " in archive.run("ocr", "--output", out).stdout
    assert modes(out) == {"sub/b.pdf": 0o640}
    original.chmod(0o604)
    archive.run("ocr")
    assert modes(out) == {"sub/b.pdf": 0o600}


def test_a_folder_that_the_user_closed_stays_closed(archive, out):
    archive.add("sub/a.pdf", scanned_pdf())
    archive.scan().run("ocr", "--output", out)
    (out / "sub").chmod(0o700)
    archive.run("ocr", "--output", out)
    assert stat.S_IMODE((out / "sub").stat().st_mode) == 0o700


def test_a_copy_stays_readable_to_its_owner(archive, out):
    original = archive.add("a.pdf", scanned_pdf())
    archive.scan().run("ocr", "--output", out)
    for mode, expected in ((0o000, 0o400), (0o644, 0o644)):
        original.chmod(mode)
        archive.run("ocr")
        assert modes(out) == {"a.pdf": expected}


def test_an_orphan_is_narrowed_with_its_folder_and_never_widened_by_a_namesake(archive, out):
    original = archive.add("sub/a.pdf", scanned_pdf())
    archive.scan().run("ocr", "--output", out)
    original.unlink()
    archive.add("other.pdf", text_pdf())
    original.parent.chmod(0o700)
    archive.scan().run("ocr")
    assert modes(out) == {"sub/a.pdf": 0o600}
    original.parent.chmod(0o755)
    archive.add("sub/a.pdf", text_pdf())
    archive.scan().run("ocr")
    assert modes(out) == {"sub/a.pdf": 0o600}


def test_an_access_list_of_the_output_folder_does_not_widen_a_copy(archive, out):
    entries = [(1, 7, -1), (2, 7, 4321), (4, 5, -1), (16, 7, -1), (32, 0, -1)]  # user 4321 may do anything
    out.mkdir()
    try:
        acl = struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)
        os.setxattr(out, "system.posix_acl_default", acl)
    except (OSError, AttributeError):
        pytest.skip("no access lists here")
    archive.add("a.pdf", scanned_pdf()).chmod(0o640)
    archive.scan().run("ocr", "--output", out)
    assert "system.posix_acl_access" not in os.listxattr(out / "a.pdf")


@pytest.mark.parametrize(
    ("own", "folders", "expected"),
    [
        (Permissions(0o664, 1, 2), [Permissions(0o711, 9, 9)], Permissions(0o664, 1, 2)),
        (Permissions(0o664, 1, 2), [Permissions(0o750, 9, 2)], Permissions(0o660, 1, 2)),
        (Permissions(0o664, 1, 2), [Permissions(0o750, 9, 3)], Permissions(0o640, -1, 3)),
        (Permissions(0o660, 1, 2), [Permissions(0o750, 1, 3)], Permissions(0o600, 1, 3)),
        (
            Permissions(0o644, 1, 2),
            [Permissions(0o750, 1, 2), Permissions(0o750, 1, 3)],
            Permissions(0o600, 1),
        ),
        (Permissions(0o644, 1, 2), [Permissions(0o705, 9, 2)], Permissions(0o600)),
        (Permissions(0o644, 1, 2), [Permissions(0o755, 1, 2, b"a list")], Permissions(0o600, 1)),
    ],
)
def test_folders_narrow_a_files_access(own, folders, expected):
    assert narrowed(own, folders) == expected
