//! What does an XML part say, step by step?
//!
//! `quick-xml` reads it without building a tree, so neither its size nor its depth matters. Names lose their prefix,
//! which each program chooses for itself.

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion, escape};
use stillso::Result;

use super::damaged;

pub(super) enum Step<'a> {
    Open(Tag<'a>),
    Close(&'a str),
    Text(&'a str),
}

pub(super) struct Tag<'a>(&'a BytesStart<'a>);

impl Tag<'_> {
    pub fn name(&self) -> &str {
        self.0.local_name().into_inner()
    }

    /// An attribute, or the empty string.
    pub fn get(&self, name: &str) -> String {
        let mut attributes = self.0.attributes();
        let found = attributes
            .with_checks(false)
            .map_while(Result::ok)
            .find(|it| it.key.local_name().into_inner() == name);
        let value = found.and_then(|it| it.normalized_value(XmlVersion::Implicit1_0).ok());
        value.unwrap_or_default().into()
    }

    /// Its `val`, as a number.
    pub fn number(&self) -> Option<u32> {
        self.get("val").parse().ok()
    }

    /// Whether a switch, such as `<w:strike/>`, is on.
    pub fn is_on(&self) -> bool {
        !["0", "false", "off"].contains(&self.get("val").as_str())
    }
}

/// An element that is among `passed_over` is opened, and nothing more of it is told.
pub(super) fn walk(xml: &str, passed_over: &[&str], mut each: impl FnMut(Step)) -> Result<()> {
    let (mut reader, mut depth) = (Reader::from_str(xml), 0_usize);
    reader.config_mut().expand_empty_elements = true;
    loop {
        match reader.read_event().map_err(damaged)? {
            Event::Start(start) => {
                each(Step::Open(Tag(&start)));
                if passed_over.contains(&start.local_name().into_inner()) {
                    reader.read_to_end(start.name()).map_err(damaged)?;
                } else {
                    depth += 1;
                }
            }
            Event::End(end) => {
                depth = depth.saturating_sub(1);
                each(Step::Close(end.local_name().into_inner()));
            }
            Event::Text(text) => each(Step::Text(&text)),
            Event::CData(text) => each(Step::Text(&text)),
            Event::GeneralRef(name) => {
                each(Step::Text(
                    &escape::unescape(&format!("&{};", &*name)).map_err(damaged)?,
                ));
            }
            Event::Eof if depth > 0 => return Err(damaged(())),
            Event::Eof => return Ok(()),
            _ => {}
        }
    }
}
