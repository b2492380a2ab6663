//! The pages of the manual whose Rust examples are doctests.

macro_rules! pages {
    ($($(#[$only:meta])? $name:ident: $path:literal,)*) => {$(
        $(#[$only])?
        #[doc = include_str!(concat!("../../", $path))]
        mod $name {}
    )*};
}

pages! {
    formats: "docs/formats.md",
    #[cfg(feature = "gbx")]
    gbx: "docs/gbx.md",
    readme: "README.md",
    derive: "docs/derive.md",
    engine: "docs/engine.md",
    rust: "docs/rust.md",
    streaming: "docs/streaming.md",
    tutorial: "docs/tutorial.md",
}
