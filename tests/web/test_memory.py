import numpy as np

from vestigia.web.memory import Recent


def test_the_pair_stays_over_budget_and_room_is_made_for_the_next_picture():
    recent, made = Recent(10, budget_bytes=100), []

    def look(*names):
        for name in names:
            recent.get(name, lambda name=name: made.append(name) or np.zeros(60, np.uint8))

    look("photograph", "probe", "first", "first", "probe")
    recent.make_room()
    look("second", "probe", "first", "photograph")
    assert made == ["photograph", "probe", "first", "second", "first", "photograph"]
