//! The lab's messages name a command's flags. On the page they have to name its fields.

use crate::ask::Settings;
use crate::field::{Fault, Field};

/// The flag for the field of this name.
pub fn flag(field: &str) -> String {
    format!("{}{field}", if field.len() == 1 { "-" } else { "--" })
}

/// Puts labels in place of flags, except in a command between backquotes. The message goes beside a
/// field if that is the only one that it names, or the only one with a value among those that open it.
pub fn reword(fault: Fault, fields: &[Field], settings: &Settings) -> Fault {
    let (mut words, mut named, mut opening) = (Vec::new(), Vec::new(), Vec::new());
    let (mut in_command, mut in_gloss, mut after_flag) = (false, false, false);
    for word in fault.message.split(' ') {
        let bare = word.trim_end_matches([',', ':', ';']);
        let field = fields.iter().find(|field| !in_command && flag(field.name) == bare);
        in_command ^= word.matches('`').count() % 2 == 1;
        // A label needs no gloss, as in "-n (items)".
        in_gloss |= after_flag && word.starts_with('(');
        after_flag = field.is_some();
        if let Some(field) = field {
            opening.extend((words.len() == named.len()).then_some(field.name));
            named.push(field.name);
            words.push(format!("“{}”{}", field.label, &word[bare.len()..]));
        } else if !in_gloss {
            words.push(word.into());
        } else if let Some((last, (_, punctuation))) = words.last_mut().zip(word.split_once(')')) {
            last.push_str(punctuation);
            in_gloss = false;
        }
    }
    opening.retain(|name| !settings[name].trim().is_empty());
    let blamed = match (&opening[..], &named[..]) {
        ([one], _) | (_, [one]) => Some(*one),
        _ => None,
    };
    // Beside its field, a message need not open with that field's label.
    if fault.field.or(blamed) == named.first().copied() && words[0].ends_with("”:") {
        words.remove(0);
    }
    Fault { field: fault.field.or(blamed), message: words.join(" "), ..fault }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::field::Kind;

    #[test]
    fn a_message_names_labels_and_stands_by_the_one_field_that_it_blames() {
        let fields = [("n", "Items"), ("p", "Rate"), ("buckets", "Buckets")]
            .map(|(name, label)| Field::new(name, label, Kind::Line, ""));
        let settings = [("n", "5".into()), ("p", "".into()), ("buckets", "4".into())].into();
        for (message, field, reworded) in [
            ("give -n (items), or -p (the rate)", None, "give “Items”, or “Rate”"),
            ("--buckets: too few for -n", Some("buckets"), "too few for “Items”"),
            ("-p, -n: too large", Some("n"), "“Rate”, “Items”: too large"),
            ("-n, --buckets: too large", None, "“Items”, “Buckets”: too large"),
            (
                "lower -n, or try `size -n 5 -p 1%`",
                Some("n"),
                "lower “Items”, or try `size -n 5 -p 1%`",
            ),
        ] {
            let fault = reword(message.into(), &fields, &settings);
            assert_eq!((fault.field, &*fault.message), (field, reworded));
        }
    }
}
