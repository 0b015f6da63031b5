//! Sets how the command is linked, and prepares the app unless the command is built alone.

#[cfg(feature = "app")]
mod build_app;

use std::env;
use std::process::ExitCode;

fn main() -> ExitCode {
    println!("cargo:rerun-if-changed=src-tauri/build.rs");
    link_command_to_start_fast();
    #[cfg(feature = "app")]
    if let Err(error) = build_app::build() {
        eprintln!("error: {error:#}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

/// Loading libgcc is a tenth of a hook's time.
fn link_command_to_start_fast() {
    if env::var("TARGET").is_ok_and(|target| target.ends_with("-linux-gnu")) {
        for program in ["sayso", "sayso-hook"] {
            println!(
                "cargo:rustc-link-arg-bin={program}=-Wl,--whole-archive,-l:libgcc_eh.a,--no-whole-archive"
            );
        }
    }
}
