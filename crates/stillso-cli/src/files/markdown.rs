//! How is a table written as text?
//!
//! As Markdown, with its first row as the header, since every chunk of a long table then repeats that row. An empty
//! cell keeps its place.
//!
//! ```text
//! | Name | Days | Note |
//! | --- | --- | --- |
//! | Ana | | away |
//! ```

pub(super) fn table(rows: &[Vec<String>]) -> String {
    let Some((header, body)) = rows.split_first() else {
        return String::new();
    };
    // Markdown drops the cells of a row that go past its header.
    let mut header = header.clone();
    header.resize(
        rows.iter().map(Vec::len).max().unwrap_or_default(),
        String::new(),
    );
    let rule = vec!["---".into(); header.len()];
    [&header, &rule]
        .into_iter()
        .chain(body)
        .map(|cells| row(cells) + "\n")
        .collect()
}

fn row(cells: &[String]) -> String {
    let cells: Vec<_> = cells.iter().map(|cell| cell.replace('|', r"\|")).collect();
    one_line(&format!("| {} |", cells.join(" | ")))
}

pub(super) fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
