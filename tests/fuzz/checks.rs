//! What test runners print. This is a module of `checks`, whose readers are private.

use std::hint::black_box;

use super::runners::Readers;
use super::{fingerprint, junit};

pub fn results(bytes: &[u8]) {
    let mut readers = Readers::new("node --test");
    bytes.split(|byte| *byte == b'\n').for_each(|line| readers.read(line));
    let text = String::from_utf8_lossy(bytes);
    for results in readers.finish().into_iter().chain([junit::parse(&text)]) {
        black_box((results.ran(), results.unnamed()));
    }
    black_box(fingerprint(&text));
}
