//! Text as editors and other programs save it.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use serde::de::DeserializeOwned;

use super::{Error, Result, ensure, invalid, limits};

fn is_utf16(bytes: &[u8]) -> bool {
    matches!(bytes, [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..])
}

pub(crate) fn is_binary(head: &[u8]) -> bool {
    head.contains(&0) && !is_utf16(head)
}

/// Decodes UTF-8, or UTF-16 with a byte-order mark. Other bytes are read as Latin-1.
pub(crate) fn decode(mut bytes: Vec<u8>) -> String {
    let text = if is_utf16(&bytes) {
        let unit = if bytes[0] == 0xFF {
            u16::from_le_bytes
        } else {
            u16::from_be_bytes
        };
        String::from_utf16_lossy(
            &bytes[2..]
                .chunks_exact(2)
                .map(|pair| unit([pair[0], pair[1]]))
                .collect::<Vec<_>>(),
        )
    } else {
        if bytes.starts_with("\u{feff}".as_bytes()) {
            bytes.drain(..3);
        }
        String::from_utf8(bytes)
            .unwrap_or_else(|error| error.as_bytes().iter().copied().map(char::from).collect())
    };
    if text.contains('\n') {
        text
    } else {
        text.replace('\r', "\n")
    }
}

pub(crate) fn read(path: &Path) -> Result<String> {
    read_within(path, limits::LARGEST_TEXT)
}

pub(crate) fn read_within(path: &Path, most_bytes: u64) -> Result<String> {
    let text = File::open(path)
        .map_err(unreadable)
        .and_then(|file| read_rest(file, Vec::new(), most_bytes));
    text.map_err(|error| error.in_file(path))
}

fn unreadable(error: std::io::Error) -> Error {
    invalid!("cannot be read: {error}")
}

/// The text of a file whose first bytes have been read.
pub(crate) fn read_rest(mut file: File, mut bytes: Vec<u8>, most_bytes: u64) -> Result<String> {
    let check_length = |length: u64| -> Result<()> {
        ensure!(
            length <= most_bytes,
            "is larger than {} MiB, the limit for this kind of file",
            most_bytes >> 20
        );
        Ok(())
    };
    let length = file.metadata().map_or(0, |metadata| metadata.len());
    check_length(length)?;
    // Decoding or respelling it makes a second copy.
    limits::check_memory(2 * length, "reading it")?;
    // A device or a pipe has no length, and may never end.
    file.by_ref()
        .take(64)
        .read_to_end(&mut bytes)
        .map_err(unreadable)?;
    ensure!(!is_binary(&bytes), "is not a text file");
    bytes.reserve_exact(length as usize);
    file.take(most_bytes)
        .read_to_end(&mut bytes)
        .map_err(unreadable)?;
    check_length(bytes.len() as u64).map(|()| decode(bytes))
}

/// A real number, also with a decimal comma or a Fortran exponent.
pub(crate) fn real(word: &str) -> Option<f64> {
    word.parse().ok().or_else(|| {
        // "1,5," is a list, and "1.000,5" has a separator of thousands: neither parses.
        let listed = word.starts_with(',') || word.ends_with(',');
        let mut plain = word.replace(',', ".").replace(['D', 'd'], "e");
        // Fortran drops the letter before an exponent of three digits: 1.0-100.
        if let [.., b'0'..=b'9', b'+' | b'-', _, _, _] = plain.as_bytes()
            && plain.contains('.')
        {
            plain.insert(plain.len() - 4, 'e');
        }
        plain.parse().ok().filter(|_| !listed)
    })
}

/// The start of a text, fit to quote in a one-line message.
pub(crate) fn excerpt(text: &str) -> String {
    text.chars().take(30).flat_map(char::escape_debug).collect()
}

/// Parses a JSON document of one of this crate's formats. `format` and `version` may be missing,
/// as when a person typed the file; a newer version is refused before its keys can confuse.
pub(crate) fn versioned_json<T: DeserializeOwned>(
    text: &str,
    format: &str,
    version: u32,
) -> Result<T> {
    #[derive(serde::Deserialize)]
    struct Header {
        format: Option<String>,
        version: Option<u32>,
    }
    if !text.trim_start().starts_with('{') {
        return Err(invalid!(
            "expected a JSON object of the format {format}, starting with `{{`"
        ));
    }
    let malformed = |error: serde_json::Error| invalid!("not valid as {format} JSON: {error}");
    match serde_json::from_str::<Header>(text).map_err(malformed)? {
        Header {
            format: Some(found),
            ..
        } if found != format => Err(invalid!(
            "the file's format is `{}`, but {format} is needed here",
            excerpt(&found)
        )),
        Header {
            version: Some(found),
            ..
        } if found > version => Err(invalid!(
            "format version {found} is newer than this program's {version}; upgrade conebench"
        )),
        _ => serde_json::from_str(text).map_err(malformed),
    }
}

/// JSON with one key to a line, but each list of numbers and each deep, flat object on one line.
pub(crate) fn readable_json(value: &impl serde::Serialize) -> Result<String> {
    use serde_json::Value;

    fn is_nested(value: &Value) -> bool {
        value.is_array() || value.is_object()
    }

    fn print(value: &Value, depth: usize, out: &mut String) {
        let (items, [open, close]): (Vec<(Option<&String>, &Value)>, _) = match value {
            Value::Object(fields)
                if !fields.is_empty() && (depth < 3 || fields.values().any(is_nested)) =>
            {
                (
                    fields
                        .iter()
                        .map(|(key, value)| (Some(key), value))
                        .collect(),
                    ['{', '}'],
                )
            }
            Value::Array(items) if items.iter().any(is_nested) => {
                (items.iter().map(|item| (None, item)).collect(), ['[', ']'])
            }
            _ => return out.push_str(&value.to_string()),
        };
        for (index, (key, item)) in items.into_iter().enumerate() {
            out.extend([if index == 0 { open } else { ',' }, '\n']);
            out.push_str(&" ".repeat(depth + 1));
            if let Some(key) = key {
                out.push_str(&format!("{}: ", Value::from(key.as_str())));
            }
            print(item, depth + 1, out);
        }
        out.push_str(&format!("\n{}{close}", " ".repeat(depth)));
    }

    let mut text = String::new();
    print(
        &serde_json::to_value(value)
            .map_err(|error| invalid!("cannot be written as JSON: {error}"))?,
        0,
        &mut text,
    );
    Ok(text + "\n")
}
