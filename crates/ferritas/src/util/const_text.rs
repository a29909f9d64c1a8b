//! Text at compile time.

/// A message assembled in a constant, so that a compile error can name its subject.
pub(crate) struct ConstText {
    bytes: [u8; 512],
    len: usize,
}

impl ConstText {
    /// Stops the build with `parts` as the message. The error leaves out the frames of callers that are
    /// `#[track_caller]` too.
    #[track_caller]
    pub(crate) const fn refuse(parts: &[&str]) -> ! {
        let mut text = Self { bytes: [0; 512], len: 0 };
        let mut part = 0;
        while part < parts.len() {
            text.push(parts[part].as_bytes());
            part += 1;
        }
        match str::from_utf8(text.bytes.split_at(text.len).0) {
            Ok(message) => panic!("{}", message),
            Err(_) => unreachable!(),
        }
    }

    const fn push(&mut self, part: &[u8]) {
        if part.len() <= self.bytes.len() - self.len {
            self.bytes.split_at_mut(self.len).1.split_at_mut(part.len()).0.copy_from_slice(part);
            self.len += part.len();
        }
    }
}

/// The bytes of `left` and then `right`; `N` is the sum of their lengths.
pub const fn concat<const N: usize>(left: &str, right: &str) -> [u8; N] {
    let mut bytes = [0; N];
    let (head, tail) = bytes.split_at_mut(left.len());
    head.copy_from_slice(left.as_bytes());
    tail.copy_from_slice(right.as_bytes());
    bytes
}

/// Reads back what [`concat()`] wrote.
pub const fn utf8(bytes: &[u8]) -> &str {
    match str::from_utf8(bytes) {
        Ok(text) => text,
        Err(_) => unreachable!(),
    }
}

pub(crate) const fn equal(left: &str, right: &str) -> bool {
    let (left, right) = (left.as_bytes(), right.as_bytes());
    let mut at = 0;
    while at < left.len() && at < right.len() && left[at] == right[at] {
        at += 1;
    }
    at == left.len() && at == right.len()
}

/// A hash that is the same on every machine: FNV-1a, mixed so that sums of hashes spread too.
pub(crate) const fn stable_hash(text: &str) -> u64 {
    let mut hash: u64 = 0xcbf2_9ce4_8422_2325;
    let mut at = 0;
    while at < text.len() {
        hash = (hash ^ text.as_bytes()[at] as u64).wrapping_mul(0x0100_0000_01b3);
        at += 1;
    }
    hash = (hash ^ (hash >> 32)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    hash ^ (hash >> 29)
}
