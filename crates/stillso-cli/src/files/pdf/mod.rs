//! What does each page of this PDF say?
//!
//! The extractor panics on much that it does not expect, and recurses without bound on pages that contain
//! themselves. Neither may end the process, and a page that fails is never passed off as blank.

mod layout;

use pdf_extract::content::Content;
use pdf_extract::{Dictionary, Document, Object, ObjectId, Stream};
use stillso::{Error, Result};

use super::Text;
use super::contained::contained;

pub(super) const START: &[u8] = b"%PDF";
/// Levels of a page's ancestors, and of forms drawn within forms.
const DEPTH: usize = 32;
/// Forms drawn on one page.
const DRAWINGS: usize = 100_000;
/// A page that draws a picture, and has fewer bytes of text than this, may be a scan under a stamp or a page number.
const STAMP: usize = 80;
const CONVERT: &str = "Print it to a new PDF, or convert it to text.";

/// The pages' text, with a form feed between each two.
pub(super) fn text(bytes: &[u8]) -> Result<Text> {
    let mut document = contained(|| Document::load_mem(bytes).ok())
        .ok_or_else(|| Error::invalid("the file is not a PDF, or is damaged", CONVERT))?;
    if document.is_encrypted() && contained(|| document.decrypt("").ok()).is_none() {
        return Err(Error::invalid(
            "the PDF needs a password",
            "Save a copy without one.",
        ));
    }
    blank_images(&mut document);
    let (mut pages, mut unread) = (Vec::new(), Vec::new());
    for (number, id) in contained(|| Some(document.get_pages())).unwrap_or_default() {
        let failed = || Error::invalid(format!("page {number} of the PDF cannot be read"), CONVERT);
        let (text, has_picture) =
            contained(|| page_text(&document, number, id)).ok_or_else(failed)?;
        if text.is_empty() || (has_picture && text.len() < STAMP) {
            unread.push(number.to_string());
        }
        pages.push(text);
    }
    if pages.iter().all(String::is_empty) {
        let hint = "Run it through text recognition (OCR) first.";
        return Err(Error::invalid(
            "the PDF holds no text; it may be scanned",
            hint,
        ));
    }
    let notice = (!unread.is_empty()).then(|| {
        let pages = if unread.len() == 1 { "page" } else { "pages" };
        format!(
            "little or no text was read from {pages} {}; a scan needs text recognition (OCR) first",
            unread.join(", ")
        )
    });
    Ok(Text {
        text: pages.join("\x0c"),
        notices: notice.into_iter().collect(),
    })
}

/// The extractor would run an image's pixels as drawing commands.
fn blank_images(document: &mut Document) {
    for stream in document
        .objects
        .values_mut()
        .filter_map(|object| object.as_stream_mut().ok())
    {
        if stream
            .dict
            .get(b"Subtype")
            .and_then(Object::as_name)
            .is_ok_and(|kind| kind == b"Image")
        {
            *stream = Stream::new(Dictionary::new(), Vec::new());
        }
    }
}

/// A page's text, and whether it draws a picture or a form.
fn page_text(document: &Document, number: u32, id: ObjectId) -> Option<(String, bool)> {
    let page = document.get_dictionary(id).ok();
    let lineage: Vec<_> = std::iter::successors(page, |node| child(document, node, b"Parent"))
        .take(DEPTH)
        .collect();
    let resources = lineage
        .iter()
        .find_map(|node| child(document, node, b"Resources"));
    let content = document.get_page_content(id).ok()?;
    let mut left = DRAWINGS;
    if lineage.len() == DEPTH || !is_finite(document, &content, resources, DEPTH, &mut left) {
        return None;
    }
    let mut page = layout::Page::default();
    pdf_extract::output_doc_page(document, &mut page, number).ok()?;
    Some((page.text(), left < DRAWINGS))
}

fn child<'a>(document: &'a Document, node: &'a Dictionary, key: &[u8]) -> Option<&'a Dictionary> {
    node.get_deref(key, document).and_then(Object::as_dict).ok()
}

/// Follows the forms that `content` draws, as the extractor will.
fn is_finite(
    document: &Document,
    content: &[u8],
    resources: Option<&Dictionary>,
    room: usize,
    left: &mut usize,
) -> bool {
    let Some(forms) = resources.and_then(|resources| child(document, resources, b"XObject")) else {
        return true;
    };
    let operations = Content::decode(content)
        .map(|content| content.operations)
        .unwrap_or_default();
    let names = operations
        .iter()
        .filter(|step| step.operator == "Do")
        .filter_map(|step| step.operands.first());
    names
        .filter_map(|name| {
            forms
                .get_deref(name.as_name().ok()?, document)
                .ok()?
                .as_stream()
                .ok()
        })
        .all(|form| {
            *left = left.saturating_sub(1);
            let content = form
                .decompressed_content()
                .unwrap_or_else(|_| form.content.clone());
            let resources = child(document, &form.dict, b"Resources").or(resources);
            room > 0 && *left > 0 && is_finite(document, &content, resources, room - 1, left)
        })
}

#[cfg(test)]
mod tests {
    use pdf_extract::dictionary;

    use super::*;

    /// A PDF with these pages, and a form `/X` that draws itself.
    fn pdf(pages: &[&str]) -> Vec<u8> {
        let mut document = Document::with_version("1.5");
        let tree = document.new_object_id();
        let font = dictionary! {"Type" => "Font", "Subtype" => "Type1", "BaseFont" => "Helvetica"};
        let form = document.add_object(Stream::new(
            dictionary! {"Subtype" => "Form"},
            b"/X Do".to_vec(),
        ));
        let mut kids: Vec<Object> = Vec::new();
        for page in pages {
            let content =
                document.add_object(Stream::new(Dictionary::new(), page.as_bytes().to_vec()));
            kids.push(
                document
                    .add_object(
                        dictionary! {"Type" => "Page", "Parent" => tree, "Contents" => content},
                    )
                    .into(),
            );
        }
        let node = dictionary! {
            "Type" => "Pages", "Count" => kids.len() as i64, "Kids" => kids,
            "MediaBox" => [0, 0, 595, 842].map(Object::from).to_vec(),
            "Resources" => dictionary! {"Font" => dictionary! {"F" => font}, "XObject" => dictionary! {"X" => form}},
        };
        document.objects.insert(tree, node.into());
        let root = document.add_object(dictionary! {"Type" => "Catalog", "Pages" => tree});
        document.trailer.set("Root", root);
        let mut bytes = Vec::new();
        document.save_to(&mut bytes).unwrap();
        bytes
    }

    const LEAVE: &str = "BT /F 12 Tf 72 700 Td (Leave is 25 days.) Tj ET";

    #[test]
    fn blank_pages_keep_their_place() {
        assert_eq!(
            text(&pdf(&[LEAVE, "", LEAVE])).unwrap().text,
            "Leave is 25 days.\n\x0c\x0cLeave is 25 days.\n"
        );
    }

    #[test]
    fn each_failure_names_its_cause() {
        let failure = |bytes: &[u8]| text(bytes).unwrap_err().message;
        assert!(failure(&pdf(&["0 0 9 9 re f"])).contains("may be scanned"));
        assert!(failure(b"%PDF-1.5\nnothing").contains("damaged"));
        assert!(failure(&pdf(&[LEAVE, "BT /Missing 12 Tf (a) Tj ET"])).contains("page 2"));
        assert!(failure(&pdf(&[LEAVE, "/X Do"])).contains("page 2"));
    }
}
