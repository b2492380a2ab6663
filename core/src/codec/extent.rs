//! How much of its input a codec takes.

use super::{Codec, CodecError, Decoded};

/// Where the packed bytes of a `through` end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    /// With the region that the spec gives them.
    Region,
    /// With their first stream.
    Stream,
    /// Likewise, but the spec reads nothing else here, so an empty tail belongs to them too.
    LastStream,
}

impl Extent {
    pub(crate) fn decode(
        self,
        codec: &dyn Codec,
        input: &[u8],
        size: Option<usize>,
        limit: usize,
    ) -> Result<Decoded, CodecError> {
        if self == Self::Region {
            return codec.decode_region(input, size, limit);
        }
        let mut decoded = codec.decode(input, size, limit)?;
        if self == Self::LastStream && input.get(decoded.used..).is_some_and(|rest| codec.skips(rest)) {
            decoded.used = input.len();
        }
        Ok(decoded)
    }
}
