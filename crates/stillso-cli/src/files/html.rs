//! What would a reader see on this page?
//!
//! Headings, lists, table rows and code keep their shape as Markdown. Scripts, styles, navigation and hidden
//! elements are left out. No tree is built, so time and memory are linear however the tags nest.

use std::sync::LazyLock;

use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};
use html5gum::{DefaultEmitter, StartTag, Token, Tokenizer};
use regex::bytes::Regex;
use stillso::Result;

use super::decode;

const UNSEEN: &str = "script style nav noscript template svg iframe select button canvas title";
const VOID: &str = "area base br col embed hr img input link meta source track wbr";
const BLOCKS: &str = "p div section article main aside header footer blockquote figure figcaption form fieldset \
                      details summary address dl caption hr center";
/// Elements whose end tag may be left out.
const SELF_ENDING: &str = "p li dt dd tr td th option";
/// Open elements that are tracked. Deeper ones still give their text.
const DEPTH: usize = 256;

fn among(names: &str, name: &str) -> bool {
    names.split(' ').any(|known| known == name)
}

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

pub(super) fn text(bytes: &[u8]) -> Result<String> {
    let source = match declared_encoding(bytes) {
        Some(encoding) => decode(encoding.decode(bytes).0.as_bytes())?,
        None => decode(bytes)?,
    };
    let mut emitter = DefaultEmitter::default();
    emitter.naively_switch_states(true);
    let mut page = Page::default();
    for Ok(token) in Tokenizer::new_with_emitter(source.as_str(), emitter) {
        match token {
            Token::StartTag(tag) => page.open(&tag),
            Token::EndTag(tag) => page.close(&String::from_utf8_lossy(&tag.name)),
            Token::String(text) => page.write(&String::from_utf8_lossy(&text)),
            _ => {}
        }
    }
    Ok(page.finish())
}

/// A page's own word is taken only where the bytes leave doubt, as editors save again without changing it.
fn declared_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    static CHARSET: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?i-u)(?:charset|encoding)\s*=\s*["']?([\w-]+)"#).expect("a valid pattern")
    });
    let label = CHARSET.captures(&bytes[..bytes.len().min(2048)])?.get(1)?;
    let encoding = Encoding::for_label_no_replacement(label.as_bytes())?;
    let doubtful = std::str::from_utf8(bytes).is_err()
        && ![UTF_8, WINDOWS_1252].contains(&encoding.output_encoding());
    doubtful.then_some(encoding)
}

struct Element {
    name: String,
    unseen: bool,
    /// The number of an ordered list's next item.
    next: Option<u64>,
}

#[derive(Default)]
struct Page {
    text: String,
    title: String,
    open: Vec<Element>,
    /// Line ends, then a mark such as `## `, that are written only if some text follows.
    breaks: usize,
    mark: String,
    space: bool,
    /// A superscript has begun right after a digit.
    raised: bool,
    /// Cells begun in this row since its last text.
    cells: usize,
    in_row: bool,
}

impl Page {
    fn inside(&self, names: &str) -> bool {
        self.open.iter().any(|element| among(names, &element.name))
    }

    fn unseen(&self) -> bool {
        self.open.last().is_some_and(|element| element.unseen)
    }

    fn open(&mut self, tag: &StartTag<()>) {
        let name = String::from_utf8_lossy(&tag.name).into_owned();
        let attribute = |key: &str| {
            tag.attributes
                .get(key.as_bytes())
                .map(|v| String::from_utf8_lossy(v).into_owned())
        };
        self.end_siblings(&name);
        let unseen = self.unseen()
            || among(UNSEEN, &name)
            || attribute("hidden").is_some_and(|value| value != "until-found")
            || attribute("role").is_some_and(|role| role == "navigation")
            || attribute("class").is_some_and(|class| among(&class, "headerlink"))
            || attribute("style")
                .is_some_and(|style| style.replace(' ', "").contains("display:none"));
        if !unseen {
            self.begin(&name);
            if let Some(description) = attribute("alt").filter(|_| name == "img") {
                self.write(&format!(" {description} "));
            }
        }
        if !among(VOID, &name)
            && !tag.self_closing
            && (self.open.len() < DEPTH || unseen && !self.unseen())
        {
            let next = (name == "ol").then(|| {
                attribute("start")
                    .and_then(|start| start.parse().ok())
                    .unwrap_or(1)
            });
            self.open.push(Element { name, unseen, next });
        }
    }

    /// Closes what the start of `name` ends without an end tag.
    fn end_siblings(&mut self, name: &str) {
        let ended = match name {
            "li" => "li p",
            "dt" | "dd" => "dt dd p",
            "td" | "th" => "td th p",
            "tr" => "tr td th p",
            _ if among(BLOCKS, name)
                || among("ul ol table pre", name)
                || heading(name).is_some() =>
            {
                "p"
            }
            _ => return,
        };
        while self
            .open
            .last()
            .is_some_and(|last| among(SELF_ENDING, &last.name) && among(ended, &last.name))
        {
            self.pop();
        }
    }

    fn begin(&mut self, name: &str) {
        match name {
            "br" if self.inside("pre") => self.text.push('\n'),
            "br" if self.inside("h1 h2 h3 h4 h5 h6") => self.space = true,
            "br" | "dt" | "dd" => self.part(1),
            "td" | "th" => {
                self.part(1);
                self.cells += 1;
            }
            // Run together, 2<sup>7</sup> would read as 27.
            "sup" if !self.space && self.text.ends_with(|c: char| c.is_ascii_digit()) => {
                self.raised = true
            }
            "tr" => self.end_row(),
            "li" => self.begin_item(),
            "pre" => {
                self.end_row();
                self.part(2);
                self.put("```\n");
            }
            _ => self.edge(name),
        }
        if let Some(level) = heading(name) {
            self.mark = format!("{} ", "#".repeat(level));
        }
    }

    fn begin_item(&mut self) {
        self.part(1);
        let mut lists = self
            .open
            .iter_mut()
            .rev()
            .filter(|element| among("ul ol", &element.name));
        let number = lists.next().and_then(|list| list.next.as_mut());
        let bullet = number.map_or("-".into(), |next| {
            format!("{}.", std::mem::replace(next, next.saturating_add(1)))
        });
        if !self.in_row {
            self.mark = format!("{}{bullet} ", "  ".repeat(lists.count().min(8)));
        }
    }

    /// What the start and the end of an element have in common.
    fn edge(&mut self, name: &str) {
        if name == "table" || heading(name).is_some() {
            // A heading in a cell shows that the table only lays out the page.
            self.end_row();
            self.part(2);
        } else if among(BLOCKS, name) || among("ul ol", name) {
            self.part(if self.inside("li") { 1 } else { 2 });
        }
    }

    fn close(&mut self, name: &str) {
        // Any heading's end tag ends the open one.
        let ends =
            |open: &Element| open.name == name || heading(name).and(heading(&open.name)).is_some();
        if let Some(depth) = self.open.iter().rposition(ends) {
            while self.open.len() > depth {
                self.pop();
            }
        }
    }

    fn pop(&mut self) {
        let Some(element) = self.open.pop().filter(|element| !element.unseen) else {
            return;
        };
        match element.name.as_str() {
            "tr" => self.end_row(),
            "pre" => {
                self.text.truncate(self.text.trim_end().len());
                self.text.push_str("\n```");
                self.part(2);
            }
            name => self.edge(name),
        }
        if element.name == "li" || heading(&element.name).is_some() {
            self.mark.clear();
        }
    }

    fn end_row(&mut self) {
        if std::mem::take(&mut self.in_row) {
            self.text.push_str(&" |".repeat(self.cells + 1));
        }
        self.cells = 0;
        self.part(1);
    }

    /// Asks for line ends, which a table row cannot hold.
    fn part(&mut self, breaks: usize) {
        if self.in_row || self.cells > 0 {
            self.space = true
        } else {
            self.breaks = self.breaks.max(breaks)
        }
    }

    fn write(&mut self, text: &str) {
        if self.unseen() {
            if self.open.last().is_some_and(|last| last.name == "title") && !self.inside("svg") {
                self.title.push_str(text);
            }
        } else if self.inside("pre") {
            self.text.push_str(if self.text.ends_with("```\n") {
                text.trim_start_matches('\n')
            } else {
                text
            });
        } else {
            for (index, word) in text.split(char::is_whitespace).enumerate() {
                self.space |= index > 0;
                if !word.is_empty() {
                    self.put(&word.replace('\u{ad}', ""));
                }
            }
        }
    }

    fn put(&mut self, word: &str) {
        let starts_line = self.breaks > 0 || self.text.is_empty();
        if !self.text.is_empty() {
            self.text.push_str(&"\n".repeat(self.breaks));
        }
        if self.cells > 0 {
            self.text.push_str(if self.in_row { " " } else { "" });
            self.text.push_str(&"| ".repeat(self.cells));
            self.in_row = true;
        } else if starts_line {
            // A line of prose that starts with `#` must not pass for a heading.
            let escape = self.mark.is_empty() && word.bytes().all(|byte| byte == b'#');
            self.text.push_str(if escape { "\\" } else { &self.mark });
        } else if self.space {
            self.text.push(' ');
        } else if self.raised && !["st", "nd", "rd", "th"].contains(&word) {
            self.text.push('^');
        }
        self.text.push_str(word);
        self.mark.clear();
        (self.breaks, self.cells, self.space, self.raised) = (0, 0, false, false);
    }

    fn finish(mut self) -> String {
        while !self.open.is_empty() {
            self.pop();
        }
        let title = self.title.split_whitespace().collect::<Vec<_>>().join(" ");
        let titled = title.is_empty()
            || self.text.is_empty()
            || self.text.lines().any(|line| line.starts_with("# "));
        if titled {
            self.text + "\n"
        } else {
            format!("# {title}\n\n{}\n", self.text)
        }
    }
}

fn heading(name: &str) -> Option<usize> {
    name.strip_prefix('h')?
        .parse()
        .ok()
        .filter(|level| (1..=6).contains(level))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(page: &str) -> String {
        text(page.as_bytes()).unwrap()
    }

    #[test]
    fn a_page_keeps_its_shape_and_loses_its_furniture() {
        let page = "<title>Site</title><style>p{}</style><nav><ul><li>Home</ul></nav><H1>Leave &amp; <b>pay</b></H1>\
            <script>if (a<b) write('<p>x')</script><p>Ask\n  first.<p hidden>Draft<p># of days\
            <ol start=3><li><p>Plan</p><ul><li>early<li>twice</ul><li>Go</ol>\
            <table><tr><th>Years<th>Days<th>Note<tr><td><td><p>25</p><td></table><pre>\na\n  b</pre>";
        let expected = "# Leave & pay\n\nAsk first.\n\n\\# of days\n\n3. Plan\n  - early\n  - twice\n4. Go\n\n\
            | Years | Days | Note |\n| | 25 | |\n\n```\na\n  b\n```\n";
        assert_eq!(read(page), expected);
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
            text(&encoding_rs::WINDOWS_1251.encode(page).0).unwrap(),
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
    }
}
