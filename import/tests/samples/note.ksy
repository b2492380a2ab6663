meta: {id: note, endian: be, encoding: UTF-8}
doc: A note.
seq:
  - {id: magic, contents: NT}
  - {id: flags, type: u1}
  - {id: len_text, type: u2}
  - {id: text, type: str, size: len_text, doc: What it says.}
  - {id: stamp, type: u4le, if: has_stamp}
  - {id: kind, type: u1, enum: kind}
  - id: body
    type: {switch-on: kind, cases: {'kind::point': point, _: u2}}
instances:
  has_stamp: {value: flags & 1 != 0, doc: The lowest flag.}
  is_long: {value: text.length > 3}
types:
  point:
    seq: [{id: x, type: s2}, {id: y, type: s2, if: _root.flags > 1}]
enums:
  kind: {0: none, 1: point}
