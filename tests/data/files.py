"""Tables saved as files, by libraries other than those that read them."""

import io
import zipfile
from datetime import date, time, timedelta

import openpyxl
import xlwt
from odf import opendocument, style, table, text


def as_bytes(save):
    save(file := io.BytesIO())
    return file.getvalue()


def zipped(files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(file := io.BytesIO(), "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


def rezipped(content, change):
    with zipfile.ZipFile(io.BytesIO(content)) as old:
        return zipped({name: change(old.read(name)) for name in old.namelist()})


def xlsx(hidden=(), **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name in hidden else "visible"
        for row in rows:
            sheet.append(row)
    return as_bytes(book.save)


def xls(hidden=(), **sheets):
    formats = {date: "yyyy-mm-dd", time: "h:mm", timedelta: "[h]:mm:ss"}
    styles = {kind: xlwt.easyxf(num_format_str=code) for kind, code in formats.items()}
    book = xlwt.Workbook()
    for name, rows in sheets.items():
        sheet = book.add_sheet(name)
        sheet.visibility = int(name in hidden)
        for i, row in enumerate(rows):
            for j, cell in enumerate(row):
                value = cell / timedelta(1) if isinstance(cell, timedelta) else cell
                sheet.write(i, j, value, styles.get(type(cell), xlwt.Style.default_style))
    return as_bytes(book.save)


def ods(hidden=(), **sheets):
    book = opendocument.OpenDocumentSpreadsheet()
    for name, rows in sheets.items():
        look = style.Style(name=f"of{name}", family="table")
        look.addElement(style.TableProperties(display=name not in hidden))
        book.automaticstyles.addElement(look)
        book.spreadsheet.addElement(sheet := table.Table(name=name, stylename=look))
        for row in rows:
            sheet.addElement(line := table.TableRow())
            for cell in row or [None]:
                line.addElement(_ods_cell(cell))
    return as_bytes(book.save)


def _ods_cell(value):
    match value:
        case None:
            return table.TableCell()
        case bool():
            return table.TableCell(valuetype="boolean", booleanvalue=value)
        case int() | float():
            return table.TableCell(valuetype="float", value=value)
        case date():
            return table.TableCell(valuetype="date", datevalue=value.isoformat())
        case time():
            return table.TableCell(valuetype="time", timevalue=f"PT{value:%HH%MM%S}S")
        case timedelta():
            hours, minutes = divmod(value // timedelta(minutes=1), 60)
            return table.TableCell(valuetype="time", timevalue=f"PT{hours:02}H{minutes:02}M00S")
    cell = table.TableCell(valuetype="string")
    cell.addElement(text.P(text=value))
    return cell


def arff(frame):
    def declared(column):
        labels = ",".join(map(repr, column.unique().tolist()))
        return "numeric" if column.dtype.kind in "if" else f"{{{labels}}}"

    names = (f"@attribute {name} {declared(column)}" for name, column in frame.items())
    rows = (",".join(map(repr, row)) for row in frame.to_numpy().tolist())
    return "\n".join(["@relation t", *names, "@data", *rows]).encode()
