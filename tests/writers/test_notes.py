import random

from kakite.writers.notes import Note, Notes, layout

LAYOUT = layout(1, 2)


def packed(writer, time):
    return LAYOUT.pack(writer, time, 0, 0, 0, 0, 0, 0, b"", b"")


def check(notes, expected, writers):
    assert {at: x for at, x in enumerate(notes.packed(), notes.first) if any(x)} == expected
    owners = {number: Note._make(LAYOUT.unpack(note)).writer for number, note in expected.items()}
    assert notes.writers == len(set(owners.values()))
    for writer in writers[:60]:
        own = [number for number in reversed(expected) if owners[number] == writer]
        assert list(notes.of(writer)) == own


def test_notes_are_found_by_writer_after_any_changes_and_after_a_restore():
    rng, notes, expected = random.Random(0), Notes(LAYOUT), {}
    # Many of these share a bucket.
    writers = [rng.randrange(1, 300) + (rng.randrange(8) << 40) for _ in range(1500)]
    for step in range(30_000):
        if (draw := rng.random()) < 0.6 or not expected:
            writer = rng.choice(writers)
            expected[notes.end] = packed(writer, step)
            notes.add(writer, expected[notes.end], is_new_writer=not notes.of(writer))
        elif draw < 0.75:
            number = rng.randrange(notes.first - 2, notes.end + 2)
            assert notes.remove(number) == bool(expected.pop(number, None))
        else:
            expected.pop(notes.first, None)
            notes.remove_first()
        if step % 5000 == 4999:
            check(notes, expected, writers)
            restored = Notes(LAYOUT, notes.first)
            for number, note in enumerate(notes.packed(), notes.first):
                restored.put(number, note)
            restored.index(notes.end)
            check(notes := restored, expected, writers)
