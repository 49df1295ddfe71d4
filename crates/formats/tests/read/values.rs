use tutelage_formats::read::{ColumnNote, ColumnType, DateOrder, Decimal, Note, ReadOptions};

use crate::{assert_refused, file_of, first_column, load, load_with, read};

#[test]
fn unknown_markers_cost_no_real_category() {
    assert_eq!(
        read("1.5|NA|?||#DIV/0!|-|None|inf|2"),
        "number: 1.5|?|?|?|?|?|?|?|2"
    );
    assert_eq!(
        read("None|NA|Na|-|unknown|NULL"),
        "category: None|?|Na|-|unknown|?"
    );
    assert_eq!(read("EU|NA|AS|"), "category: EU|NA|AS|?");
    assert_eq!(read("1|none|2|1|none|2"), "category: 1|none|2|1|none|2");
    let options = ReadOptions {
        unknown: vec!["-999".into(), "refused".into()],
        ..ReadOptions::default()
    };
    let loaded = load_with(file_of("x", ["-999.0", "4", "refused"]), &options);
    assert_eq!(first_column(&loaded), "number: ?|4|?");
}

#[test]
fn numbers_may_be_dressed() {
    assert_eq!(
        read("$1,200.50|(2)|3-|−4|５|1e3|007|7.5%|1'000|1,23,456"),
        "number: 1200.5|-2|-3|-4|5|1000|7|0.075|1000|123456"
    );
}

#[test]
fn a_doubtful_decimal_mark_is_asked_for() {
    let text = "x;class\n1.234;a\n12;b\n";
    assert_refused(text, &["row 2", "1.234", "decimal mark"]);
    let options = ReadOptions {
        decimal: Some(Decimal::Comma),
        ..ReadOptions::default()
    };
    assert_eq!(first_column(&load_with(text, &options)), "number: 1234|12");
    assert_eq!(
        first_column(&load("x;y;class\n1.234;0,5;a\n12;1;b\n")),
        "number: 1234|12"
    );
}

#[test]
fn dates_are_read_in_every_usual_spelling() {
    for spelling in [
        "2024-01-31",
        "2024/01/31",
        "31/01/2024",
        "1/31/24",
        "31.01.2024",
        "31 Jan 2024",
        "January 31, 2024",
        "31-Jan-24",
        "2024-01-31 00:00:00",
        "2024-01-31T01:00:00+01:00",
        "1/31/2024 12:00 AM",
    ] {
        assert_eq!(read(spelling), "date: 2024-01-31", "{spelling}");
    }
    assert_eq!(
        read("1.2.10|1.2.10|october"),
        "category: 1.2.10|1.2.10|october"
    );
}

#[test]
fn the_order_of_day_and_month_is_never_guessed() {
    assert_eq!(read("01/02/2024|01/13/2024"), "date: 2024-01-02|2024-01-13");
    let text = file_of("x", ["03/03/2024", "01/02/2024"]);
    assert_refused(&text, &["row 3", "the day or the month"]);
    let options = ReadOptions {
        date_order: Some(DateOrder::DayFirst),
        ..ReadOptions::default()
    };
    assert_eq!(
        first_column(&load_with(text, &options)),
        "date: 2024-03-03|2024-02-01"
    );
}

#[test]
fn a_stray_word_is_reported_with_its_row() {
    let measurements = |row| format!("{row}.5");
    let grades = |row| format!("{}", row % 10);
    let days = |row| format!("2024-01-{:02}", row % 28 + 1);
    let columns: [&dyn Fn(usize) -> String; 3] = [&measurements, &grades, &days];
    for cell in columns {
        for rows in [8, 50, 700] {
            let cells = (0..rows).map(|row| if row == 5 { "oops".into() } else { cell(row) });
            assert_refused(file_of("x", cells), &["row 7, column \"x\": \"oops\""]);
        }
    }
    let options = ReadOptions {
        retype: vec![("x".into(), ColumnType::Category)],
        ..ReadOptions::default()
    };
    assert_eq!(
        first_column(&load_with(file_of("x", ["1.10", "oops"]), &options)),
        "category: 1.10|oops"
    );
}

#[test]
fn doors_are_categories_in_any_sample_of_car() {
    let car = load(include_str!("../../../../data/car.csv"))
        .dataset()
        .unwrap();
    for seed in 0..200 {
        let rows = table::random::permutation(car.rows(), &mut table::random::seeded(seed, 0));
        let sample = car
            .take(&rows[..if seed % 2 == 0 { 50 } else { 25 }])
            .compacted();
        let mut text = Vec::new();
        tutelage_formats::write::csv(&sample, &mut text).unwrap();
        let loaded = load(text);
        if sample.table().schema().fields()[2]
            .categories()
            .unwrap()
            .find("5more")
            .is_some()
        {
            assert_eq!(
                (loaded.dataset().unwrap(), loaded.notes()),
                (sample, &[][..])
            );
        }
    }
}

#[test]
fn spellings_of_one_category_are_joined() {
    assert_eq!(read("2|2.0|5more| 5more "), "category: 2|2|5more|5more");
    assert_eq!(read("2.0|5more"), "category: 2.0|5more");
    assert_eq!(read("TRUE|True|false"), "category: True|True|false");
}

#[test]
fn numbers_are_dates_only_on_request() {
    let text = file_of("date", ["45322", "45322.5", "20240201"]);
    std::assert_matches!(
        load(&text).notes(),
        [Note::Column(_, ColumnNote::DayNumbers), ..]
    );
    let options = ReadOptions {
        retype: vec![("date".into(), ColumnType::Date)],
        ..ReadOptions::default()
    };
    assert_eq!(
        first_column(&load_with(text, &options)),
        "date: 2024-01-31|2024-01-31T12:00:00|2024-02-01"
    );
}

#[test]
fn categories_that_may_be_mistyped_are_pointed_out() {
    for twin in ["LO", "lo.", "ｌｏ"] {
        let loaded = load(file_of("x", ["lo", "hi", twin]));
        assert!(
            loaded.notes()[0].to_string().contains("rows 2 and 4"),
            "{twin}"
        );
    }
}

#[test]
fn a_word_in_several_letter_cases_is_one_value_but_a_code_is_not() {
    let typed = file_of(
        "x",
        ["HIGH", "No", "high", "New York", "no", "high", "new york"],
    );
    assert_eq!(
        first_column(&load(&typed)),
        "category: high|no|high|new york|no|high|new york"
    );
    let codes = file_of("x", ["Aa", "aa", "AaBb", "aabb", "AABB", "aa"]);
    assert_eq!(
        first_column(&load(codes)),
        "category: Aa|aa|AaBb|aabb|AABB|aa"
    );
    let as_spelled = ReadOptions {
        retype: vec![("x".to_owned(), tutelage_formats::read::ColumnType::Category)],
        ..ReadOptions::default()
    };
    assert!(first_column(&load_with(&typed, &as_spelled)).starts_with("category: HIGH|No|high|"));
    let classes = load("x,class\n1,Yes\n2,no\n3,yes\n4,yes\n")
        .dataset()
        .unwrap();
    assert_eq!(classes.classes().to_vec(), ["no", "yes"]);
}

#[test]
fn dates_in_mixed_orders_or_of_a_doubtful_century_are_refused() {
    let mixed = [
        "31/01/2024",
        "30/01/2024",
        "29/01/2024",
        "01/28/2024",
        "01/27/2024",
    ];
    assert_refused(file_of("x", mixed), &["row 5", "a date"]);
    assert_refused(file_of("x", ["3/15/85", "3/15/55"]), &["row 3", "century"]);
    assert_eq!(read("3/15/85|3/15/2055"), "date: 1985-03-15|2055-03-15");
}
