//! What would a reader see on this page?
//!
//! `htmd` parses it as a browser does, and writes headings, lists and code as Markdown. The text is for search
//! and for prompts, so scripts, navigation, and what is hidden or struck out are left out, and so are the marks that would
//! split its words: links, emphasis and escapes.

use std::collections::HashSet;
use std::iter::successors;
use std::sync::LazyLock;

use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};
use htmd::element_handler::{Context, HandlerResult, Handlers};
use htmd::node::Node;
use htmd::options::{BulletListMarker, NestingDepthLimit, Options};
use htmd::{Element, HtmlToMarkdown};
use regex::{Regex, bytes};
use stillso::Result;

use super::markdown::one_line;
use super::text::decode_as;
use super::{Text, unreadable};

const UNSEEN: &[&str] = &[
    "script", "style", "nav", "noscript", "template", "svg", "iframe", "select", "button",
    "canvas", "title",
];
const HEADINGS: &[&str] = &["h1", "h2", "h3", "h4", "h5", "h6"];
/// `htmd` recurses, and this many levels fit a thread's stack. A deeper page gives its words without their shape.
const DEPTH: usize = 128;
/// The most columns that one cell is taken to span.
const SPAN: usize = 64;
/// A cell of up to so many bytes, that spans up to so many rows, is said again in each. More would let a small page
/// grow without bound.
const REPEATED: (usize, usize) = (200, 100);
/// Bytes in which a page names its encoding: twice what the standard allows.
const PROLOGUE: usize = 2048;

pub(super) fn is_page(bytes: &[u8]) -> bool {
    let start = bytes
        .strip_prefix(b"\xEF\xBB\xBF")
        .unwrap_or(bytes)
        .trim_ascii_start();
    let opens = |tag: &str| {
        start
            .get(..tag.len())
            .is_some_and(|start| start.eq_ignore_ascii_case(tag.as_bytes()))
    };
    opens("<!doctype html") || opens("<html")
}

pub(super) fn text(bytes: &[u8], told: Option<&'static Encoding>) -> Result<Text> {
    // `\#` stays, so that a line of prose cannot pass for a heading.
    static ESCAPE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\\([[:punct:]--#])").expect("a valid pattern"));
    // A no-break space within a line is one gap with the spaces beside it.
    static GAP: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(\S) *\xA0[ \xA0]*").expect("a valid pattern"));
    let source = decode_as(bytes, told.or_else(|| declared_encoding(bytes)))?;
    let page = HtmlToMarkdown::new()
        .html_to_tree(&source.text)
        .map_err(unreadable)?;
    let text = match converter(page.root()).convert(&page) {
        Ok(markdown) => ESCAPE
            .replace_all(&GAP.replace_all(markdown.trim(), "$1 "), "$1")
            .replace('\u{a0}', " ")
            .replace('\u{ad}', ""),
        Err(_too_deep) => words(page.root()),
    };
    let title = page
        .root()
        .find(|node| is(node, &["title"]) && node.parent().is_some_and(|up| is(&up, &["head"])));
    let title = title
        .and_then(|title| title.first_child())
        .map(words)
        .unwrap_or_default();
    let titled =
        title.is_empty() || text.is_empty() || text.lines().any(|line| line.starts_with("# "));
    let text = if titled {
        text + "\n"
    } else {
        format!("# {title}\n\n{text}\n")
    };
    Ok(Text { text, ..source })
}

/// A page's own word is taken only where the bytes leave doubt, as editors save again without changing it.
fn declared_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    static CHARSET: LazyLock<bytes::Regex> = LazyLock::new(|| {
        bytes::Regex::new(r#"(?i-u)(?:charset|encoding)\s*=\s*["']?([\w-]+)"#)
            .expect("a valid pattern")
    });
    let label = CHARSET
        .captures(&bytes[..bytes.len().min(PROLOGUE)])?
        .get(1)?;
    let encoding = Encoding::for_label_no_replacement(label.as_bytes())?;
    let doubtful = std::str::from_utf8(bytes).is_err()
        && ![UTF_8, WINDOWS_1252].contains(&encoding.output_encoding());
    doubtful.then_some(encoding)
}

fn converter(page: Node) -> HtmlToMarkdown {
    let options = Options {
        bullet_list_marker: BulletListMarker::Dash,
        ul_bullet_spacing: 1,
        ol_number_spacing: 1,
        bare_pre_as_code_block: true,
        nesting_depth_limit: NestingDepthLimit::Error(DEPTH),
        ..Options::default()
    };
    // Handlers go by tag, and any element may be hidden.
    let tags: HashSet<_> = outline(page)
        .filter_map(|node| node.tag_name().map(str::to_owned))
        .collect();
    HtmlToMarkdown::builder()
        .options(options)
        .add_handler(tags.iter().map(String::as_str).collect(), write)
        .build()
}

/// Where our text differs from `htmd`'s.
fn write(htmd: &dyn Handlers, element: &Element) -> Option<HandlerResult> {
    let (node, context) = (element.node, element.context);
    let inner = || htmd.walk_children_content(node, context);
    let text = match element.tag {
        _ if is_unseen(node) => return None,
        "br" => "\n".into(),
        "hr" => "\n\n".into(),
        _ if context.literal => return htmd.fallback(element),
        "a" | "b" | "strong" | "i" | "em" | "code" | "span" | "tr" => inner(),
        "thead" | "tbody" | "tfoot" => rows(htmd, element),
        "img" => format!(" {} ", node.attr("alt")?),
        "sup" if is_power(node) => format!("^{}", inner()),
        // Code has no escapes, so its backslashes must outlast their removal.
        "pre" => htmd.fallback(element)?.content.replace('\\', r"\\"),
        // `htmd`'s own tables lose the heading of each row, and need one over each column.
        "table" | "td" | "th" | "blockquote" => format!("\n\n{}\n\n", inner().trim()),
        tag if HEADINGS.contains(&tag) => {
            format!("\n\n{}\n\n", one_line(&htmd.fallback(element)?.content))
        }
        _ => return htmd.fallback(element),
    };
    Some(text.into())
}

/// The rows of one part of a table. A cell that spans others keeps their places, so that no value moves under
/// another heading.
fn rows(htmd: &dyn Handlers, part: &Element) -> String {
    // For each column, how many more rows a cell above covers, and its text.
    let (mut text, mut covered) = (String::new(), Vec::<(usize, String)>::new());
    for row in part
        .node
        .children()
        .iter()
        .filter(|row| is(row, &["tr"]) && !is_unseen(row))
    {
        // A heading or a table in a cell shows that the row only lays out the page.
        if row
            .find(|below| is(below, HEADINGS) || is(below, &["table"]))
            .is_some()
        {
            text += &htmd.walk_children_content(&row, part.context);
            continue;
        }
        let mut cells: Vec<Option<String>> = Vec::new();
        for (left, above) in &mut covered {
            cells.push((*left > 0).then(|| above.clone()));
            *left = left.saturating_sub(1);
        }
        let mut column = 0;
        for cell in row.children().iter().filter(|cell| is(cell, &["td", "th"])) {
            if is_unseen(&cell) && !is_struck(&cell) {
                continue;
            }
            let span = |name| {
                cell.attr(name)
                    .and_then(|it| it.trim().parse().ok())
                    .unwrap_or(1_usize)
                    .max(1)
            };
            let mut said = if is_struck(&cell) {
                String::new()
            } else {
                htmd.walk_children_content(&cell, Context::INLINE)
            };
            column += cells
                .iter()
                .skip(column)
                .take_while(|cell| cell.is_some())
                .count();
            for _ in 0..span("colspan").min(SPAN) {
                cells.resize(cells.len().max(column + 1), None);
                if span("rowspan") > 1 && column < SPAN {
                    covered.resize(covered.len().max(column + 1), Default::default());
                    let is_repeated = said.len() <= REPEATED.0 && span("rowspan") <= REPEATED.1;
                    let again = if is_repeated {
                        said.clone()
                    } else {
                        String::new()
                    };
                    covered[column] = (span("rowspan") - 1, again);
                }
                cells[column] = Some(std::mem::take(&mut said));
                column += 1;
            }
        }
        let cells: Vec<_> = cells.into_iter().map(Option::unwrap_or_default).collect();
        text += &format!("\n{}", one_line(&format!("| {} |", cells.join(" | "))));
    }
    text
}

fn is(node: &Node, tags: &[&str]) -> bool {
    node.tag_name().is_some_and(|tag| tags.contains(&tag))
}

fn is_unseen(node: &Node) -> bool {
    is(node, UNSEEN)
        || is_struck(node)
        || node
            .attr("hidden")
            .is_some_and(|value| value != "until-found")
        || node.attr("role").is_some_and(|role| role == "navigation")
        || node
            .attr("class")
            .is_some_and(|class| class.split(' ').any(|name| name == "headerlink"))
        || node
            .attr("style")
            .is_some_and(|style| style.replace(' ', "").contains("display:none"))
}

fn is_struck(node: &Node) -> bool {
    is(node, &["del", "s", "strike"])
        || node
            .attr("style")
            .is_some_and(|style| style.contains("line-through"))
}

/// Run together, 2<sup>7</sup> would read as 27.
fn is_power(raised: &Node) -> bool {
    let before = successors(raised.prev_sibling(), Node::last_child).last();
    before.is_some_and(|before| {
        before
            .text()
            .is_some_and(|text| text.ends_with(|c: char| c.is_ascii_digit()))
    }) && !["", "st", "nd", "rd", "th"]
        .contains(&raised.first_child().map(words).unwrap_or_default().as_str())
}

/// `first` and the nodes below and after it, but none inside an unseen one. It does not recurse.
fn outline(first: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let mut waiting = vec![first];
    std::iter::from_fn(move || {
        let node = waiting.pop()?;
        waiting.extend(node.next_sibling());
        waiting.extend(node.first_child().filter(|_| !is_unseen(&node)));
        Some(node)
    })
}

fn words(first: Node) -> String {
    one_line(
        &outline(first)
            .filter_map(|node| node.text().map(|text| format!("{text} ")))
            .collect::<String>(),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(page: &str) -> String {
        text(page.as_bytes(), None).unwrap().text
    }

    #[test]
    fn a_page_keeps_its_shape_and_loses_its_furniture() {
        let page = "<title>Site</title><style>p{}</style><nav><ul><li>Home</ul></nav><H1>Leave &amp; <b>pay</b></H1>\
            <script>if (a<b) write('<p>x')</script><p>Ask\n  first.<p hidden>Draft<p># of days\
            <ol start=3><li><p>Plan</p><ul><li>early<li>twice</ul><li>Go</ol>\
            <table><tr><th>Years<th>Days<th>Note<tr><td><td><p>25</p><td></table><pre>\na\n  b</pre>";
        let expected = "# Leave & pay\n\nAsk first.\n\n\\# of days\n\n3. Plan\n\n   - early\n   - twice\n4. Go\n\n\
            | Years | Days | Note |\n| | 25 | |\n\n```\na\n  b\n```\n";
        assert_eq!(read(page), expected);
    }

    #[test]
    fn words_and_code_come_as_they_were_written() {
        let page = r"<p>R&amp;D pays $5 to <a href=/a>a_b</a> in <code>C:\*</code><pre><code>\[a\\b]</code></pre>";
        assert_eq!(
            read(page),
            "R&D pays $5 to a_b in C:\\*\n\n```\n\\[a\\\\b]\n```\n"
        );
    }

    #[test]
    fn a_row_keeps_its_heading() {
        assert_eq!(
            read("<table><tr><th>Days<td>25<tr><th>Pay<td>Full"),
            "| Days | 25 |\n| Pay | Full |\n"
        );
    }

    #[test]
    fn a_power_does_not_join_its_base() {
        assert_eq!(
            read("2<sup>7</sup> on the 4<sup>th</sup>"),
            "2^7 on the 4th\n"
        );
    }

    #[test]
    fn the_title_stands_in_for_a_missing_heading() {
        assert_eq!(
            read("<title>Leave</title><table><tr><td><h2>Days</h2>25"),
            "# Leave\n\n## Days\n\n25\n"
        );
    }

    #[test]
    fn a_declared_encoding_counts_only_if_the_bytes_are_not_utf8() {
        let page = "<meta charset=windows-1251><p>Отпуск";
        assert_eq!(
            text(&encoding_rs::WINDOWS_1251.encode(page).0, None)
                .unwrap()
                .text,
            "Отпуск\n"
        );
        assert_eq!(read(page), "Отпуск\n");
    }

    #[test]
    fn unclosed_and_deep_tags_lose_no_text() {
        assert_eq!(read("<div><nav>Home</div>Leave"), "Leave\n");
        assert_eq!(
            read(&format!("{}<script>x</script>Leave", "<b>".repeat(5000))),
            "Leave\n"
        );
        assert_eq!(
            read(&format!("{}Leave", "<div>".repeat(DEPTH - 2))),
            "Leave\n"
        );
    }
}
