"""Taking a table out of a gzip or zip file, within the limit on its unpacked size."""

import gzip
import io
from pathlib import PurePosixPath
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

from gbt import limits
from gbt.data.errors import DataError
from gbt.data.files.refusals import check_zipped_document, damage_refused
from gbt.data.files.sizes import MEGABYTE, check_unpacked_size
from gbt.data.notes import Note
from gbt.data.phrases import listed

#: For picking tables out of a folder or a zip file. How one is read depends on its content alone.
SUFFIXES = (
    *(".csv", ".tsv", ".tab", ".txt", ".data", ".dat", ".arff", ".gz", ".zip"),
    *(".xlsx", ".xlsm", ".xls", ".ods", ".parquet", ".feather", ".arrow"),
)
GZIP, ZIP = b"\x1f\x8b", (b"PK\x03\x04", b"PK\x05\x06")
BEST_DEFLATE_RATIO = 1032


def unpacked(content: bytes) -> tuple[bytes, list[Note]]:
    """The table's own file. A workbook is a zip file too, and stays as it is."""
    content, notes = _gunzipped(content), list[Note]()
    if _is_archive(content):
        with damage_refused("The zip file is damaged or cut short: compress it again."):
            archive = ZipFile(io.BytesIO(content))
            table, notes = _only_table(archive)
            content = _gunzipped(read_part(archive, table))
        if _is_archive(content):
            raise DataError("The zip file holds another zip file: unpack it, and bring the table.")
    return content, notes


def read_part(archive: ZipFile, part: ZipInfo) -> bytes:
    check_unpacked_size(part.file_size)
    # Other methods are unpacked all at once, whatever size is asked for.
    if part.flag_bits & 1 or part.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise DataError("The zip file has a password or an unusual compression: unpack it first.")
    with archive.open(part) as file:
        return file.read(part.file_size)


def _gunzipped(content: bytes) -> bytes:
    if not content.startswith(GZIP):
        return content
    # The quick refusal: a file ends with its size, unless it was cut short and that is noise.
    if (declared := int.from_bytes(content[-4:], "little")) <= len(content) * BEST_DEFLATE_RATIO:
        check_unpacked_size(declared)
    with damage_refused("The gzip file is damaged or cut short: compress it again."):
        content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(
            limits.MAX_UNPACKED_MB * MEGABYTE + 1
        )
    check_unpacked_size(len(content))
    return content


def _is_archive(content: bytes) -> bool:
    if not content.startswith(ZIP):
        return False
    with damage_refused("The workbook or zip file is damaged or cut short: save it again."):
        parts = ZipFile(io.BytesIO(content)).namelist()
    check_zipped_document(parts)
    return not {"[Content_Types].xml", "xl/workbook.xml", "META-INF/manifest.xml"} & set(parts)


def _only_table(archive: ZipFile) -> tuple[ZipInfo, list[Note]]:
    """macOS adds hidden files, and publishers add a description and a licence."""
    files = {
        path: part
        for part in archive.infolist()
        if not part.is_dir()
        and not (path := PurePosixPath(part.filename)).name.startswith((".", "~$"))
        and "__MACOSX" not in path.parts
    }
    if not files:
        raise DataError("The zip file is empty: choose one with a table in it.")
    tables = [path for path in files if path.suffix.lower() in SUFFIXES] or list(files)
    tables = [path for path in tables if not _is_description(path)] or tables
    if len(tables) > 1:
        raise DataError(f"The zip file holds {listed(tables, 5)}: unpack it, and bring one table.")
    others = tuple(path.name for path in files if path != tables[0])
    return files[tables[0]], [Note("zip", tables[0].name, others)] if others else []


def _is_description(path: PurePosixPath) -> bool:
    words = ("readme", "licen", "citation", "description")
    return path.suffix.lower() in ("", ".txt", ".md") and any(w in path.stem.lower() for w in words)
