//! `stillso ingest` stores what a reader of the file would see, and names what it leaves out.

use crate::fixtures::{claiming, docx, pdf, xlsx};
use crate::support::{Home, column};

fn stored(home: &Home, name: &str) -> String {
    let reply = home.json(&["document", name]);
    reply["text"].as_str().unwrap().trim().into()
}

/// The text that is stored of a file, and what was said on standard error.
#[track_caller]
fn ingested(name: &str, file: impl AsRef<[u8]>) -> (String, String) {
    let home = Home::new();
    home.write(name, file);
    let ran = home.run(&["ingest", name]);
    assert_eq!(ran.status, 0, "{ran:?}");
    (stored(&home, name), ran.err)
}

fn paragraph(format: &str, text: &str) -> String {
    format!("<w:p><w:pPr>{format}</w:pPr><w:r><w:t>{text}</w:t></w:r></w:p>")
}

#[test]
fn a_word_document_keeps_its_headings_lists_and_tables() {
    let item = |list, text| {
        paragraph(
            &format!(r#"<w:numPr><w:numId w:val="{list}"/></w:numPr>"#),
            text,
        )
    };
    let cell = |format, text| {
        format!(
            "<w:tc><w:tcPr>{format}</w:tcPr>{}</w:tc>",
            paragraph("", text)
        )
    };
    let rows = [
        [cell("", "Team"), cell("", "Days"), cell("", "Note")].concat(),
        [
            cell(r#"<w:vMerge w:val="restart"/>"#, "R&amp;D"),
            cell("", ""),
            cell("", "new"),
        ]
        .concat(),
        [cell("<w:vMerge/>", ""), cell("", "25"), cell("", "")].concat(),
        [cell(r#"<w:gridSpan w:val="2"/>"#, "All"), cell("", "paid")].concat(),
    ];
    let body = [
        paragraph(r#"<w:pStyle w:val="berschrift1"/>"#, "Leave"),
        item(1, "Ask"),
        item(1, "Go"),
        item(2, "Rest"),
        format!("<w:tbl><w:tr>{}</w:tr></w:tbl>", rows.join("</w:tr><w:tr>")),
    ];
    assert_eq!(
        ingested("leave.docx", docx(&body.concat())).0,
        "# Leave\n\n1. Ask\n\n2. Go\n\n- Rest\n\n| Team | Days | Note |\n| --- | --- | --- |\n\
         | R&D | | new |\n| R&D | 25 | |\n| All | | paid |"
    );
}

#[test]
fn tracked_changes_are_accepted() {
    let body = r#"<w:p><w:pPr><w:rPr><w:del/></w:rPr></w:pPr><w:r><w:t>Leave is </w:t></w:r></w:p><w:p>
        <w:del><w:r><w:delText>30</w:delText></w:r></w:del><w:ins><w:r><w:t>25</w:t></w:r></w:ins>
        <w:moveFrom><w:r><w:t>long</w:t></w:r></w:moveFrom><w:r><w:rPr><w:strike/></w:rPr><w:t> weeks</w:t></w:r>
        <w:r><w:instrText>PAGE</w:instrText><w:t> days.</w:t></w:r></w:p>
        <w:tbl><w:tr><w:trPr><w:del/></w:trPr><w:tc><w:p><w:r><w:t>gone</w:t></w:r></w:p></w:tc></w:tr></w:tbl>"#;
    assert_eq!(ingested("leave.docx", docx(body)).0, "Leave is 25 days.");
}

#[test]
fn a_workbook_reads_as_its_cells_are_shown() {
    let staff = [
        "Staff in 2024",
        "",
        "Name|Since|Share|Code|Pay",
        "Ana|d=45322|p=0.07|z=501|e=1250.5",
        "|d=45322.75|||=0.30000000000000004",
    ];
    let file = xlsx(&[
        ("Staff", &staff, "A4:A5"),
        ("Old", &["Draft"], ""),
        ("Notes", &["Ask Kit."], ""),
    ]);
    let (text, told) = ingested("staff.xlsx", file);
    assert_eq!(
        text,
        "# Staff\n\nStaff in 2024\n\n| Name | Since | Share | Code | Pay |\n| --- | --- | --- | --- | --- |\n\
         | Ana | 2024-01-31 | 7% | 00501 | 1250.5 € |\n| Ana | 2024-01-31 18:00 | | | 0.3 |\n\n# Notes\n\nAsk Kit."
    );
    assert!(told.contains(r#"hidden sheet "Old""#), "{told}");
}

#[test]
fn an_office_file_that_cannot_be_read_says_why() {
    let (home, sound) = (Home::new(), docx(&paragraph("", "Leave")));
    let book = xlsx(&[("A", &["attribute|value", "a|b"], "")]);
    let cases = [
        (
            "ingest",
            "a.docx",
            sound[..sound.len() / 2].to_vec(),
            "damaged",
        ),
        ("ingest", "a.docx", docx("<w:p>"), "damaged"),
        (
            "ingest",
            "a.docx",
            docx(&("<w:p>".repeat(9999) + &"</w:p>".repeat(9999))),
            "damaged",
        ),
        (
            "ingest",
            "a.docx",
            claiming(1 << 30, sound.clone()),
            "limit of 256 MiB",
        ),
        ("ingest", "a.xlsx", claiming(9, book.clone()), "damaged"),
        (
            "import",
            "a.xlsx",
            claiming(1 << 30, book),
            "limit of 256 MiB",
        ),
        (
            "import",
            "a.xls",
            b"\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1".to_vec(),
            "password",
        ),
        ("import", "a.docx", sound, "Use `stillso ingest`"),
        ("import", "a.pdf", pdf(&[&[]]), "Use `stillso ingest`"),
        (
            "import",
            "a.md",
            b"# Leave".to_vec(),
            "Use `stillso ingest`",
        ),
    ];
    for (command, name, file, cause) in cases {
        home.write(name, file);
        let ran = home.run(&[command, name]);
        assert!(
            ran.status != 0 && ran.err.contains(cause),
            "{cause}: {ran:?}"
        );
    }
}

#[test]
fn a_scanned_page_is_named() {
    let (text, told) = ingested("a.pdf", pdf(&[&[(72, 700, "Leave is 25 days.")], &[]]));
    assert!(
        text.starts_with("Leave is 25 days.") && told.contains("page 2;"),
        "{told}"
    );
}

#[test]
fn an_empty_cell_of_a_pdf_keeps_its_place() {
    let page = [
        (72, 740, "Leave in 2024"),
        (72, 700, "Name"),
        (200, 700, "Days"),
        (330, 700, "Sick"),
        (72, 680, "Ana"),
        (380, 680, "3"),
        (72, 660, "Kit Vale"),
        (230, 660, "25 and"),
        (230, 646, "a half"),
        (380, 660, "1"),
        (72, 620, "Ask first."),
    ];
    assert_eq!(
        ingested("a.pdf", pdf(&[&page])).0,
        "Leave in 2024\n\n| Name | Days | Sick |\n| --- | --- | --- |\n| Ana | | 3 |\n| Kit Vale | 25 and a half | 1 |\n\nAsk first."
    );
}

#[test]
fn a_page_loses_what_is_struck_out_and_its_cells_keep_their_columns() {
    let page = r#"<p>Leave is&nbsp;<del>30</del> 25 <span style="text-decoration: line-through">weeks</span> days.
        <table><tr><td rowspan=2>Ana<td>1<td>2<tr><td><s>3</s><td>4<tr><td colspan=2>All<td>6</table>"#;
    let text = ingested("a.html", page).0;
    assert_eq!(
        text,
        "Leave is 25 days.\n\n| Ana | 1 | 2 |\n| Ana | | 4 |\n| All | | 6 |"
    );
}

#[test]
fn each_file_of_a_folder_is_read_or_named() {
    let home = Home::new();
    for name in ["README", "a.csv", "b.json", "draft.md"] {
        home.write(&format!("kb/{name}"), "Leave is 25 days.");
    }
    home.ok(&["ingest", "kb"]);
    home.write("kb/draft.md", "\n");
    let reply = home.json(&["ingest", "kb"]);
    assert_eq!(
        column(&reply["skipped"], "name"),
        ["kb/draft.md", "kb/a.csv", "kb/b.json"]
    );
    assert_eq!(
        column(&home.json(&["documents"])["results"], "name"),
        ["kb/README"]
    );
    assert!(home.ok(&["ingest", "kb"]).contains("skipped     kb/a.csv"));
    assert_eq!(home.run(&["ingest", "kb/draft.md"]).status, 1);
}

#[test]
fn a_code_page_is_read_as_written_or_named() {
    let home = Home::new();
    let saved = |text| encoding_rs::WINDOWS_1250.encode(text).0;
    home.write("a.txt", saved("Łukasz,Łódź"));
    home.write("a.csv", saved("subject,attribute,value\nŁukasz,city,Łódź"));
    for [command, name] in [["ingest", "a.txt"], ["import", "a.csv"]] {
        let ran = home.run(&[command, name]);
        assert!(ran.status != 0 && ran.err.contains("--encoding"), "{ran:?}");
        home.ok(&[command, name, "--encoding", "windows-1250"]);
    }
    assert_eq!(stored(&home, "a.txt"), "Łukasz,Łódź");
    assert!(home.ok(&["facts"]).contains("Łódź"));
    let (text, told) = ingested("b.txt", b"Zo\xEB pays \xA35.");
    assert!(
        text == "Zoë pays £5." && told.contains("windows-1252"),
        "{text} {told}"
    );
}
