//! Random, valid inputs of about a given size.

use fastrand::Rng;

pub struct Input<'r> {
    pub bytes: Vec<u8>,
    pub size: usize,
    pub rng: &'r mut Rng,
}

impl Input<'_> {
    fn noise(&mut self, count: usize) {
        self.bytes.extend(std::iter::repeat_with(|| self.rng.u8(..)).take(count));
    }

    fn number(&mut self, number: usize, width: usize) {
        self.bytes.extend(&(number as u64).to_le_bytes()[..width]);
    }

    /// A count, less `offset`, of items of `each` bytes, and then those.
    fn counted(&mut self, count: usize, offset: usize, width: usize, each: usize) {
        self.number(count + offset, width);
        self.noise(count * each);
    }

    /// A tag, and as many bytes as `sizes` has for it.
    fn tagged(&mut self, sizes: &[usize]) {
        let tag = self.rng.usize(..sizes.len());
        self.number(tag, 1);
        self.noise(sizes[tag]);
    }

    fn events(&mut self, sizes: &[usize]) {
        while self.bytes.len() < self.size {
            self.noise(8);
            self.tagged(sizes);
        }
    }
}

pub fn fixed(input: &mut Input) {
    input.counted(input.size / 64, 0, 8, 64);
}

pub fn versioned(input: &mut Input) {
    let count = input.size / 30;
    input.number(count, 4);
    for _ in 0..count {
        let version = input.rng.usize(..16);
        input.number(version, 1);
        for (since, size) in [(1, 16), (4, 4), (5, 0), (7, 4), (9, 4), (13, 8)] {
            match size {
                _ if version < since => {}
                0 => input.number(version % 2, 4),
                _ => input.noise(size),
            }
        }
    }
}

pub fn tagged(input: &mut Input) {
    input.events(&[0, 8, 1, 12]);
}

pub fn blobs(input: &mut Input) {
    let count = input.size / 80;
    input.number(count, 4);
    for _ in 0..count {
        let (name, data) = (input.rng.usize(..16), input.rng.usize(..128));
        input.number(name, 4);
        input.bytes.extend(std::iter::repeat_with(|| input.rng.alphanumeric() as u8).take(name));
        input.counted(data, 0, 4, 1);
    }
}

pub fn map_header(input: &mut Input) {
    let flags = input.rng.usize(..8);
    input.number(flags, 1);
    input.noise(24 * (flags & 1) + 8 * (flags >> 1).count_ones() as usize);
    input.counted(input.size / 72, 1, 8, 8);
    input.counted(input.size / 72, 1, 8, 64);
}

/// A large one is always a model, as the others are just borrowed.
pub fn map_resource(input: &mut Input) {
    if input.size < 100 {
        input.tagged(&[0, input.size, 1, 2, 3]);
    } else {
        input.number(0, 1);
    }
    if input.bytes == [0] {
        input.counted(input.size / 68, 0, 4, 44);
        input.counted(input.size / 34, 0, 4, 12);
    }
}

pub fn map_object(input: &mut Input) {
    input.tagged(&[116, 32]);
}

/// It has a time for each eight bytes after the first 32.
pub fn bot_header(input: &mut Input) {
    input.noise(32 + input.size / 8 * 8);
}

pub fn bot_segment(input: &mut Input) {
    input.noise(72);
    input.events(&[0, 8, 4, 0]);
}

pub fn demo_header(input: &mut Input) {
    input.events(&[16, 16, 20, 12]);
}
