"""Plain views of data sets, to compare with answers written out by hand."""

from math import isnan

import xlsxwriter

from mildm_core.numerics import dense


def instances(dataset):
    """Each bag as lists of numbers and nominal values, with None for a missing one."""

    def value(feature, number):
        if isnan(number):
            return None
        return feature.values[int(number)] if feature.kind == "nominal" else number

    return [
        [list(map(value, dataset.features, row, strict=False)) for row in dense(bag).tolist()]
        for bag in dataset.bags
    ]


def bags(dataset):
    return list(zip(dataset.ids, dataset.labels, instances(dataset), strict=True))


def names(dataset):
    return [feature.name for feature in dataset.features]


def says(dataset, *words):
    return any(all(word in note for word in words) for note in dataset.notes)


def save_workbook(path, corner=(0, 0), **sheets):
    with xlsxwriter.Workbook(path, {"default_date_format": "yyyy-mm-dd"}) as book:
        for title, rows in sheets.items():
            sheet = book.add_worksheet(title)
            for number, row in enumerate(rows):
                sheet.write_row(corner[0] + number, corner[1], row)
    return path
