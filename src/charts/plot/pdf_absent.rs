//! Takes the place of `pdf.rs` in a build without the feature `pdf`.

use super::font::Font;
use crate::common::{Result, invalid};

pub(crate) fn pdf(_svg: &str, _font: &Font) -> Result<Vec<u8>> {
    Err(invalid!(
        "this build of conebench cannot write PDF; build it with `--features pdf`, \
         or end the name in .svg or .png"
    ))
}
