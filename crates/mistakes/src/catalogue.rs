//! How a filter's list of mistakes is declared.

use serde::Serialize;

/// What the output calls a mistake, in whichever form it is made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Label {
    pub name: &'static str,
    /// A clause that can follow "if".
    pub description: &'static str,
}

/// Declares a filter's `Mistake` from rows of `Variant = "name", "description";`. A mistake that is
/// made in several forms is written `Variant(Form: [each form])`.
macro_rules! catalogue {
    ($($variant:ident $(($form:ty: $forms:expr))? = $name:literal, $description:literal;)*) => {
        /// One way to get this filter wrong. It is serialised as its name.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Mistake {
            $(#[doc = $description] $variant $(($form))?,)*
        }

        impl Mistake {
            /// Every mistake in each of its forms.
            pub fn all() -> impl Iterator<Item = Self> {
                [$(Vec::from(catalogue!(@each $variant $($forms)?))),*].into_iter().flatten()
            }

            pub fn label(self) -> $crate::Label {
                let (name, description) = match self {
                    $(Self::$variant { .. } => ($name, $description),)*
                };
                $crate::Label { name, description }
            }
        }

        impl serde::Serialize for Mistake {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_str(self.label().name)
            }
        }
    };
    (@each $variant:ident) => { [Self::$variant] };
    (@each $variant:ident $forms:expr) => { $forms.map(Self::$variant) };
}
pub(crate) use catalogue;
