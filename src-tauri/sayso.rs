//! The `sayso` command. It never names `tauri`, so it links no WebKit and starts fast.

fn main() -> std::process::ExitCode {
    sayso_cli::main()
}
