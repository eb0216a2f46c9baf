//! The `stillso` binary.

fn main() -> std::process::ExitCode {
    stillso_cli::main(std::env::args_os().collect()).into()
}
