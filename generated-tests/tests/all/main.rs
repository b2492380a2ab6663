//! All the tests of generated code, in one binary so that they link once.

#[cfg(feature = "formats")]
mod abx;
#[cfg(feature = "cases")]
mod bad_input;
mod build_script;
mod codecs;
#[cfg(feature = "formats")]
mod formats;
#[cfg(feature = "gbx")]
mod gbx;
#[cfg(feature = "formats")]
mod lazy;
mod snapshots;
mod spec_macro;
#[cfg(feature = "cases")]
mod typed;
