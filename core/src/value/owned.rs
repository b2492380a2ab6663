//! Cutting a value loose from the bytes that it was read from.

use alloc::borrow::{Cow, ToOwned};
use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;

use super::{Chars, Ref};

/// Copies what a value borrows from its input, so that it can outlive the input.
pub trait IntoOwned {
    /// The same type, with the lifetime `'static`.
    type Owned;

    /// The same value, borrowing nothing.
    fn into_owned(self) -> Self::Owned;
}

macro_rules! already_owned {
    ($($ty:ty),*) => {$(
        impl IntoOwned for $ty {
            type Owned = Self;

            fn into_owned(self) -> Self {
                self
            }
        }
    )*};
}

already_owned!((), bool, u8, u16, u32, u64, u128, i8, i16, i32, i64, i128, f32, f64, String, crate::Layout);

impl<T: ToOwned + ?Sized + 'static> IntoOwned for Cow<'_, T> {
    type Owned = Cow<'static, T>;

    fn into_owned(self) -> Cow<'static, T> {
        Cow::Owned(Cow::into_owned(self))
    }
}

impl IntoOwned for Chars<'_> {
    type Owned = Chars<'static>;

    fn into_owned(self) -> Self::Owned {
        self.0.into_owned().into()
    }
}

impl<T: IntoOwned> IntoOwned for Option<T> {
    type Owned = Option<T::Owned>;

    fn into_owned(self) -> Self::Owned {
        self.map(T::into_owned)
    }
}

impl<T: IntoOwned> IntoOwned for Box<T> {
    type Owned = Box<T::Owned>;

    fn into_owned(self) -> Self::Owned {
        Box::new(T::into_owned(*self))
    }
}

impl<T: IntoOwned> IntoOwned for Vec<T> {
    type Owned = Vec<T::Owned>;

    fn into_owned(self) -> Self::Owned {
        self.into_iter().map(T::into_owned).collect()
    }
}

impl<T: IntoOwned, const N: usize> IntoOwned for [T; N] {
    type Owned = [T::Owned; N];

    fn into_owned(self) -> Self::Owned {
        self.map(T::into_owned)
    }
}

impl<T: IntoOwned> IntoOwned for Ref<T> {
    type Owned = Ref<T::Owned>;

    fn into_owned(self) -> Self::Owned {
        match self {
            Self::New(entry) => Ref::New(entry.into_owned()),
            Self::Seen => Ref::Seen,
        }
    }
}
