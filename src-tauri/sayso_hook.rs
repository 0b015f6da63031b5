//! `sayso-hook`, which `sayso connect` installs. It names one small crate, so it starts almost as fast as an empty
//! program.

fn main() -> std::process::ExitCode {
    sayso_wire::relay::main()
}
