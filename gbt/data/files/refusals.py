"""Saying why a file is not read: it is in another format, or it is damaged."""

import codecs
import re
from collections.abc import Iterator
from contextlib import contextmanager

from gbt.data.errors import DataError

#: What is read, in the words of every message and help text.
FORMATS = "CSV or other text, xlsx, xls, ods, ARFF, Parquet or Feather"
NOT_A_TABLE = f"This file is not a table: bring {FORMATS}."

#: How the files begin that people bring by mistake.
SIGNATURES = {
    "an SPSS file": rb"\$FL[23]@\(#\)|(?s:.{40})ASCII SPSS PORT FILE",
    "a Stata file": rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01\0",
    "a SAS file": rb"\0{12}\xc2\xea\x81|HEADER RECORD\*{7}LIB",
    "an R data file": rb"RD[ABX][23]\n|X\n\0\0\0[\x02\x03]",
    "a MATLAB file": rb"MATLAB \d\.\d MAT-file",
    "an HDF5 or NetCDF file": rb"\x89HDF|CDF[\x01\x02\x05]",
    "a NumPy file": rb"\x93NUMPY",
    "a Python pickle": rb"\x80[\x02-\x05]",
    "an SQLite database": rb"SQLite format 3\0",
    "an Access database": rb"\0\x01\0\0Standard (Jet|ACE)",
    "an Avro file": rb"Obj\x01",
    "a LIBSVM file": rb"(?=(?s:.*):\d[.\s])(?:[-+\d.]+(?: \d+:[-+\d.e]+)+\s+){2}",  # Not 8:30.
    "a Git LFS pointer to a file": rb"version https://git-lfs",
    "a PDF document": rb"%PDF-",
    "an RTF document": rb"\{\\rtf",
    "a picture": rb"\x89PNG|\xff\xd8\xff|GIF8[79]a",
    "a 7z archive": rb"7z\xbc\xaf",
    "a RAR archive": rb"Rar!\x1a",
    "a tar archive": rb"(?s:.{257})ustar[\0 ][0 ]",
    "a bzip2 archive": rb"BZh\d1AY&SY",
    "an xz archive": rb"\xfd7zXZ",
    "a Zstandard archive": rb"\x28\xb5\x2f\xfd",
    "a JSON file": rb'\s*(\{\s*["}]|\[\s*[{\[])',
    "a web page": rb"(?is)\s*(<[?!][^>]*>\s*)*<(!doctype html|html|table|meta|head)",
    "an XML file": rb"\s*<[?!]",
}
#: How models' files begin. They come before `SIGNATURES`, which would take two of them for JSON.
MODELS = {
    "a LightGBM model": rb"tree\r?\nversion=",
    "an XGBoost model": rb'\s*\{\s*"learner"\s*:\s*\{|\{[iUIlL](?s:.{1,8})learner\{',
    "a CatBoost model": rb'\s*\{\s*"(features_info|model_info|ctr_data)"\s*:\s*\{',
}
#: The parts that mark documents which are zip files inside.
ZIPPED_DOCUMENTS = {
    "a binary workbook (xlsb)": r"xl/workbook\.bin",
    "a Word document": r"word/document\.xml",
    "a PowerPoint presentation": r"ppt/presentation\.xml",
    "an Apple Numbers or Pages document": r"Index/Document\.iwa",
}
#: Arrow passes on some failures to allocate, or to start a thread, as errors of other types.
SHORTAGE = re.compile(r"(?i)out of memory|bad_alloc|allocation[ _](error|failed)|launch worker")


def other_format(name: str) -> DataError:
    remedy = "unpack it first" if name.endswith("archive") else "save its table as CSV"
    return DataError(f"This is {name}, which is not read: {remedy}.")


def model_kind(content: bytes) -> str | None:
    start = content[:1000].removeprefix(codecs.BOM_UTF8)
    return next((name for name, signature in MODELS.items() if re.match(signature, start)), None)


def check_signature(start: bytes) -> None:
    if kind := model_kind(start):
        raise DataError(
            f"This is {kind}, not a table: upload it on Your data as it is, or open it with "
            "gbt.load_model."
        )
    for name, signature in SIGNATURES.items():
        if re.match(signature, start[:1000]):
            raise other_format(name)


def check_zipped_document(parts: list[str]) -> None:
    for name, part in ZIPPED_DOCUMENTS.items():
        if any(re.fullmatch(part, each) for each in parts):
            raise other_format(name)


@contextmanager
def damage_refused(message: str) -> Iterator[None]:
    """On broken bytes, a library may raise anything. Lack of memory is not the file's fault."""
    try:
        yield
    except DataError, MemoryError:
        raise
    except Exception as error:
        raise (MemoryError() if SHORTAGE.search(str(error)) else DataError(message)) from error
