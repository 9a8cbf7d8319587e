//! Reads a text file, within a limit on its size.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use encoding_rs::{Encoding, UTF_8};

use crate::common::{Error, Result, ensure, invalid, limits};

/// The bytes that are searched for a zero before the rest is read. A device or a pipe has no
/// length and may never end, so it has to be refused by its start.
const BYTES_TO_RECOGNISE_TEXT: u64 = 64;

/// The text of a problem, an answer or results.
pub(crate) fn read(path: &Path) -> Result<String> {
    read_within(path, limits::LARGEST_TEXT)
}

/// The text of a file of at most `most_bytes`.
pub(crate) fn read_within(path: &Path, most_bytes: u64) -> Result<String> {
    let file = File::open(path).map_err(|error| unreadable(error).in_file(path))?;
    read_rest(file, Vec::new(), most_bytes).map_err(|error| error.in_file(path))
}

/// The text of a file whose first `bytes` have been read.
pub(crate) fn read_rest(mut file: File, mut bytes: Vec<u8>, most_bytes: u64) -> Result<String> {
    let length = file.metadata().map_or(0, |metadata| metadata.len());
    check_length(length, most_bytes)?;
    // Decoding or respelling it makes a second copy.
    limits::check_memory(2 * length, "reading it")?;

    let mut start = file.by_ref().take(BYTES_TO_RECOGNISE_TEXT);
    start.read_to_end(&mut bytes).map_err(unreadable)?;
    ensure!(!is_binary(&bytes), "is not a text file");

    bytes.reserve_exact(length as usize);
    let mut rest = file.take(most_bytes);
    rest.read_to_end(&mut bytes).map_err(unreadable)?;
    check_length(bytes.len() as u64, most_bytes)?;
    Ok(with_line_feeds(decode(&bytes)))
}

/// Some programs end every line in a carriage return alone, which [`str::lines`] does not split at.
fn with_line_feeds(text: String) -> String {
    if text.contains('\n') {
        text
    } else {
        text.replace('\r', "\n")
    }
}

fn check_length(length: u64, most_bytes: u64) -> Result<()> {
    ensure!(
        length <= most_bytes,
        "is larger than {} MiB, the limit for this kind of file",
        most_bytes >> 20
    );
    Ok(())
}

/// The error for a file that the system would not open or read.
pub(crate) fn unreadable(error: std::io::Error) -> Error {
    invalid!("cannot be read: {error}")
}

/// Whether the start of a file has a zero byte, which of all texts only UTF-16 has.
pub(crate) fn is_binary(head: &[u8]) -> bool {
    let is_utf16 = Encoding::for_bom(head).is_some_and(|(encoding, _)| encoding != UTF_8);
    head.contains(&0) && !is_utf16
}

/// Decodes UTF-8, or what a byte-order mark names. A byte that does not belong becomes U+FFFD,
/// which does no harm in a comment or a title and is never part of a number.
pub(crate) fn decode(bytes: &[u8]) -> String {
    let (text, _encoding, _had_errors) = UTF_8.decode(bytes);
    text.into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_byte_order_mark_decides_the_encoding() {
        for bytes in [
            &b"\xCE\xBC 1"[..],
            b"\xEF\xBB\xBF\xCE\xBC 1",
            b"\xFF\xFE\xBC\x03 \x001\x00",
            b"\xFE\xFF\x03\xBC\x00 \x001",
        ] {
            assert!(!is_binary(bytes));
            assert_eq!(decode(bytes), "μ 1");
        }
        assert!(is_binary(b"1\x002\x00"));
    }

    #[test]
    fn a_stray_byte_takes_none_of_its_neighbours_with_it() {
        assert_eq!(decode(b"\"caf\xE9\"\n\xE91"), "\"caf\u{fffd}\"\n\u{fffd}1");
    }
}
