//! The shape of a view.

use maud::Markup;

use crate::ask::{Ask, Settings};
use crate::field::{Fault, Field};
use crate::sample::Sample;

/// One page of the lab, which has a tab of its own.
pub struct View {
    pub path: &'static str,
    pub tab: &'static str,
    /// The page's heading.
    pub question: &'static str,
    /// The paragraph under it.
    pub lead: &'static str,
    /// Whether the page has to say which blocks it has.
    pub uses_blocks: bool,
    /// Each term and its meaning.
    pub terms: &'static [(&'static str, &'static str)],
    pub panels: &'static [Panel],
}

/// One experiment on a page: some controls, and the answers that they change.
pub struct Panel {
    /// No other panel of any view has it.
    pub id: &'static str,
    pub title: &'static str,
    pub introduction: &'static str,
    /// Whether the fields stand above the answers and not beside them.
    pub wide: bool,
    pub fields: fn(&Sample) -> Vec<Field>,
    /// Each arrives in its own time, so a quick part goes before a slow one. `views/demands.rs`
    /// says which are slow.
    pub answers: &'static [Answer],
}

/// Makes a piece of HTML from a panel's settings, or says why it cannot.
pub type Answer = fn(&Ask) -> Result<Markup, Fault>;

impl Panel {
    /// Reads a submitted form. A field that it lacks has its default.
    pub fn settings(&self, sample: &Sample, form: &[u8]) -> Result<Settings, Fault> {
        let setting = |field: &Field| {
            let given = form_urlencoded::parse(form).find(|(name, _)| name == field.name);
            (field.name, given.map_or(field.default.clone(), |(_, value)| value.into()))
        };
        let fields = (self.fields)(sample);
        let settings: Settings = fields.iter().map(setting).collect();
        // Only one fault is reported, and no other may keep a secret on screen.
        fields.iter().try_for_each(|field| field.refuse_secrets(&settings[field.name], sample))?;
        fields.iter().try_for_each(|field| field.check(&settings[field.name]))?;
        Ok(settings)
    }
}
