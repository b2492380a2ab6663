//! `spec!`, and what a user supplies for `extern`.

use sniff_runtime::SniffBlock;

mod plain {
    sniff_runtime::spec!("tests/macro/common/name.sniff", serde);
}

mod message {
    use std::borrow::Cow;

    use sniff_runtime::codec::{Codec, CodecError, Decoded};
    use sniff_runtime::{IntoOwned, Reader, Result, SniffBlock, Writer};

    sniff_runtime::spec!("tests/macro/message.sniff", include = "tests/macro/common");

    #[derive(Clone, Debug, Default, PartialEq)]
    pub struct Version(pub [u8; 2]);

    impl<'a> SniffBlock<'a> for Version {
        type Context = ();

        fn read(reader: &mut Reader<'a, '_>, (): &()) -> Result<Self> {
            Ok(Self(*reader.array()?))
        }

        fn write(&self, writer: &mut Writer, (): &()) -> Result<()> {
            writer.put(&self.0);
            Ok(())
        }
    }

    #[derive(Clone, Debug, Default, PartialEq)]
    pub struct Blob<'a>(pub Cow<'a, [u8]>);

    impl<'a> SniffBlock<'a> for Blob<'a> {
        type Context = usize;

        fn read(reader: &mut Reader<'a, '_>, size: &usize) -> Result<Self> {
            reader.bytes(*size).map(Self)
        }

        fn write(&self, writer: &mut Writer, size: &usize) -> Result<()> {
            if self.0.len() != *size {
                return Err(
                    writer.error(sniff_runtime::ErrorKind::Inconsistent, "it is not as long as the name")
                );
            }
            writer.put(&self.0);
            Ok(())
        }
    }

    impl IntoOwned for Blob<'_> {
        type Owned = Blob<'static>;

        fn into_owned(self) -> Blob<'static> {
            Blob(self.0.into_owned().into())
        }
    }

    struct Xor(u8);

    impl Codec for Xor {
        fn decode(&self, input: &[u8], _: Option<usize>, _: usize) -> Result<Decoded, CodecError> {
            Ok(Decoded { bytes: self.encode(input)?, used: input.len() })
        }

        fn encode(&self, plain: &[u8]) -> Result<Vec<u8>, CodecError> {
            Ok(plain.iter().map(|byte| byte ^ self.0).collect())
        }
    }

    fn parity(bytes: &[u8]) -> u8 {
        bytes.iter().fold(0, |all, byte| all ^ byte)
    }
}

#[test]
fn serde_is_an_option() {
    let name = plain::Name::from_bytes(b"\x02hi").unwrap();
    assert_eq!(serde_json::to_string(&name).unwrap(), r#"{"text":"hi"}"#);
}

#[test]
fn a_user_supplies_types_codecs_and_checksums() {
    let mut message = message::Message::from_bytes(b"\x01\x02\x01ab\x02HI\x02").unwrap();
    assert_eq!((message.version.0, &*message.blob.0, &*message.secret), ([1, 2], &b"b"[..], "hi"));
    (message.name.text, message.secret) = ("xy".into(), "bye".into());
    assert_eq!(message.to_bytes().unwrap_err().path(), "blob");
    message.blob.0 = b"xz".into();
    assert_eq!(message.to_bytes().unwrap(), b"\x01\x02\x02xyxz\x03BYE\x01");
}

mod note {
    sniff_runtime::spec!("tests/macro/note.ksy");
}

#[test]
fn a_kaitai_file_is_a_spec_too() {
    let mut note = note::Note::from_bytes(b"\x02hi").unwrap();
    assert_eq!((note.len_text, note.is_long), (Some(2), Some(false)));
    note.text = "hello".into();
    let bytes = note.to_bytes().unwrap();
    assert_eq!(bytes, b"\x05hello");
    assert_eq!(note::Note::from_bytes(&bytes).unwrap(), note);
}

mod derived_tags {
    sniff_runtime::spec!(
        r"
        format Tags plain
        endian little
        Header header
        match header.kind as near:
            1: u8 small
            2: u16 large
        u8 kind
        match kind - 1 as far:
            0: u8 small
            1: u16 large

        Header:
            u8 kind
        ",
        serde
    );
}

#[test]
fn json_without_labels_never_changes_a_derived_tag() {
    let parse = |far: u16| {
        let json = serde_json::json!({ "header": { "kind": 2 }, "near": 5, "kind": 2, "far": far });
        serde_json::from_value::<derived_tags::Tags>(json)
    };
    assert_eq!(parse(256).unwrap().to_bytes().unwrap(), [2, 5, 0, 2, 0, 1]);
    let message = parse(5).unwrap_err().to_string();
    assert!(message.contains("fits both `small` and `large`"), "{message}");
}
