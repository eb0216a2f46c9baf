//! What stands before a paragraph of a Word document: a heading's marks, a bullet, or a number?
//!
//! None of them is in its text. A paragraph names a style and perhaps a list, a style may build on another, and the
//! numbers are counted as the document is read. A style's own name is in the writer's language, so its outline level
//! or its built-in name decides.

use std::collections::HashMap;

use stillso::Result;

use super::xml::{self, Step, Tag};

/// Levels of a list, and of headings. The outline level after the last is that of body text.
const LEVELS: usize = 9;
const MARKDOWN_HEADINGS: usize = 6;
/// Styles that build on one another. They may form a ring.
const LINEAGE: usize = 16;

/// What a paragraph or a style says of its place.
#[derive(Clone, Default)]
pub(super) struct Shape {
    style: Option<String>,
    outline: Option<u32>,
    list: Option<u32>,
    level: Option<u32>,
}

impl Shape {
    pub fn take(&mut self, tag: &Tag) {
        match tag.name() {
            "pStyle" | "basedOn" => self.style = Some(tag.get("val")),
            "outlineLvl" => self.outline = tag.number(),
            "numId" => self.list = tag.number(),
            "ilvl" => self.level = tag.number(),
            _ => {}
        }
    }
}

#[derive(Clone, Copy, Default)]
struct Level {
    is_numbered: bool,
    start: u32,
    passed: u32,
}

pub(super) struct Numbering {
    styles: HashMap<String, Shape>,
    lists: HashMap<u32, [Level; LEVELS]>,
}

impl Numbering {
    pub fn new(styles: &str, numbering: &str) -> Result<Self> {
        Ok(Self {
            styles: read_styles(styles)?,
            lists: read_lists(numbering)?,
        })
    }

    /// The Markdown that starts the next paragraph.
    pub fn prefix(&mut self, shape: &Shape) -> String {
        let lineage = std::iter::successors(Some(shape), |it| self.styles.get(it.style.as_ref()?));
        let inherited =
            |part: fn(&Shape) -> Option<u32>| lineage.clone().take(LINEAGE).find_map(part);
        if let Some(outline) = inherited(|it| it.outline).filter(|&it| (it as usize) < LEVELS) {
            return "#".repeat(MARKDOWN_HEADINGS.min(outline as usize + 1)) + " ";
        }
        let depth = (inherited(|it| it.level).unwrap_or_default() as usize).min(LEVELS - 1);
        let Some(levels) = inherited(|it| it.list).and_then(|list| self.lists.get_mut(&list))
        else {
            return String::new();
        };
        levels[depth + 1..]
            .iter_mut()
            .for_each(|deeper| deeper.passed = 0);
        let (level, indent) = (&mut levels[depth], "   ".repeat(depth));
        let number = level.start.saturating_add(level.passed);
        level.passed += 1;
        if level.is_numbered {
            format!("{indent}{number}. ")
        } else {
            format!("{indent}- ")
        }
    }
}

fn read_styles(part: &str) -> Result<HashMap<String, Shape>> {
    let (mut styles, mut id, mut shape) = (HashMap::new(), String::new(), Shape::default());
    xml::walk(part, &["pPrChange"], |step| match step {
        Step::Open(tag) if tag.name() == "style" => {
            (id, shape) = (tag.get("styleId"), Shape::default())
        }
        Step::Open(tag) if tag.name() == "name" => {
            let name = tag.get("val").to_lowercase();
            let heading = name
                .strip_prefix("heading ")
                .and_then(|it| it.parse::<u32>().ok()?.checked_sub(1));
            shape.outline = heading.or((name == "title").then_some(0));
        }
        Step::Open(tag) => shape.take(&tag),
        Step::Close("style") => drop(styles.insert(id.clone(), shape.clone())),
        _ => {}
    })?;
    Ok(styles)
}

/// Each list copies the levels of a pattern, and may then change some.
fn read_lists(part: &str) -> Result<HashMap<u32, [Level; LEVELS]>> {
    let (mut patterns, mut lists) = (HashMap::new(), HashMap::new());
    let (mut id, mut levels, mut depth) = (0, [Level::default(); LEVELS], 0);
    xml::walk(part, &[], |step| match step {
        Step::Open(tag) => match tag.name() {
            "abstractNum" => {
                (id, levels) = (
                    tag.get("abstractNumId").parse().unwrap_or_default(),
                    Default::default(),
                )
            }
            "num" => id = tag.get("numId").parse().unwrap_or_default(),
            "abstractNumId" => {
                levels = tag
                    .number()
                    .and_then(|it| patterns.get(&it).copied())
                    .unwrap_or_default()
            }
            "lvl" | "lvlOverride" => depth = tag.get("ilvl").parse().unwrap_or(0).min(LEVELS - 1),
            "start" | "startOverride" => levels[depth].start = tag.number().unwrap_or_default(),
            "numFmt" => {
                levels[depth].is_numbered = !["bullet", "none"].contains(&tag.get("val").as_str())
            }
            _ => {}
        },
        Step::Close("abstractNum") => drop(patterns.insert(id, levels)),
        Step::Close("num") => drop(lists.insert(id, levels)),
        _ => {}
    })?;
    Ok(lists)
}
