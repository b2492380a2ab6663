//! The pages of the manual whose Rust examples are doctests.

macro_rules! pages {
    ($($name:ident: $path:literal,)*) => {$(
        #[doc = include_str!(concat!("../../", $path))]
        mod $name {}
    )*};
}

pages! {
    formats: "docs/formats.md",
    readme: "README.md",
    derive: "docs/derive.md",
    rust: "docs/rust.md",
    streaming: "docs/streaming.md",
    tutorial: "docs/tutorial.md",
}
