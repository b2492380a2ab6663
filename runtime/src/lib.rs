//! Part of sniff.
