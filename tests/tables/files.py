"""Files built in memory."""

import io

import openpyxl


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return saved(book.save)


def saved(write, **options):
    file = io.BytesIO()
    write(file, **options)
    return file.getvalue()
