import random

import pytest
from small_faq import GIFT, ROWS, as_table, entry_of, first_answer, table, write_csv

from askroute import Archive
from askroute.errors import InputError


def changed(rows, match, **fields):
    return [row | fields if match in row.values() else row for row in rows]


def counts(result):
    return len(result.added), len(result.updated), len(result.removed), len(result.conflicts)


@pytest.fixture
def local(folder):
    with Archive.open(folder) as opened:
        yield opened


@pytest.fixture
def sync(local, tmp_path):
    return lambda rows, **options: local.sync(write_csv(tmp_path / "faq.csv", rows), **options)


def test_the_files_changes_apply_and_the_archives_stay(archive, tmp_path):
    refund = entry_of(archive, "I want my money back").answer_id
    extra = {"question": "Refund please", "answer": "Refunds take five days.", "category": "billing"}
    archive.add([extra])
    archive.edit(entry_of(archive, "I lost my card").answer_id, answer="Call us.")
    rows = changed([*ROWS[:-1], GIFT], "billing", answer="Refunds take a day.")
    file, before = write_csv(tmp_path / "faq (2).csv", rows), table(archive)

    assert counts(archive.sync(file, dry_run=True)) == (1, 2, 1, 0)
    assert table(archive) == before
    assert counts(archive.sync(file)) == (1, 2, 1, 0)
    expected = changed([*rows, extra | {"answer": "Refunds take a day."}], "cards/lost", answer="Call us.")
    assert table(archive) == as_table(expected)
    assert archive.ask("Refund please").answers[0].id == refund
    assert first_answer(archive, "Refund please") == "Refunds take a day."
    assert counts(archive.sync(file)) == (0, 0, 0, 0)


def test_a_conflict_is_listed_until_the_sides_agree(local, sync):
    lost = entry_of(local, "I lost my card").answer_id
    local.edit(lost, answer="Call us.")
    rows = changed(ROWS, "cards/lost", answer="Write to us.")
    for _ in range(2):
        (conflict,) = sync(rows).conflicts
        assert (conflict.answer_id, conflict.in_file, conflict.in_archive) == (
            lost,
            "Write to us.",
            "Call us.",
        )
        assert local.answers()[lost] == "Call us."
    local.edit(lost, answer="Write to us.")
    assert counts(sync(rows)) == (0, 0, 0, 0)
    assert counts(sync(ROWS)) == (0, 2, 0, 0)


def test_different_fields_of_one_row_merge(local, sync):
    local.edit(entry=entry_of(local, "I lost my card").id, question="I have lost my card")
    rows = changed(ROWS, "I lost my card", category="urgent")
    assert counts(sync(rows)) == (0, 1, 0, 0)
    assert entry_of(local, "I have lost my card").category == ("urgent",)
    assert counts(sync(changed(rows, "urgent", question="Card lost"))) == (0, 0, 0, 1)
    assert local.count() == 8


def test_what_the_archive_removed_stays_removed(local, sync):
    local.remove([entry_of(local, "I lost my card").answer_id])
    assert counts(sync(ROWS)) == (0, 0, 0, 0)
    assert counts(sync([*ROWS, ROWS[0] | {"question": "Card gone"}])) == (0, 0, 0, 1)
    assert counts(sync(changed(ROWS, "cards/lost", answer="Write to us."))) == (0, 0, 0, 1)
    assert table(local) == as_table(ROWS[2:])


def test_what_the_archive_changed_is_not_removed(local, sync):
    local.edit(entry_of(local, "I lost my card").answer_id, answer="Call us.")
    local.add([ROWS[2] | {"question": "No card yet"}])
    assert counts(sync(ROWS[4:])) == (0, 0, 0, 4)
    assert local.count() == 9


def test_each_file_answers_only_for_its_own_rows(tmp_path):
    cards, rest = write_csv(tmp_path / "cards.csv", ROWS[:5]), write_csv(tmp_path / "rest.csv", ROWS[4:])
    with Archive.build([cards, rest], tmp_path / "faq", effort="fast") as archive:
        assert counts(archive.sync(write_csv(cards, ROWS[1:4]))) == (0, 0, 1, 0)
        assert counts(archive.sync(write_csv(tmp_path / "new.csv", [GIFT, ROWS[-1]]))) == (1, 0, 0, 0)
        assert table(archive) == as_table([*ROWS[1:], GIFT])


def test_a_skipped_row_or_an_empty_table_removes_nothing(local, sync):
    rows = changed(ROWS, "I lost my card", question="")
    assert counts(sync(rows, skip_bad_rows=True)) == (0, 0, 0, 1)
    with pytest.raises(InputError):
        local.sync([])
    assert table(local) == as_table(ROWS)


def test_an_export_syncs_back_unchanged(local, tmp_path):
    lost = entry_of(local, "I lost my card")
    local.edit(entry=lost.id, question="Card lost", answer="Call us.", category="urgent")
    local.add([GIFT])
    local.export(tmp_path / "out.xlsx")
    before = local.entries()
    assert counts(local.sync(tmp_path / "out.xlsx")) == (0, 0, 0, 0)
    assert local.entries() == before


@pytest.mark.parametrize("seed", range(4))
def test_an_unedited_archive_always_comes_to_equal_its_file(local, sync, seed):
    chance, rows = random.Random(seed), list(ROWS)
    choices = {"question": "abcdefghij", "answer": "ABCDE", "category": ["x", "y", "x/z"]}
    for _ in range(25):
        for _ in range(chance.randint(1, 4)):
            new = {name: chance.choice(values) for name, values in choices.items()}
            name, at = chance.choice(list(new)), chance.randrange(len(rows))
            rows = chance.choice(
                [
                    [*rows, new],
                    [*rows[:at], *rows[at + 1 :]] or rows,
                    [*rows[:at], rows[at] | {name: new[name]}, *rows[at + 1 :]],
                    changed(rows, rows[at]["answer"], answer=new["answer"]),
                    chance.sample(rows, len(rows)),
                ]
            )
        assert sync(rows).conflicts == []
        assert table(local) == sorted(set(as_table(rows)))
        assert set(local.answers().values()) == {row["answer"] for row in rows}
