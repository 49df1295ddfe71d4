use std::process::Stdio;

use crate::fitted;
use crate::support::{Ended, Scratch, data, run, tutelage};

#[test]
fn every_commands_help_has_an_example() {
    let help = run(&["--help"]).ok();
    let listed = help
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .take_while(|line| !line.is_empty());
    let starts = listed.filter(|line| !line.starts_with("   "));
    let commands: Vec<&str> = starts
        .filter_map(|line| line.split_whitespace().next())
        .collect();
    assert!(commands.contains(&"predict"), "{help}");
    for command in commands.into_iter().filter(|&command| command != "help") {
        let help = run(&[command, "--help"]).ok();
        let (_, examples) = help.split_once("Example").unwrap_or_default();
        assert!(examples.contains(&format!("tutelage {command}")), "{help}");
    }
}

#[test]
fn bash_completes_options() {
    let script = run(&["completions", "bash"]).ok()
        + "COMP_WORDS=(tutelage predict --expl); COMP_CWORD=2; _tutelage tutelage --expl predict; echo $COMPREPLY";
    let scratch = Scratch::new();
    let bash = std::process::Command::new("bash")
        .arg(scratch.write("complete.sh", script))
        .output();
    assert_eq!(Ended::from(bash.unwrap()).ok(), "--explain\n");
}

#[test]
fn a_closed_pipe_is_a_normal_end() {
    let scratch = Scratch::new();
    let car = data("car.csv");
    let model = fitted(&scratch, &car, "c45");
    let commands: [&[&str]; 5] = [
        &["predict", &model, &car],
        &["predict", &model, &car, "--json"],
        &["evaluate", &model, &car],
        &["show", &model],
        &["completions", "zsh"],
    ];
    for arguments in commands {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let ended = Ended::from(
            tutelage(arguments)
                .stdout(writer)
                .stderr(Stdio::piped())
                .output()
                .unwrap(),
        );
        assert_eq!((ended.code, &*ended.stderr), (Some(0), ""), "{arguments:?}");
    }
}
