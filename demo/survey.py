"""A made-up survey, as Japanese Excel saves one: `python -m demo.survey` writes survey.csv."""

import csv
import io
import sys
from datetime import datetime
from pathlib import Path

from demo.reviews import stream_of

_ANSWERS = 1500


def survey() -> bytes:
    with io.StringIO() as file:
        table = csv.writer(file)
        table.writerow(["回答日", "宿", "満足度", "性別", "年代", "感想"])
        for review in stream_of(_ANSWERS):
            day = f"{datetime.fromisoformat(review['time']):%Y/%m/%d}"
            guest = review["guest"]
            declared = [guest["gender"], f"{guest['age'] // 10 * 10}代"] if guest else ["", ""]
            table.writerow([day, review["hotel"], review["rating"], *declared, review["text"]])
        return file.getvalue().encode("cp932")


if __name__ == "__main__":
    path, content = Path("survey.csv"), survey()
    if path.exists() and path.read_bytes() != content:
        sys.exit(f"{path} exists and is not the made-up survey. Move it away first.")
    path.write_bytes(content)
