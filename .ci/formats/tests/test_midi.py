import io

from mido import Message, MetaMessage, MidiFile, MidiTrack

from .support import FormatTest

END = {"delta": 0, "event": {"meta": {"body": "end_of_track"}}}


def note(key, delta=0, channel=0):
    return {
        "delta": delta,
        "event": {"message": {"kind": "NoteOn", "channel": channel, "key": key, "velocity": 64}},
    }


def song(*tracks):
    tracks = [{"events": [*events, END]} for events in tracks]
    return {"arrangement": "Simultaneous", "division": 96, "tracks": tracks, "trailer": ""}


def saved(*messages):
    MidiFile(tracks=[MidiTrack(messages)]).save(file=(out := io.BytesIO()))
    return out.getvalue()


def notes(file):
    tracks = MidiFile(file=io.BytesIO(file)).tracks
    return [[(each.channel, each.note, each.time) for each in track if not each.is_meta] for track in tracks]


class Midi(FormatTest):
    name = "midi"

    def test_a_song_from_nothing(self):
        deltas = [0, 127, 128, 16383, 16384, 0x0FFFFFFF]
        file = self.pack(song([note(60, delta) for delta in deltas], []))
        self.assertEqual(notes(file), [[(0, 60, delta) for delta in deltas], []])
        self.refuses(song([note(60, 0x10000000)]), "delta")
        self.refuses(song([note(128)]), "key")

    def test_tracks_are_added_and_removed(self):
        value = self.dump(self.pack(song([note(1)], [note(2)])))
        value["tracks"][:1] = song([note(3)], [note(4)])["tracks"]
        for file in self.packs(value):
            self.assertEqual(notes(file), [[(0, 3, 0)], [(0, 4, 0)], [(0, 2, 0)]])

    def test_a_status_that_was_left_out_returns_when_it_is_needed(self):
        original = saved(*(Message("note_on", channel=5, note=key) for key in (1, 2, 3)))
        self.assertEqual(original.count(b"\x95"), 1)
        for edit, wanted, statuses in (
            (lambda events: events.pop(0), [(5, 2, 0), (5, 3, 0)], 1),
            (lambda events: events.insert(1, note(9)), [(5, 1, 0), (0, 9, 0), (5, 2, 0), (5, 3, 0)], 2),
            (
                lambda events: events[0]["event"]["message"].update(channel=6),
                [(6, 1, 0), (5, 2, 0), (5, 3, 0)],
                1,
            ),
            # The standard ends a running status at a meta event.
            (
                lambda events: events.insert(2, {"delta": 0, "event": {"meta": {"body": {"marker": "x"}}}}),
                [(5, 1, 0), (5, 2, 0), (5, 3, 0)],
                2,
            ),
        ):
            value = self.dump(original)
            edit(value["tracks"][0]["events"])
            kept, stripped = self.packs(value)
            self.assertEqual(
                (notes(kept), notes(stripped), kept.count(b"\x95")), ([wanted], [wanted], statuses)
            )

    def test_every_kind_of_event_is_read(self):
        kinds = (
            "note_off",
            "polytouch",
            "control_change",
            "program_change",
            "aftertouch",
            "pitchwheel",
            "sysex",
        )
        metas = "set_tempo", "time_signature", "key_signature", "smpte_offset", "channel_prefix", "lyrics"
        events = self.dump(saved(*map(Message, kinds), *map(MetaMessage, metas)))["tracks"][0]["events"]
        self.assertEqual(len(events), 14)
        self.assertNotIn("other", str(events))

    def test_odd_files_come_back(self):
        file = self.pack(song([note(1)]))
        foreign = self.dump(file[:14] + b"XFIH\0\0\0\1x" + file[14:] + b"\x1a")
        self.assertEqual(
            (foreign["tracks"][0]["foreign_chunks"][0]["kind"], foreign["trailer"]), ("XFIH", "1a")
        )
        after_meta = b"\0\x90\1\2" + b"\x80\0\xff\6\0" + b"\0\3\4"
        events = self.dump(file[:18] + len(after_meta).to_bytes(4) + after_meta)["tracks"][0]["events"]
        self.assertEqual(events[2]["event"]["message"]["kind"], "NoteOn")
