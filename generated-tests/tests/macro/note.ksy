meta: {id: note, encoding: UTF-8}
seq:
  - {id: len_text, type: u1}
  - {id: text, type: str, size: len_text}
instances:
  is_long: {value: len_text > 3}
