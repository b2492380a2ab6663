//! The `sniff` command.

fn main() -> std::process::ExitCode {
    sniff_spec::stack::with_room(sniff_tool::commands::main)
}
