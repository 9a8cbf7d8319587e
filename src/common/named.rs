//! Enums whose variants are words on the command line, in JSON and in messages.

use std::fmt;

/// Defines an enum whose variants have one name on the command line, in JSON and in messages.
macro_rules! named_enum {
    ($(#[$meta:meta])* $visibility:vis enum $name:ident {
        $($(#[$variant_meta:meta])* $variant:ident = $text:literal,)+
    }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
        $visibility enum $name {
            $($(#[$variant_meta])* #[serde(rename = $text)] $variant,)+
        }

        impl $crate::common::Named for $name {
            const NAMES: &'static [&'static str] = &[$($text),+];
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                formatter.pad(match self { $(Self::$variant => $text,)+ })
            }
        }

        impl std::str::FromStr for $name {
            type Err = $crate::common::Error;

            fn from_str(text: &str) -> $crate::common::Result<Self> {
                match text {
                    $($text => Ok(Self::$variant),)+
                    _ => Err($crate::common::invalid!(
                        "`{text}` is unknown; {}",
                        $crate::common::suggestion(text, <Self as $crate::common::Named>::NAMES)
                    )),
                }
            }
        }
    };
}

pub(crate) use named_enum;

/// An enum made by [`named_enum`].
pub(crate) trait Named: Copy + fmt::Display + std::str::FromStr<Err = super::Error> {
    /// The variants' names, in their order.
    const NAMES: &'static [&'static str];
}
