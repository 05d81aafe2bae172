//! Each API's names for the model's terms. One table serves both ways: to read a call, and to show a value.

/// A term that the API's enum `E` has names for. `From<E>` reads one.
pub trait Spelled<E>: From<E> {
    /// `None` for a value that the API cannot ask for.
    fn spelled(self) -> Option<E>;
}

macro_rules! spellings {
    ($($term:ident as $api:ident { $($variant:ident = $constant:ident,)* })*) => {$(
        impl From<$api> for $term {
            fn from(value: $api) -> Self {
                match value {
                    $($api::$constant => Self::$variant,)*
                    _ => Self::Unknown(value.0),
                }
            }
        }

        impl super::Spelled<$api> for $term {
            #[allow(unreachable_patterns, reason = "some APIs have every variant")]
            fn spelled(self) -> Option<$api> {
                match self {
                    $(Self::$variant => Some($api::$constant),)*
                    Self::Unknown(number) => Some($api(number)),
                    _ => None,
                }
            }
        }
    )*};
}

mod d3d;
mod gl;
mod vulkan;
