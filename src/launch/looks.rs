//! How the app is to look, from the options or else from the terminal's variables.

use std::env;
use std::path::PathBuf;

use clap::{Args, ValueEnum};

/// How many colours the terminal can show.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, ValueEnum)]
pub enum Colours {
    None,
    #[value(name = "16")]
    Sixteen,
    #[value(name = "256")]
    Indexed,
    All,
}

/// The options that choose how the app looks.
#[derive(Args, Clone, Default)]
pub struct Looks {
    /// dark, light, high-contrast, colour-blind-safe, terminal, or your own [default: the last used]
    #[arg(long, value_name = "NAME")]
    pub theme: Option<String>,
    /// How many colours the terminal has [default: as NO_COLOR, COLORTERM and TERM say]
    #[arg(long, alias = "colors", value_name = "N", value_enum)]
    pub colours: Option<Colours>,
    /// Draw with ASCII alone [default: where the locale is set, and is not UTF-8]
    #[arg(long)]
    pub ascii: bool,
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty()).map(|value| value.to_lowercase())
}

impl Looks {
    pub fn or(self, other: Self) -> Self {
        Self {
            theme: self.theme.or(other.theme),
            colours: self.colours.or(other.colours),
            ascii: self.ascii || other.ascii,
        }
    }

    /// With whatever the options leave open taken from the terminal's variables.
    pub fn settled(self) -> Self {
        let colours =
            match (variable("NO_COLOR"), variable("COLORTERM").as_deref(), variable("TERM")) {
                (Some(_), ..) => Colours::None,
                // Windows' terminals set no TERM, and have every colour.
                (_, Some("truecolor" | "24bit"), _) | (.., None) => Colours::All,
                (.., Some(term)) if term == "dumb" || term.starts_with("vt") => Colours::None,
                (_, None, Some(term))
                    if ["linux", "ansi", "xterm", "screen", "rxvt"].contains(&&*term)
                        || term.ends_with("-color")
                        || term.ends_with("16color") =>
                {
                    Colours::Sixteen
                }
                _ => Colours::Indexed,
            };
        let locale = ["LC_ALL", "LC_CTYPE", "LANG"].into_iter().find_map(variable);
        let ascii = locale.is_some_and(|locale| !locale.replace('-', "").contains("utf8"));
        self.or(Self { theme: None, colours: Some(colours), ascii })
    }
}

/// Where the user's own themes and keys are.
pub fn config_folder() -> Option<PathBuf> {
    let named = env::var_os("MISREAD_CONFIG").filter(|folder| !folder.is_empty());
    named.map(PathBuf::from).or_else(|| Some(dirs::config_dir()?.join("misread")))
}
