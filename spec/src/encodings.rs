//! The names of the text encodings that `charset(...)` and `decode(...)` take.

/// Each encoding as the runtime calls it, then its other names.
const ENCODINGS: &[&[&str]] = &[
    &["ASCII", "US-ASCII"],
    &["UTF-8"],
    &["UTF-16LE"],
    &["UTF-16BE"],
    &["UTF-32LE"],
    &["UTF-32BE"],
    &["ISO-8859-1", "latin1", "L1"],
    &["ISO-8859-2", "latin2"],
    &["ISO-8859-3", "latin3"],
    &["ISO-8859-4", "latin4"],
    &["ISO-8859-5", "cyrillic"],
    &["ISO-8859-6", "arabic"],
    &["ISO-8859-7", "greek"],
    &["ISO-8859-8", "hebrew"],
    &["ISO-8859-9", "latin5"],
    &["ISO-8859-10", "latin6"],
    &["ISO-8859-11"],
    &["ISO-8859-13", "latin7"],
    &["ISO-8859-14", "latin8"],
    &["ISO-8859-15", "latin9"],
    &["ISO-8859-16", "latin10"],
    &["windows-1250", "cp1250"],
    &["windows-1251", "cp1251"],
    &["windows-1252", "cp1252"],
    &["windows-1253", "cp1253"],
    &["windows-1254", "cp1254"],
    &["windows-1255", "cp1255"],
    &["windows-1256", "cp1256"],
    &["windows-1257", "cp1257"],
    &["windows-1258", "cp1258"],
    &["IBM437", "cp437", "437"],
    &["IBM866", "cp866", "866"],
    &["KOI8-R"],
    &["KOI8-U"],
    &["macintosh", "MacRoman"],
    &["Shift_JIS", "SJIS", "cp932", "windows-31j"],
    &["EUC-JP"],
    &["EUC-KR", "cp949"],
    &["Big5"],
    &["GBK", "GB2312", "cp936"],
    &["GB18030"],
];

/// The runtime's name for an encoding. Letter case, `-` and `_` make no difference.
pub fn canonical(name: &str) -> Option<&'static str> {
    let plain = |name: &str| name.replace(['-', '_'], "").to_ascii_lowercase();
    let wanted = plain(name);
    ENCODINGS.iter().find(|names| names.iter().any(|name| plain(name) == wanted)).map(|names| names[0])
}

/// Every name that [`canonical`] returns.
pub fn all() -> impl Iterator<Item = &'static str> {
    ENCODINGS.iter().map(|names| names[0])
}
