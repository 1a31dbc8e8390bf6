//! The macro with which each stage declares its typed errors and warnings.

/// Declares an error enum with each variant's message beside it. A message may name the variant's fields.
macro_rules! causes {
    (
        $(#[$meta:meta])*
        $visibility:vis enum $name:ident {
            $( $variant:ident $({ $($field:ident: $type:ty),* $(,)? })? => $message:literal ),* $(,)?
        }
    ) => {
        $(#[$meta])*
        #[derive(Debug)]
        $visibility enum $name {
            $( $variant $({ $($field: $type),* })? ),*
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                match self {
                    $( Self::$variant $({ $($field),* })? => write!(formatter, $message) ),*
                }
            }
        }

        impl std::error::Error for $name {}
    };
}
