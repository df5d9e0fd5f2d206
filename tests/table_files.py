"""Small simulated tables, and the ways in which users save them."""

import csv
import gzip
import io

import pandas as pd

import pymc_gibbsfa as gfa


def read(path, format=None, **options):
    return gfa.read(path, format=format, **options)


def cells(text):
    return list(csv.reader(io.StringIO(text.strip("\n"))))


def as_text(rows, sep=",", end="\n", quoting=csv.QUOTE_MINIMAL):
    file = io.StringIO()
    csv.writer(file, delimiter=sep, lineterminator=end, quoting=quoting).writerows(rows)
    return file.getvalue()


def _excel(rows):
    file = io.BytesIO()
    typed = [
        [int(x) if x.isdigit() else x for x in row] for row in _padded([["Survey"], [], *rows])
    ]
    with pd.ExcelWriter(file, engine="openpyxl") as book:
        pd.DataFrame(["Simulated data."]).to_excel(book, sheet_name="a", header=False, index=False)
        pd.DataFrame(typed).to_excel(book, sheet_name="b", header=False, index=False, startcol=1)
    return file.getvalue()


def _parquet(rows):
    return pd.read_csv(io.StringIO(as_text(rows))).to_parquet()


def _padded(rows):
    return [row + [""] * (len(rows[-1]) - len(row)) for row in rows]


# From a file's name to the content that it gives the rows.
SAVINGS = {
    "plain.csv": as_text,
    "tabs.csv": lambda rows: as_text(rows, "\t"),
    "semicolons.CSV": lambda rows: as_text(rows, ";", "\r\n"),
    "spaces.txt": lambda rows: as_text(rows, " ", quoting=csv.QUOTE_ALL),
    "old_mac.tsv": lambda rows: as_text(rows, "\t", "\r").rstrip("\r"),
    "quoted.csv": lambda rows: as_text(rows, quoting=csv.QUOTE_ALL),
    "marked.csv": lambda rows: "\ufeff" + as_text(rows),
    "roomy.csv": lambda rows: as_text([[f" {x} " for x in row] for row in rows]),
    "capitals.csv": lambda rows: as_text([[x.upper() for x in rows[0]], *rows[1:]]),
    "gaps.csv": lambda rows: as_text([[], *rows[:2], [""] * 3, *rows[2:], [" "], []]),
    "title.csv": lambda rows: as_text(_padded([["Survey 2016"], [], *rows])),
    "bare_title.tsv": lambda rows: "Survey, 2016 (simulated)\n" + as_text(rows, "\t"),
    "comments.csv": lambda rows: '# by hand, 5" grid\n#\n' * 150 + as_text(rows) + "# end\n",
    "trailing.csv": lambda rows: as_text([[*row, ""] for row in rows]),
    "packed.csv.gz": lambda rows: gzip.compress(as_text(rows).encode()),
    "book.xlsx": _excel,
    "columns.parquet": _parquet,
}


def write(folder, content, name="table.csv"):
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path
