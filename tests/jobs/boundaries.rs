//! The rules between the crates, which the compiler alone does not hold.

use std::collections::BTreeSet;
use std::process::Command;

/// Every package that one of ours links, itself included.
fn linked_by(name: &str) -> BTreeSet<String> {
    let output = Command::new(env!("CARGO"))
        .args([
            "tree",
            "--offline",
            "--edges",
            "normal",
            "--prefix",
            "none",
            "--package",
        ])
        .arg(format!("tutelage-{name}"))
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
    let packages = String::from_utf8(output.stdout).unwrap();
    let name = |line: &str| line.split(' ').next().map(str::to_owned);
    packages.lines().filter_map(name).collect()
}

#[test]
fn the_methods_link_no_network_and_no_database() {
    let plumbing = |name| {
        let linked = linked_by(name);
        ["tokio", "tonic", "rusqlite"].map(|package| linked.contains(package))
    };
    assert_eq!(plumbing("jobs"), [true; 3]);
    for name in [
        "table",
        "learners",
        "model",
        "synthetic",
        "poor-agent",
        "trainer",
        "report",
    ] {
        assert_eq!(plumbing(name), [false; 3], "{name}");
    }
}

#[test]
fn no_role_depends_on_another() {
    let roles = ["agent-server", "poor-agent", "trainer", "trainee"];
    for role in roles {
        let linked = linked_by(role);
        let mut linked_roles = roles.to_vec();
        linked_roles.retain(|other| linked.contains(&format!("tutelage-{other}")));
        assert_eq!(linked_roles, [role]);
    }
}
