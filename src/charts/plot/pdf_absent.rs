//! Takes the place of `pdf.rs` in a build without the feature `pdf`.

use crate::common::{Result, invalid};

pub(crate) fn pdf(_svg: &str) -> Result<Vec<u8>> {
    Err(invalid!(
        "this build of conebench cannot write PDF; build it with `--features pdf`, \
         or end the name in .svg or .png"
    ))
}
