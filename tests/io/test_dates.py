from datetime import date, datetime

import numpy as np
import pytest

from interlign.io.dates import BLANK, UNREADABLE, parse_days

DAY = date(2024, 3, 13).toordinal()


@pytest.mark.parametrize(
    "value",
    [
        *("2024-03-13", "2024/3/13", "2024.03.13 10:00", "2024-03-13T23:00:00-05:00", "20240313"),
        *("13 Mar 2024", "March 13, 2024", "13-Mar-24", "Wed, 13 Mar 2024 10:00:00 GMT"),
        *("13/03/2024", "3/13/2024 9:00", "13.03.24", "2024年3月13日", "2024. 3. 13."),
        *("2024031310", "202403131030", 20240313103059, "20240313T103000Z", 20240313.0),
        *(1710325800, "1710325800.5", 1710325800000, 1710325800 * 10**9),
        *(date(2024, 3, 13), datetime(2024, 3, 13, 5), np.datetime64("2024-03-13T10:00")),
    ],
)
def test_spellings(value):
    assert parse_days([value, None, " "]).ordinals.tolist() == [DAY, BLANK, BLANK]


@pytest.mark.parametrize(
    "value", ["01/02/2024", "1 2 2024", "13-03-24", "March 2024", 2024, "Monday", "2024-02-30", "x"]
)
def test_what_is_not_one_day_is_an_error(value):
    days = parse_days(["2024-03-13", value])
    assert days.ordinals.tolist() == [DAY, UNREADABLE]
    assert repr(str(value)) in days.errors[1]


def test_the_column_settles_what_one_value_leaves_open():
    assert parse_days(["03/04/2024", "13/03/2024"]).ordinals[0] == date(2024, 4, 3).toordinal()
    assert parse_days(["03/04/2024", "03/13/2024"]).ordinals[0] == date(2024, 3, 4).toordinal()
    assert parse_days([2024031310, 1710325800]).ordinals[0] == date(2034, 2, 20).toordinal()
