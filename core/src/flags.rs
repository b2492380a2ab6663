//! Sets of bits.

/// Gives `struct $name { bits: $base }` the methods and operators of a set. `$members` lists its constants.
#[doc(hidden)]
#[macro_export]
macro_rules! __flags {
    ($name:ident: $base:ty, $members:expr) => {
        impl $name {
            /// The set with no bits.
            pub const fn empty() -> Self {
                Self { bits: 0 }
            }

            /// The set with these bits, whether or not the spec names them.
            pub const fn from_bits(bits: $base) -> Self {
                Self { bits }
            }

            /// Its bits.
            pub const fn bits(self) -> $base {
                self.bits
            }

            /// Whether it has no bits.
            pub const fn is_empty(self) -> bool {
                self.bits == 0
            }

            /// Whether it has all the bits of `other`.
            pub const fn contains(self, other: Self) -> bool {
                self.bits & other.bits == other.bits
            }

            /// Whether it has any bit of `other`.
            pub const fn intersects(self, other: Self) -> bool {
                self.bits & other.bits != 0
            }

            /// Adds the bits of `other`.
            pub fn insert(&mut self, other: Self) {
                *self |= other;
            }

            /// Takes out the bits of `other`.
            pub fn remove(&mut self, other: Self) {
                *self -= other;
            }

            /// Adds the bits of `other`, or takes them out.
            pub fn set(&mut self, other: Self, on: bool) {
                if on { self.insert(other) } else { self.remove(other) }
            }
        }

        $crate::__flags!(@operator $name, BitOr bitor BitOrAssign bitor_assign, |);
        $crate::__flags!(@operator $name, BitAnd bitand BitAndAssign bitand_assign, &);
        $crate::__flags!(@operator $name, BitXor bitxor BitXorAssign bitxor_assign, ^);
        $crate::__flags!(@operator $name, Sub sub SubAssign sub_assign, & !);

        impl ::core::ops::Not for $name {
            type Output = Self;

            fn not(self) -> Self {
                Self { bits: !self.bits }
            }
        }

        impl ::core::convert::From<$base> for $name {
            fn from(bits: $base) -> Self {
                Self { bits }
            }
        }

        impl ::core::convert::From<$name> for $base {
            fn from(set: $name) -> Self {
                set.bits
            }
        }

        impl ::core::fmt::Debug for $name {
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                ::core::write!(f, "{}({})", ::core::stringify!($name), $crate::__private::FlagSet::new(self.bits, $members))
            }
        }
    };
    (@operator $name:ident, $trait:ident $method:ident $assigning:ident $assign:ident, $($sign:tt)+) => {
        impl ::core::ops::$trait for $name {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                Self { bits: self.bits $($sign)+ other.bits }
            }
        }

        impl ::core::ops::$assigning for $name {
            fn $assign(&mut self, other: Self) {
                self.bits = self.bits $($sign)+ other.bits;
            }
        }
    };
}

/// Bits with the names of their members, to show. It displays as `Read | 0x81`.
#[derive(Clone, Copy)]
pub struct FlagSet<'m> {
    bits: u64,
    members: &'m [(&'m str, u64)],
}

impl<'m> FlagSet<'m> {
    /// The members are in the order declared.
    pub fn new(bits: impl Into<u64>, members: &'m [(&'m str, u64)]) -> Self {
        Self { bits: bits.into(), members }
    }

    /// The members that have bits, all of which are set.
    pub(crate) fn set_members(self) -> impl Iterator<Item = &'m (&'m str, u64)> {
        self.members.iter().filter(move |(_, mask)| *mask != 0 && self.bits & mask == *mask)
    }

    /// The bits that none of those has.
    pub(crate) fn rest(self) -> u64 {
        self.set_members().fold(self.bits, |rest, (_, mask)| rest & !mask)
    }
}

impl core::fmt::Display for FlagSet<'_> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        let mut joint = "";
        for (name, _) in self.set_members() {
            write!(f, "{}{name}", core::mem::replace(&mut joint, " | "))?;
        }
        if joint.is_empty() || self.rest() != 0 { write!(f, "{joint}{:#x}", self.rest()) } else { Ok(()) }
    }
}
