//! Help, completions and bad usage.

use crate::support::Folder;

#[test]
fn every_command_has_examples_in_its_help() {
    let folder = Folder::new();
    let help = folder.sniff("--help").succeeds();
    let listed = help.text().lines().skip_while(|line| *line != "Commands:").skip(1);
    let commands: Vec<_> = listed.map_while(|line| line.split_whitespace().next()).collect();
    assert!(commands.contains(&"dump"));
    for command in commands.into_iter().filter(|&command| command != "help") {
        let help = folder.sniff(&format!("{command} --help")).succeeds();
        let examples = help.text().split_once("Examples:").map_or("", |(_, examples)| examples);
        assert!(examples.contains(&format!("sniff {command} ")), "{command}");
    }
}

#[test]
fn completions_know_commands_and_options() {
    for shell in ["bash", "elvish", "fish", "powershell", "zsh"] {
        let script = Folder::new().sniff(&format!("completions {shell}")).succeeds();
        assert!(script.text().contains("roundtrip") && script.text().contains("max-depth"), "{shell}");
    }
}

#[test]
fn bad_usage_exits_2() {
    let folder = Folder::with_spec("u8 a");
    for (line, word) in [
        ("", "Usage"),
        ("dmup", "dump"),
        ("dump a.sniff", "<FILE>"),
        ("pack a.sniff a.json", "--output"),
        ("dump a.sniff a.bin --json --hex", "--hex"),
        ("dump a.sniff a.bin --set version", "NAME=VALUE"),
        ("dump a.sniff a.bin --max-memory lots", "lots"),
        ("roundtrip a.sniff . --glob [", "--glob"),
        ("dump - -", "only one input"),
    ] {
        assert_eq!(folder.sniff(line).exits(2, &[word]).text(), "", "{line}");
    }
}
