//! Completions and the man page, both made from the command's own help.

use std::io::{self, Write};

use clap::CommandFactory;
use clap_complete::Shell;
use clap_mangen::Man;
use clap_mangen::roff::{Roff, bold, roman};

pub const COMPLETIONS_EXAMPLES: &str = "\
Examples:
  sayso completions bash > ~/.local/share/bash-completion/completions/sayso
  sayso completions zsh > ~/.zfunc/_sayso
  sayso completions fish > ~/.config/fish/completions/sayso.fish";

pub const MAN_EXAMPLES: &str = "\
Examples:
  sayso man > ~/.local/share/man/man1/sayso.1";

pub fn completions(shell: Shell, out: &mut impl Write) -> io::Result<()> {
    // The generator panics if it cannot write.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut crate::Command::command(), "sayso", &mut script);
    out.write_all(&script)
}

/// One page for all subcommands, where clap_mangen's would refer to a page for each.
pub fn man_page(out: &mut impl Write) -> io::Result<()> {
    let mut command = crate::Command::command().disable_help_subcommand(true);
    command.build();
    let man = Man::new(command.clone());
    man.render_title(out)?;
    man.render_name_section(out)?;
    man.render_synopsis_section(out)?;
    man.render_options_section(out)?;
    let mut page = Roff::new();
    page.control("SH", ["COMMANDS"]);
    describe_subcommands(&mut command, &mut page);
    page.to_writer(out)
}

fn describe_subcommands(command: &mut clap::Command, page: &mut Roff) {
    for subcommand in command.get_subcommands_mut().filter(|subcommand| !subcommand.is_hide_set()) {
        page.control("SS", subcommand.get_bin_name());
        page.text([roman(subcommand.get_about().map(ToString::to_string).unwrap_or_default())]);
        let usage = subcommand.render_usage().to_string();
        page.control("PP", []);
        as_written(usage.trim_start_matches("Usage:").lines().map(str::trim), page);
        for arg in subcommand.get_arguments().filter(|arg| !arg.is_hide_set() && arg.get_id() != "help") {
            let choices: Vec<String> =
                arg.get_possible_values().iter().map(|value| value.get_name().to_owned()).collect();
            let mut help = arg.get_help().map(ToString::to_string).unwrap_or_default();
            if !choices.is_empty() {
                help += &format!(" ({})", choices.join(", "));
            }
            page.control("TP", []).text([bold(arg.to_string())]).text([roman(help.trim())]);
        }
        if let Some(examples) = subcommand.get_after_help().or(subcommand.get_after_long_help()) {
            page.control("PP", []);
            as_written(examples.to_string().lines(), page);
        }
        describe_subcommands(subcommand, page);
    }
}

fn as_written<'a>(lines: impl Iterator<Item = &'a str>, page: &mut Roff) {
    page.control("nf", []);
    for line in lines {
        page.text([roman(line)]);
    }
    page.control("fi", []);
}
