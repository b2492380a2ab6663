//! The initial value of a field whose type may or may not have a `Default`, which a derive cannot see.
//!
//! Of two methods with one name, `(&initial_of(field)).maker()` finds the first that applies.

use core::any::type_name;
use core::marker::PhantomData;

use super::text::short_name;
use crate::{Error, ErrorKind, Result};

/// Stands for the type of an optional field.
pub struct Initial<T>(PhantomData<T>);

/// That of this field.
pub fn initial_of<T>(_: &Option<T>) -> Initial<T> {
    Initial(PhantomData)
}

/// For a type with a `Default`.
pub trait ByDefault<T> {
    /// What makes the value.
    fn maker(&self) -> fn() -> Result<T>;
}

impl<T: Default> ByDefault<T> for Initial<T> {
    fn maker(&self) -> fn() -> Result<T> {
        || Ok(T::default())
    }
}

/// For any other.
pub trait WithoutDefault<T> {
    /// What fails to make the value.
    fn maker(&self) -> fn() -> Result<T>;
}

impl<T> WithoutDefault<T> for &Initial<T> {
    fn maker(&self) -> fn() -> Result<T> {
        || Err(no_default(type_name::<T>()))
    }
}

#[cold]
fn no_default(name: &str) -> Error {
    let name = short_name(name);
    let message = format_args!(
        "the field is missing, and no `Default` of `{name}` is known; give it `#[sniff(initial = ...)]`"
    );
    Error::new(ErrorKind::Inconsistent, 0, message)
}
