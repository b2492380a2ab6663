//! Text encodings by name. Those of Unicode and the simplest others are always there; the rest need the
//! feature `encodings`.

use alloc::borrow::Cow;
use alloc::string::String;
use alloc::vec::Vec;

/// Says what is wrong.
type Result<T> = core::result::Result<T, &'static str>;

const MALFORMED: &str = "the bytes are not text in their encoding";
const UNMAPPABLE: &str = "the text has a character that its encoding lacks";

/// The characters from 0x80 on in code page 437, which the WHATWG Encoding Standard leaves out.
const IBM437: &str = "ÇüéâäàåçêëèïîìÄÅÉæÆôöòûùÿÖÜ¢£¥₧ƒáíóúñÑªº¿⌐¬½¼¡«»░▒▓│┤╡╢╖╕╣║╗╝╜╛┐└┴┬├─┼╞╟╚╔╩╦╠═╬╧╨╤╥╙╘╒╓╫╪┘┌█▄▌▐▀\
                      αßΓπΣσµτΦΘΩδ∞φε∩≡±≥≤⌠⌡÷≈°∙·√ⁿ²■\u{A0}";

#[inline]
pub(crate) fn decode<'b>(bytes: &'b [u8], encoding: &str) -> Result<Cow<'b, str>> {
    let utf16 = |unit: fn([u8; 2]) -> u16| {
        let (units, []) = bytes.as_chunks() else { return None };
        char::decode_utf16(units.iter().copied().map(unit)).map(|c| c.ok()).collect::<Option<String>>()
    };
    let utf32 = |unit: fn([u8; 4]) -> u32| {
        let (units, []) = bytes.as_chunks() else { return None };
        units.iter().map(|&bytes| char::from_u32(unit(bytes))).collect::<Option<String>>()
    };
    let text = match encoding {
        "UTF-8" => return str::from_utf8(bytes).map(Cow::Borrowed).map_err(|_| MALFORMED),
        "ASCII" | "ISO-8859-1" => Some(bytes.iter().copied().map(char::from).collect()),
        "UTF-16LE" => utf16(u16::from_le_bytes),
        "UTF-16BE" => utf16(u16::from_be_bytes),
        "UTF-32LE" => utf32(u32::from_le_bytes),
        "UTF-32BE" => utf32(u32::from_be_bytes),
        "IBM437" => {
            let upper: Vec<char> = IBM437.chars().collect();
            Some(
                bytes
                    .iter()
                    .map(|&byte| byte.checked_sub(0x80).map_or(byte.into(), |n| upper[usize::from(n)]))
                    .collect(),
            )
        }
        // The WHATWG standard has Windows code pages in their place, with letters where they have control codes.
        "ISO-8859-9" | "ISO-8859-11" => {
            let windows = legacy::decode(bytes, encoding)?;
            Some(
                bytes
                    .iter()
                    .zip(windows.chars())
                    .map(|(&byte, c)| if byte < 0xA0 { byte.into() } else { c })
                    .collect(),
            )
        }
        _ => return legacy::decode(bytes, encoding),
    };
    text.map(Cow::Owned).ok_or(MALFORMED)
}

#[inline]
pub(crate) fn encode(text: &str, encoding: &str) -> Result<Vec<u8>> {
    let in_437 = |c: char| {
        if c.is_ascii() {
            Some(c as u8)
        } else {
            Some(IBM437.chars().position(|known| known == c)? as u8 + 0x80)
        }
    };
    let bytes = match encoding {
        "UTF-8" => text.into(),
        "ASCII" | "ISO-8859-1" => {
            text.chars().map(|c| u8::try_from(c).map_err(|_| UNMAPPABLE)).collect::<Result<_>>()?
        }
        "UTF-16LE" => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        "UTF-16BE" => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        "UTF-32LE" => text.chars().flat_map(|c| u32::from(c).to_le_bytes()).collect(),
        "UTF-32BE" => text.chars().flat_map(|c| u32::from(c).to_be_bytes()).collect(),
        "IBM437" => text.chars().map(in_437).collect::<Option<_>>().ok_or(UNMAPPABLE)?,
        "ISO-8859-9" | "ISO-8859-11" => {
            let mut bytes = Vec::new();
            for c in text.chars() {
                match u8::try_from(c) {
                    Ok(byte @ ..0xA0) => bytes.push(byte),
                    _ => bytes.extend(legacy::encode(c.encode_utf8(&mut [0; 4]), encoding)?),
                }
            }
            bytes
        }
        _ => legacy::encode(text, encoding)?,
    };
    // An encoder may put a look-alike, or an escape, for what it lacks.
    if decode(&bytes, encoding).is_ok_and(|back| back == text) { Ok(bytes) } else { Err(UNMAPPABLE) }
}

#[cfg(feature = "encodings")]
mod legacy {
    use super::{Cow, MALFORMED, Result, Vec};

    #[inline]
    fn named(encoding: &str) -> Result<&'static encoding_rs::Encoding> {
        encoding_rs::Encoding::for_label(encoding.as_bytes()).ok_or("the encoding is not known")
    }

    #[inline]
    pub(super) fn decode<'b>(bytes: &'b [u8], encoding: &str) -> Result<Cow<'b, str>> {
        named(encoding)?.decode_without_bom_handling_and_without_replacement(bytes).ok_or(MALFORMED)
    }

    #[inline]
    pub(super) fn encode(text: &str, encoding: &str) -> Result<Vec<u8>> {
        Ok(named(encoding)?.encode(text).0.into_owned())
    }
}

#[cfg(not(feature = "encodings"))]
mod legacy {
    use super::{Cow, Result, Vec};

    const LACKING: &str = "this encoding needs the feature `encodings` of `sniff-runtime`";

    #[inline]
    pub(super) fn decode<'b>(_: &'b [u8], _: &str) -> Result<Cow<'b, str>> {
        Err(LACKING)
    }

    #[inline]
    pub(super) fn encode(_: &str, _: &str) -> Result<Vec<u8>> {
        Err(LACKING)
    }
}
