//! Archives, Word and Excel files and PDFs, built from the least that their programs would write.

use std::io::{Cursor, Write};

use pdf_extract::{Dictionary, Document, Object, Stream, dictionary};

const RELATIONS: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";

pub fn zip(files: &[(impl AsRef<str>, impl AsRef<[u8]>)]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        archive
            .start_file(name.as_ref(), zip::write::SimpleFileOptions::default())
            .unwrap();
        archive.write_all(bytes.as_ref()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// The same archive, whose index claims that each entry unpacks to `size`.
pub fn claiming(size: u32, mut archive: Vec<u8>) -> Vec<u8> {
    for at in 0..archive.len() {
        if archive[at..].starts_with(b"PK\x01\x02") {
            archive[at + 24..at + 28].copy_from_slice(&size.to_le_bytes());
        }
    }
    archive
}

fn package(mut parts: Vec<(String, String)>) -> Vec<u8> {
    let main = &parts[0].0;
    let link =
        format!(r#"<Relationship Id="r" Type="{RELATIONS}/officeDocument" Target="{main}"/>"#);
    parts.push((
        "_rels/.rels".into(),
        format!("<Relationships>{link}</Relationships>"),
    ));
    parts.push(("[Content_Types].xml".into(), "<Types/>".into()));
    zip(&parts)
}

/// A document with the style `berschrift1`, as German Word names a heading, and lists 1, of numbers, and 2, of bullets.
pub fn docx(body: &str) -> Vec<u8> {
    let styles = r#"<w:style w:styleId="berschrift1"><w:name w:val="heading 1"/></w:style>"#;
    let list = |id, format| {
        format!(
            r#"<w:abstractNum w:abstractNumId="{id}"><w:lvl w:ilvl="0"><w:start w:val="1"/><w:numFmt w:val="{format}"/></w:lvl></w:abstractNum>
            <w:num w:numId="{id}"><w:abstractNumId w:val="{id}"/></w:num>"#
        )
    };
    let part = |name, inner: &str| {
        (
            format!("word/{name}.xml"),
            format!(r#"<w:{name} xmlns:w="urn:w">{inner}</w:{name}>"#),
        )
    };
    package(vec![
        part("document", &format!("<w:body>{body}</w:body>")),
        part("styles", styles),
        part("numbering", &(list(1, "decimal") + &list(2, "bullet"))),
    ])
}

/// A workbook of sheets, each with its name, its rows and a merged range or nothing. A sheet named `Old` is hidden.
/// Cells are parted by `|`. A number has the letter of its format and `=` before it: date, percent, zeros or euros.
pub fn xlsx(sheets: &[(&str, &[&str], &str)]) -> Vec<u8> {
    let cell = |place: String, cell: &str| match cell.split_once('=') {
        _ if cell.is_empty() => String::new(),
        Some((format, number)) => {
            let style = " dpze".find(format).unwrap();
            format!(r#"<c r="{place}" s="{style}"><v>{number}</v></c>"#)
        }
        None => format!(r#"<c r="{place}" t="inlineStr"><is><t>{cell}</t></is></c>"#),
    };
    let row = |(row, number): (&&str, u32)| {
        let cells = row
            .split('|')
            .zip('A'..)
            .map(|(text, column)| cell(format!("{column}{number}"), text));
        format!(r#"<row r="{number}">{}</row>"#, cells.collect::<String>())
    };
    let (mut listed, mut links, mut parts) = (String::new(), String::new(), Vec::new());
    for ((name, rows, merged), id) in sheets.iter().zip(1..) {
        let state = if *name == "Old" { "hidden" } else { "visible" };
        listed += &format!(r#"<sheet name="{name}" sheetId="{id}" state="{state}" r:id="s{id}"/>"#);
        links += &format!(
            r#"<Relationship Id="s{id}" Type="{RELATIONS}/worksheet" Target="worksheets/{id}.xml"/>"#
        );
        let rows: String = rows.iter().zip(1..).map(row).collect();
        let merges = match *merged {
            "" => String::new(),
            range => format!(r#"<mergeCells><mergeCell ref="{range}"/></mergeCells>"#),
        };
        let sheet = format!("<worksheet><sheetData>{rows}</sheetData>{merges}</worksheet>");
        parts.push((format!("xl/worksheets/{id}.xml"), sheet));
    }
    let formats = [0, 14, 9, 164, 165]
        .map(|id| format!(r#"<xf numFmtId="{id}"/>"#))
        .concat();
    let custom = r##"<numFmt numFmtId="164" formatCode="00000"/><numFmt numFmtId="165" formatCode="#,##0.00\ [$€-407]"/>"##;
    let book = [
        (
            "xl/workbook.xml",
            format!(r#"<workbook xmlns:r="{RELATIONS}"><sheets>{listed}</sheets></workbook>"#),
        ),
        (
            "xl/_rels/workbook.xml.rels",
            format!("<Relationships>{links}</Relationships>"),
        ),
        (
            "xl/styles.xml",
            format!(
                "<styleSheet><numFmts>{custom}</numFmts><cellXfs>{formats}</cellXfs></styleSheet>"
            ),
        ),
    ];
    package(
        [
            book.map(|(name, part)| (name.to_owned(), part)).to_vec(),
            parts,
        ]
        .concat(),
    )
}

/// A PDF whose pages have these words, each at its place. A page with none is a picture.
pub fn pdf(pages: &[&[(u32, u32, &str)]]) -> Vec<u8> {
    let mut document = Document::with_version("1.5");
    let tree = document.new_object_id();
    let picture = document.add_object(Stream::new(dictionary! {"Subtype" => "Image"}, vec![0]));
    let mut kids: Vec<Object> = Vec::new();
    for words in pages {
        let drawn = words
            .iter()
            .map(|(x, y, text)| format!("BT /F 12 Tf {x} {y} Td ({text}) Tj ET\n"));
        let content = if words.is_empty() {
            "/X Do".into()
        } else {
            drawn.collect::<String>()
        };
        let content = document.add_object(Stream::new(Dictionary::new(), content.into_bytes()));
        kids.push(
            document
                .add_object(dictionary! {"Type" => "Page", "Parent" => tree, "Contents" => content})
                .into(),
        );
    }
    let font = dictionary! {"Type" => "Font", "Subtype" => "Type1", "BaseFont" => "Helvetica"};
    let node = dictionary! {
        "Type" => "Pages", "Count" => kids.len() as i64, "Kids" => kids,
        "MediaBox" => [0, 0, 595, 842].map(Object::from).to_vec(),
        "Resources" => dictionary! {"Font" => dictionary! {"F" => font}, "XObject" => dictionary! {"X" => picture}},
    };
    document.objects.insert(tree, node.into());
    let root = document.add_object(dictionary! {"Type" => "Catalog", "Pages" => tree});
    document.trailer.set("Root", root);
    let mut bytes = Vec::new();
    document.save_to(&mut bytes).unwrap();
    bytes
}
