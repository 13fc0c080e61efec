//! The command line's description of itself: completions, the man page and the docs' reference.

use std::io::Write;

use anyhow::Result;
use clap::{Command, CommandFactory};
use clap_complete::Shell;
use clap_mangen::Man;

use super::Arguments;

const EXAMPLES_AND_FILES: &str = r#".SH EXAMPLES
.TP
misread tweets.xlsx
Import a file, and open the app on it.
.TP
misread explain "not bad at all"
Show which words drive the built-in model's answer.
.SH FILES
.TP
\&.misread/
The workspace: datasets, models and annotations.
.TP
~/.config/misread/
Your own keys.toml and themes/. MISREAD_CONFIG names another folder.
"#;

pub fn completions(shell: Shell, output: &mut dyn Write) -> Result<()> {
    // It would panic on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "misread", &mut script);
    Ok(output.write_all(&script)?)
}

/// Every command under `parent`, each named in full.
fn every_command(parent: &Command, prefix: &str) -> Vec<(String, Command)> {
    let with_its_own = |command: &Command| {
        let name = format!("{prefix} {}", command.get_name());
        [(name.clone(), command.clone())].into_iter().chain(every_command(command, &name))
    };
    parent.get_subcommands().flat_map(with_its_own).collect()
}

/// One page, with a section for each command.
pub fn man_page(output: &mut dyn Write) -> Result<()> {
    let whole = Arguments::command();
    let page = Man::new(whole.clone());
    for section in [
        Man::render_title,
        Man::render_name_section,
        Man::render_synopsis_section,
        Man::render_description_section,
        Man::render_options_section,
    ] {
        section(&page, output)?;
    }
    output.write_all(EXAMPLES_AND_FILES.as_bytes())?;
    for (name, command) in every_command(&whole, "misread") {
        let (page, mut text) =
            (Man::new(command.clone().bin_name(&name).disable_help_flag(true)), Vec::new());
        page.render_synopsis_section(&mut text)?;
        page.render_description_section(&mut text)?;
        if command.get_arguments().next().is_some() {
            page.render_options_section(&mut text)?;
        }
        writeln!(output, ".SH \"{}\"", name.to_uppercase())?;
        for line in String::from_utf8(text)?.lines().filter(|line| !line.contains(".ds Aq")) {
            writeln!(output, "{}", if line.starts_with(".SH") { ".PP" } else { line })?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use clap::Arg;

    use super::*;
    use crate::base::generated;

    fn row(argument: &Arg) -> String {
        let help = argument.get_help().map(ToString::to_string).unwrap_or_default();
        let takes_value = argument.get_action().takes_values();
        let listed = |title: &str, names: Vec<String>| match takes_value && !names.is_empty() {
            true => format!(" [{title}: {}]", names.join(", ")),
            false => String::new(),
        };
        let values =
            argument.get_possible_values().iter().map(|value| value.get_name().into()).collect();
        let defaults =
            argument.get_default_values().iter().map(|value| value.display().to_string());
        let defaults = defaults.filter(|value| !value.is_empty()).collect();
        let help = help + &listed("one of", values) + &listed("default", defaults);
        format!("| `{argument}` | {} |\n", help.trim().replace('|', "\\|"))
    }

    fn section(name: &str, command: &Command) -> String {
        let mut command =
            command.clone().bin_name(name).disable_help_flag(true).disable_version_flag(true);
        command.build();
        let usage = command.render_usage().to_string().replace("Usage: ", "");
        let about = command.get_long_about().or(command.get_about()).unwrap().to_string();
        let rows: String = command.get_arguments().map(row).collect();
        let heading = if rows.is_empty() { "" } else { "\n| Argument | Meaning |\n|---|---|\n" };
        format!("\n## {name}\n\n{}.\n\n    {usage}\n{heading}{rows}", about.trim_end_matches('.'))
    }

    #[test]
    fn the_command_reference_is_that_of_the_code() {
        let whole = Arguments::command();
        let mut page = "# Every command and option\n\nThis page is made from the code. [Commands](commands.md) explains the JSON.\n".to_owned();
        page += &section("misread", &whole);
        page.extend(
            every_command(&whole, "misread").iter().map(|(name, command)| section(name, command)),
        );
        generated::check("docs/options.md", &page);
    }
}
