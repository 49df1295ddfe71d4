use crate::support::{Scratch, data, run};

#[test]
fn car_is_dealt_as_in_the_paper() {
    let scratch = Scratch::new();
    run(&["split", &data("car.csv"), "--out", &scratch.path("a")]).ok();
    let parties = [
        "test",
        "poor-agent",
        "member-1",
        "member-2",
        "member-3",
        "member-4",
        "member-5",
    ];
    let files = parties.map(|party| scratch.read(&format!("a/{party}/data.csv")));
    assert_eq!(
        files.each_ref().map(|text| text.lines().count() - 1),
        [173, 50, 301, 301, 301, 301, 301]
    );

    let whole = std::fs::read_to_string(data("car.csv")).unwrap();
    let mut expected: Vec<&str> = whole.lines().skip(1).collect();
    let mut dealt: Vec<&str> = files.iter().flat_map(|text| text.lines().skip(1)).collect();
    expected.sort_unstable();
    dealt.sort_unstable();
    assert_eq!(dealt, expected);

    for (seed, same) in [("0", true), ("1", false)] {
        run(&[
            "split",
            &data("car.csv"),
            "--out",
            &scratch.path("b"),
            "--seed",
            seed,
        ])
        .ok();
        assert_eq!(scratch.read("b/test/data.csv") == files[0], same);
    }
}

#[test]
fn a_deal_that_cannot_be_clean_is_refused() {
    let scratch = Scratch::new();
    let (car, out) = (data("car.csv"), scratch.path("out"));
    run(&["split", &car, "--out", &out, "--own", "1700"]).fails(1, "too few");
    run(&["split", &car, "--out", &out]).ok();
    run(&["split", &car, "--out", &out, "--members", "3"]).fails(1, "member-4");
    run(&["split", &scratch.path("out/test/data.csv"), "--out", &out])
        .fails(2, "replace one of the inputs");
}
