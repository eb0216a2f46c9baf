//! What is taken out of a text before it is stored?
//!
//! Keys and tokens, from what a model or an import wrote, since no person has looked that over.

use std::borrow::Cow;

use crate::model::{Labels, Origin, each_string};
use crate::text::secrets::redact_secrets;

/// What models and imports write has not been looked over by a person.
fn is_unreviewed(origin: Origin) -> bool {
    matches!(origin, Origin::Agent | Origin::Imported)
}

/// Takes keys and tokens out of what nobody has looked over.
pub(crate) fn without_secrets(origin: Origin, value: &mut serde_json::Value) {
    if is_unreviewed(origin) {
        each_string(value, &mut |text| {
            if let Cow::Owned(clean) = redact_secrets(text) {
                *text = clean;
            }
        });
    }
}

/// The same for a fact's value, which its attribute may show to be a secret.
pub(crate) fn value_without_secrets(
    origin: Origin,
    attribute: &str,
    value: &mut serde_json::Value,
) {
    let named = format!("{attribute}: ");
    let mut whole = value.as_str().map(|text| format!("{named}{text}")).into();
    without_secrets(origin, &mut whole);
    match whole.as_str().and_then(|whole| whole.strip_prefix(&named)) {
        Some(text) => *value = text.into(),
        None => without_secrets(origin, value),
    }
}

pub(crate) fn plain_labels(origin: Origin, mut labels: Labels) -> Labels {
    labels
        .metadata
        .values_mut()
        .for_each(|value| without_secrets(origin, value));
    if is_unreviewed(origin) {
        labels
            .tags
            .iter_mut()
            .for_each(|tag| *tag = redact_secrets(tag).into_owned());
    }
    labels
}
