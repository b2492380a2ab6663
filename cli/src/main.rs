//! The `sniff` command.

fn main() -> std::process::ExitCode {
    sniff_tool::commands::main()
}
