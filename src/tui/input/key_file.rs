//! The user's own keys, as a patch on the built-in ones.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};
use toml::{Table, Value};

use super::action::Action;
use super::keymap::{Command, GROUPS, NAMED_KEYS, commands};
use crate::analysis::fuzzy;

/// The keys of each command that the patch names.
pub type Patch = BTreeMap<&'static str, Vec<String>>;

pub fn parse(table: Table) -> Result<Patch> {
    let mut patch = Patch::new();
    for (name, value) in table {
        let own = name.to_lowercase().replace(['_', ' '], "-");
        let command = commands().find(|command| command.name == own).with_context(|| {
            let names: Vec<&str> = commands().map(|command| command.name).collect();
            let near = fuzzy::rank(&own, names.iter().copied())
                .first()
                .map(|&at| format!("perhaps {}? ", names[at]));
            format!(
                "no command is called '{name}'; {}`misread keys` lists them",
                near.unwrap_or_default()
            )
        })?;
        let values = if let Value::Array(values) = value { values } else { vec![value] };
        let keys = values.iter().map(key).collect::<Result<Vec<_>>>().context(name)?;
        ensure!(
            !matches!(command.action, Action::Label(_)) || keys.len() == command.default_keys.len(),
            "label needs nine keys, one for each label"
        );
        patch.insert(command.name, keys);
    }
    let keys_of = |command: &Command| match patch.get(command.name) {
        Some(keys) => keys.clone(),
        None => command.default_keys.iter().map(|&key| key.into()).collect(),
    };
    for group in GROUPS.iter() {
        let rivals = GROUPS
            .iter()
            .filter(|other| other.screen == group.screen)
            .flat_map(|other| &other.commands);
        for (command, other) in group
            .commands
            .iter()
            .flat_map(|command| rivals.clone().map(move |other| (command, other)))
        {
            let shared = keys_of(command).into_iter().find(|key| keys_of(other).contains(key));
            if let Some(key) =
                shared.filter(|_| command.name != other.name && patch.contains_key(command.name))
            {
                bail!(
                    "{key} is the key of both {} and {1}; give {1} another, or none with {1} = []",
                    command.name,
                    other.name
                );
            }
        }
    }
    Ok(patch)
}

/// Returns a key by the name that the keymap knows it by.
fn key(value: &Value) -> Result<String> {
    let written = value.as_str().map_or_else(|| value.to_string(), String::from);
    let lower = written.to_lowercase().replace('+', "-");
    let named =
        NAMED_KEYS.iter().find(|(_, names)| names.iter().any(|name| name.to_lowercase() == lower));
    let letters: Vec<char> = lower.strip_prefix("ctrl-").unwrap_or_default().chars().collect();
    Ok(
        match (named, &letters[..], lower.strip_prefix('f').and_then(|number| number.parse().ok()))
        {
            (Some((_, names)), ..) => names[0].into(),
            (_, ['c'], _) => bail!("Ctrl-c always closes or quits"),
            (_, [letter @ ('h' | 'i' | 'j' | 'm')], _) => {
                bail!("terminals cannot tell Ctrl-{letter} from another key")
            }
            (_, [letter @ 'a'..='z'], _) => format!("Ctrl-{letter}"),
            (.., Some(number @ 1..=12)) => format!("F{number}"),
            _ if written.chars().count() == 1 && !written.contains(char::is_control) => written,
            _ => bail!(
                "'{written}' is no key; write one such as \"x\", \"X\", \"Ctrl-x\", \"F2\", \"Space\" or \"PgDn\""
            ),
        },
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(patch: &str) -> Result<Patch, String> {
        parse(patch.parse().unwrap()).map_err(|error| format!("{error:#}"))
    }

    #[test]
    fn keys_are_taken_as_people_write_them() {
        let patch = read(
            "why = ['ctrl+Y', 'f2', 0]\nWhat_If = 'w'\nwrong = []\npage-down = ['pagedown', ' ']",
        )
        .unwrap();
        assert_eq!(patch["why"], ["Ctrl-y", "F2", "0"]);
        assert_eq!(patch["what-if"], ["w"]);
        assert_eq!(patch["page-down"], ["PgDn", "Space"]);
    }

    #[test]
    fn a_bad_patch_says_how_to_mend_it() {
        for (patch, cause) in [
            ("trai = 'z'", "perhaps train?"),
            ("why = 'w'", "or none with wrong = []"),
            ("why = 'yy'", "why: 'yy' is no key"),
            ("why = 'Ctrl-c'", "always"),
            ("label = ['z']", "nine keys"),
        ] {
            let error = read(patch).unwrap_err();
            assert!(error.contains(cause), "{error}");
        }
    }
}
