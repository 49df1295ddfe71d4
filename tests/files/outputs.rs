//! No output may harm another file, however the two are named.

use std::fs::{self, File, OpenOptions};
use std::os::unix::fs::{PermissionsExt, symlink};

use crate::support::{Ended, Scratch, run, tutelage};
use crate::{fitted, sizes};

#[test]
fn the_table_is_safe_under_any_name() {
    let scratch = Scratch::new();
    let table = sizes(&scratch);
    let before = scratch.read("sizes.csv");
    fs::create_dir(scratch.path("sub")).unwrap();
    symlink("../sizes.csv", scratch.path("sub/soft")).unwrap();
    symlink("..", scratch.path("sub/up")).unwrap();
    fs::hard_link(&table, scratch.path("hard")).unwrap();
    for name in ["sub/../sizes.csv", "sub/soft", "sub/up/sizes.csv", "hard"] {
        let out = scratch.path(name);
        run(&["fit", "--data", &table, "--out", &out]).fails(2, "one of the inputs");
        let serve = [
            "agent-server",
            "--listen",
            "127.0.0.1:0",
            "--stop-with-stdin",
        ];
        run(&[&serve[..], &["--data", &table, "--audit-log", &out]].concat())
            .fails(2, "one of the inputs");
    }
    let mut piped = tutelage(&["fit", "--data", "-", "--out", &table]);
    Ended::from(piped.stdin(File::open(&table).unwrap()).output().unwrap())
        .fails(2, "one of the inputs");
    assert_eq!(scratch.read("sizes.csv"), before);
}

#[test]
fn outputs_that_do_not_exist_yet_are_told_apart() {
    let scratch = Scratch::new();
    let table = sizes(&scratch);
    let member = fitted(&scratch, &table, "c45");
    fs::create_dir(scratch.path("sub")).unwrap();
    symlink("a.json", scratch.path("dangling")).unwrap();
    for (out, option, other, complaint) in [
        ("a.json", "--report", "sub/../a.json", "two outputs"),
        ("a.json", "--summary", "dangling", "two outputs"),
        ("state", "--state", "state", "two outputs"),
        ("state/answers.sqlite", "--state", "state", "a database"),
        ("sub/answers.sqlite-wal", "--state", "sub/.", "a database"),
    ] {
        let (out, other) = (scratch.path(out), scratch.path(other));
        let job = ["poor-agent", "--data", &table, "--member", &member];
        run(&[&job[..], &["--out", &out, option, &other]].concat()).fails(2, complaint);
        assert!(!fs::exists(out).unwrap());
    }
    let out = scratch.path("a.json");
    let serve = ["trainee", "--listen", "127.0.0.1:0", "--stop-with-stdin"];
    run(&[&serve[..], &["--out", &out, "--audit-log", &out]].concat()).fails(2, "two outputs");
}

#[test]
fn another_runs_database_is_not_replaced() {
    let scratch = Scratch::new();
    let ledger = scratch.path("ledger.sqlite");
    let database = rusqlite::Connection::open(&ledger).unwrap();
    database.execute("CREATE TABLE spent (rows)", []).unwrap();
    run(&["fit", "--data", &sizes(&scratch), "--out", &ledger]).fails(2, "a database");
}

#[test]
fn a_dangling_link_gets_its_target() {
    let scratch = Scratch::new();
    let table = sizes(&scratch);
    let usual = fitted(&scratch, &table, "c45");
    symlink("target.json", scratch.path("link.json")).unwrap();
    let link = scratch.path("link.json");
    run(&["fit", "--data", &table, "--learner", "c45", "--out", &link]).ok();
    assert!(fs::symlink_metadata(link).unwrap().is_symlink());
    let mode = |path| fs::symlink_metadata(path).unwrap().permissions().mode();
    assert_eq!(mode(scratch.path("target.json")), mode(usual));
}

#[test]
fn a_log_that_takes_our_output_is_not_wiped() {
    let scratch = Scratch::new();
    let (table, log) = (sizes(&scratch), scratch.write("log", "earlier\n"));
    for out in ["/dev/stdout", "/dev/fd/1", &log] {
        let appending = OpenOptions::new().append(true).open(&log).unwrap();
        let mut fit = tutelage(&["fit", "--data", &table, "--out", out]);
        Ended::from(fit.stdout(appending).output().unwrap()).fails(1, "cannot write");
        assert_eq!(scratch.read("log"), "earlier\n");
    }
}
