//! A value keeps what the file said.

use tutelage_formats::read::{ColumnNote, ColumnType, Decimal, Note, ReadOptions, Target};

use crate::{assert_refused, file_of, first_column, load, load_with, read};

fn notes_on(cells: impl IntoIterator<Item = String>) -> Vec<ColumnNote> {
    let about_column = |note: &Note| match note {
        Note::Column(_, note) => Some(note.clone()),
        _ => None,
    };
    let loaded = load(file_of("x", cells));
    loaded.notes().iter().filter_map(about_column).collect()
}

#[test]
fn numerals_are_codes_where_numbers_would_lose_something() {
    for codes in [
        "0117|117|0042|042",
        "02134|10001",
        "01|1|01|1",
        "250.1|250.10|250.1|250.10",
        "120208765432100001|120208765432100002",
        "250.1|250.10|V58.6|V58.6|250.1|250.10",
        "1E5|2E1|2D1|2D1|1E5|2E1",
        "1E5|2E1",
    ] {
        assert_eq!(read(codes), format!("category: {codes}"));
    }
    assert_eq!(
        read("2|2.0|2.00|+2|2|2.0|2.00|+2"),
        "number: 2|2|2|2|2|2|2|2"
    );
    assert_eq!(read("08|09|10|00"), "number: 8|9|10|0");
    assert_eq!(read("2.5|2.50|1E5|1e3"), "number: 2.5|2.5|100000|1000");
    assert_eq!(read("10000000000000000|5"), "number: 10000000000000000|5");
}

#[test]
fn a_spelling_survives_when_the_first_word_is_far_down() {
    let numerals = ["250.1", "250.10", "+3"].into_iter().cycle().take(30_000);
    let loaded = load(file_of("x", numerals.chain(["V58.6"; 3_000])));
    let categories = loaded.table().schema().fields()[0].categories().unwrap();
    assert_eq!(**categories, ["+3", "250.1", "250.10", "V58.6"]);
}

#[test]
fn a_stated_type_holds_and_markers_are_counted() {
    let text = "region,size,class\nNA,NA,NA\nEMEA,-,b\nNA,2,b\n#SPILL!,3,#CALC!\n";
    let loaded = load(text);
    assert_eq!(first_column(&loaded), "category: ?|EMEA|?|?");
    let counts = loaded
        .unknown_cells
        .iter()
        .map(|cells| (&*cells.marker, cells.cells));
    assert_eq!(
        Vec::from_iter(counts),
        [("#CALC!", 1), ("#SPILL!", 1), ("-", 1), ("NA", 4)]
    );
    let options = ReadOptions {
        retype: ["region", "class"]
            .map(|name| (name.into(), ColumnType::Category))
            .into(),
        ..ReadOptions::default()
    };
    let loaded = load_with(text, &options);
    assert_eq!(first_column(&loaded), "category: NA|EMEA|NA|?");
    assert_eq!(*loaded.labels().unwrap().classes, ["NA", "b"]);
}

#[test]
fn a_foreign_model_gets_what_pandas_would_give_it() {
    let options = ReadOptions {
        verbatim: true,
        target: Target::Absent,
        ..ReadOptions::default()
    };
    let read = |cells: &str| first_column(&load_with(file_of("x", cells.split('|')), &options));
    let kept = "2.0|2|TRUE|true| high|High|\\N|10%|10%";
    assert_eq!(read(kept), format!("category: {kept}"));
    assert_eq!(read("a|NA|None|"), "category: a|?|?|?");
    assert_eq!(read("0117|?|3"), "number: 117|?|3");
    let days: Vec<String> = (1..=28).map(|day| format!("{day}/1/2024")).collect();
    assert_eq!(
        read(&days.join("|")),
        format!("category: {}", days.join("|"))
    );
    let marks = load_with(file_of("x", ["?", "a"]), &options);
    assert_eq!(marks.table().cell(0, 0), table::Cell::Category("?"));
}

#[test]
fn times_are_ordered_and_lengths_of_time_are_days() {
    assert_eq!(
        read("8:53|05:54:30|1:05 PM|NA"),
        "time: 08:53|05:54:30|13:05|?"
    );
    assert_eq!(read("36:00:00|6:00:00"), "number: 1.5|0.25");
    assert_eq!(
        read("1 days 12:00:00|-1 days +18:00:00"),
        "number: 1.5|-0.25"
    );
    assert_eq!(read("1:2|1:4"), "category: 1:2|1:4");
    let slip = ["08:00", "09:00", "10:00", "11:00", "25:61"];
    assert_refused(file_of("x", slip), &["row 6", "not a time of day"]);
}

#[test]
fn ticked_boxes_are_not_taken_for_decimals() {
    for separator in [",", "\t"] {
        let text = "x,class\n\"1|2\",a\n3,b\n\"2|10\",a\n"
            .replace(',', separator)
            .replace('|', ",");
        assert_refused(&text, &["row 2", "list of choices"]);
        let options = ReadOptions {
            decimal: Some(Decimal::Comma),
            ..ReadOptions::default()
        };
        assert_eq!(
            first_column(&load_with(text, &options)),
            "number: 1.2|3|2.1"
        );
    }
    assert_eq!(read("1,2|1,2,3|1"), "category: 1,2|1,2,3|1");
    assert_eq!(read("1,2|3,05"), "number: 1.2|3.05");
}

#[test]
fn amounts_may_be_abbreviated_and_other_units_are_pointed_out() {
    assert_eq!(
        read("$56.7M|$550K|£2bn|-€1.5m|$900"),
        "number: 56700000|550000|2000000000|-1500000|900"
    );
    assert_eq!(read("10K|5K"), "category: 10K|5K");
    for (before, after) in [("", " kg"), ("", "M"), ("USD ", "")] {
        let cells = (10..40).map(|number| format!("{before}{number}.5{after}"));
        assert_eq!(notes_on(cells), [ColumnNote::WithUnits(2)]);
    }
    assert_eq!(notes_on((10..40).map(|number| format!("A-{number}"))), []);
}

#[test]
fn a_column_without_values_is_named() {
    assert_eq!(notes_on(["", "NA"].map(String::from)), [ColumnNote::Empty]);
}

#[test]
fn what_a_spreadsheet_would_calculate_is_guarded() {
    let written = |text| {
        let mut line = Vec::new();
        tutelage_formats::write::push_cell(&mut line, text);
        String::from_utf8(line).unwrap()
    };
    for formula in ["=A1", "+A1+B1", "@A1", "-A1", "-2+3", " =1", "@SUM(A1)"] {
        assert_eq!(written(formula), format!("'{formula}"));
    }
    for harmless in [
        "-3.5", "+1e-3", "-$5", "-12%", "-", "++", "+/-", "-inf", "a=b",
    ] {
        assert_eq!(written(harmless), harmless);
    }
    assert_eq!(read("'+A1|'-ve"), "category: +A1|-ve");
}
