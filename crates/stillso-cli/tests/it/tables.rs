//! `stillso import` reads a table as its maker meant it, or says what is unclear.

use crate::fixtures::xlsx;
use crate::support::{Home, Ran, column};

fn import(home: &Home, table: impl AsRef<[u8]>, flags: &[&str]) -> Ran {
    home.feed(&[&["import", "-"], flags].concat(), table)
}

/// The current facts as `subject value`, in the order of the alphabet.
fn current(home: &Home) -> Vec<String> {
    let facts = &home.json(&["facts"])["results"];
    let pairs = column(facts, "subject")
        .into_iter()
        .zip(column(facts, "value"));
    let mut lines: Vec<_> = pairs
        .map(|(subject, value)| format!("{subject} {value}"))
        .collect();
    lines.sort();
    lines
}

#[test]
fn another_persons_fact_is_never_the_users() {
    let home = Home::new();
    import(&home, "Name,Attribute,Value\nAna,allergy,peanuts\n", &[]);
    let patients = "Patient,Attribute,Value\nKit,allergy,eggs\n";
    assert!(
        import(&home, patients, &[])
            .err
            .contains(r#"--subject-column "Patient""#)
    );
    assert!(
        import(&home, patients, &["--subject-column", "Nurse"])
            .err
            .contains("no column")
    );
    import(&home, patients, &["--subject-column", "patient"]);
    import(
        &home,
        "Source,Attribute,Value\nform,diet,vegan\n",
        &["--no-subject"],
    );
    assert_eq!(current(&home), ["Ana peanuts", "Kit eggs", "user vegan"]);
}

#[test]
fn a_blank_under_a_name_is_not_guessed_at() {
    let table = "Name,Attribute,Value\nAna,city,Porto\n,allergy,peanuts\n";
    for (who, expected) in [("above", "Ana peanuts"), ("user", "user peanuts")] {
        let home = Home::new();
        let ran = import(&home, table, &[]);
        assert!(
            ran.status == 1 && ran.err.contains("line 3: the subject is blank"),
            "{ran:?}"
        );
        import(&home, table, &["--blank-subject", who]);
        assert_eq!(current(&home), ["Ana Porto", expected]);
    }
}

#[test]
fn undated_rows_are_a_list_unless_the_attribute_holds_one_value() {
    let home = Home::new();
    let table = "subject,attribute,value\nAna,certificate,CPR\nAna,lives in,Oslo\nAna,certificate,Forklift\n\
                 Ana,lives in,Porto\nAna,certificate,Welding\n";
    for stored in ["5 new", "0 new"] {
        assert!(import(&home, table, &[]).out.contains(stored));
        assert_eq!(
            current(&home),
            ["Ana CPR", "Ana Forklift", "Ana Porto", "Ana Welding"]
        );
    }
}

#[test]
fn a_date_of_change_and_a_status_are_read_or_named() {
    let home = Home::new();
    let table = "Subject,Attribute,Value,Last updated,Status,Checked\nbilling,owner,Kit,2025-03-01,Active,\n\
                 billing,owner,Ada,2024-01-05,,\nAna,plan,Gold,,Cancelled,\nBo,plan,Blue,,Inactive,\nCy,plan,Red,,Paused,\n";
    let told = import(&home, table, &[]).err;
    assert!(
        told.contains(r#"metadata: "Checked""#) && told.contains(r#""paused" is not understood"#),
        "{told}"
    );
    assert_eq!(current(&home), ["Cy Red", "billing Kit"]);
}

#[test]
fn a_value_that_comes_back_is_current_again_unless_it_was_forgotten() {
    let home = Home::new();
    let owner = |name| {
        import(
            &home,
            format!("subject,attribute,value\nbilling,owner,{name}\n"),
            &[],
        )
        .out
    };
    for name in ["Ada", "Kit", "Ada", "Kit", "Ada"] {
        assert!(owner(name).contains("1 new"), "{name}");
        assert_eq!(current(&home), [format!("billing {name}")]);
    }
    assert!(owner("Ada").contains("0 new"));
    home.ok(&[
        "forget",
        home.json(&["facts"])["results"][0]["id"].as_str().unwrap(),
    ]);
    owner("Bo");
    assert!(owner("Ada").contains("0 new"));
    assert_eq!(current(&home), ["billing Bo"]);
}

#[test]
fn a_number_is_read_as_its_table_writes_numbers() {
    let doubtful = "attribute,value\na,\"1,250\"\nb,\"38,40\"\n";
    let cases: [(&str, &[&str], &[&str]); 5] = [
        (
            "attribute;value\na;1,250\nb;1.250,50\nc;2.500 kg\n",
            &[],
            &["1.25", "1250.50", "2500 kg"],
        ),
        (
            "attribute,value\na,\"1,250\"\nb,\"1,250.50\"\n",
            &[],
            &["1,250", "1,250.50"],
        ),
        (doubtful, &[], &["38,40"]),
        (doubtful, &["--decimal-point"], &["1,250", "38,40"]),
        (doubtful, &["--decimal-comma"], &["1.25", "38.40"]),
    ];
    for (table, flags, expected) in cases {
        let home = Home::new();
        let ran = import(&home, table, flags);
        assert_eq!(column(&home.json(&["facts"])["results"], "value"), expected);
        assert_eq!(ran.err.contains("--decimal-comma"), expected.len() == 1);
    }
}

#[test]
fn every_sheet_of_a_workbook_is_imported() {
    let staff = [
        "Staff",
        "Name|Attribute|Value|Date",
        "Ana|city|Porto|d=45700",
        "|city|Oslo|d=45322",
        "|started|d=45322",
        "Kit|city",
    ];
    let file = xlsx(&[
        ("Read me", &["Ask Kit."], ""),
        ("Staff", &staff, "A3:A5"),
        ("Old", &["attribute|value", "city|Rome"], ""),
        (
            "Teams",
            &["|subject|attribute|value", "|billing|size|=12"],
            "",
        ),
    ]);
    let home = Home::new();
    home.write("staff.xlsx", file);
    let ran = home.run(&["import", "staff.xlsx"]);
    assert!(
        ran.err.contains(r#"sheet "Staff", row 6"#)
            && ran.err.contains("Read me")
            && ran.err.contains("Old"),
        "{ran:?}"
    );
    assert_eq!(
        current(&home),
        ["Ana 2024-01-31", "Ana Porto", "billing 12"]
    );
}
