//! Which characters do these bytes stand for?
//!
//! The result is UTF-8 with `\n` line ends and no byte-order mark, however the bytes arrive. Binary data, and
//! encodings that could only be guessed, are refused.

use std::io::{self, BufRead, Read};

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE, WINDOWS_1252};
use stillso::{Error, Result};

use super::unreadable;

const CHUNK: usize = 64 << 10;
/// Bytes that decide whether a file is text at all.
const SAMPLE: usize = 4 << 10;

/// The text of a whole file.
pub fn decode(bytes: &[u8]) -> Result<String> {
    let mut text = String::with_capacity(bytes.len());
    Decoder::new(bytes)?
        .read_to_string(&mut text)
        .map_err(unreadable)?;
    Ok(text)
}

/// [`decode`] as a stream, in constant memory.
pub struct Decoder<R> {
    source: R,
    /// `None` reads UTF-8, and Windows-1252 where that fails.
    wide: Option<encoding_rs::Decoder>,
    raw: Vec<u8>,
    text: String,
    served: usize,
    after_return: bool,
    ended: bool,
}

impl<R: Read> Decoder<R> {
    /// Reads the start of `source`, and refuses it if it is not text.
    pub fn new(mut source: R) -> Result<Self> {
        let mut raw = Vec::new();
        source
            .by_ref()
            .take(CHUNK as u64)
            .read_to_end(&mut raw)
            .map_err(unreadable)?;
        let wide = wide_encoding(&raw)?.map(Encoding::new_decoder_without_bom_handling);
        Ok(Self {
            source,
            wide,
            raw,
            text: String::new(),
            served: 0,
            after_return: false,
            ended: false,
        })
    }

    fn refill(&mut self) -> io::Result<()> {
        // What was read before a failure is served first; the source then fails again.
        let held = self.raw.len();
        match self
            .source
            .by_ref()
            .take(CHUNK.saturating_sub(held) as u64)
            .read_to_end(&mut self.raw)
        {
            Ok(_) => self.ended = self.raw.len() < CHUNK,
            Err(error) if self.raw.len() == held => return Err(error),
            Err(_) => {}
        }
        let mut text = String::with_capacity(self.raw.len() * 2 + 16);
        if let Some(wide) = &mut self.wide {
            let (_, used, _) = wide.decode_to_string(&self.raw, &mut text, self.ended);
            self.raw.drain(..used);
        } else {
            let whole = if self.ended {
                self.raw.len()
            } else {
                last_boundary(&self.raw)
            };
            for line in self.raw[..whole].split_inclusive(|&byte| byte == b'\n') {
                push_line(line, &mut text);
            }
            self.raw.drain(..whole);
        }
        self.served = 0;
        self.text = self.plain_line_ends(text);
        Ok(())
    }

    fn plain_line_ends(&mut self, mut text: String) -> String {
        if !text.is_empty() {
            let split_pair = self.after_return && text.starts_with('\n');
            self.after_return = text.ends_with('\r');
            if split_pair {
                text.remove(0);
            }
        }
        if text.contains('\r') {
            text = text.replace("\r\n", "\n").replace('\r', "\n");
        }
        // Joined files carry a mark at each seam.
        if text.contains('\u{feff}') {
            text.replace('\u{feff}', "")
        } else {
            text
        }
    }
}

impl<R: Read> BufRead for Decoder<R> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        while self.served >= self.text.len() && !self.ended {
            self.refill()?;
        }
        Ok(self.text.as_bytes().get(self.served..).unwrap_or_default())
    }

    fn consume(&mut self, amount: usize) {
        self.served += amount;
    }
}

impl<R: Read> Read for Decoder<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let amount = self.fill_buf()?.read(buffer)?;
        self.consume(amount);
        Ok(amount)
    }
}

/// Where to cut `bytes` so that no UTF-8 character is split.
fn last_boundary(bytes: &[u8]) -> usize {
    (bytes.len().saturating_sub(3)..bytes.len())
        .rev()
        .find(|&at| bytes[at] >= 0xC0)
        .unwrap_or(bytes.len())
}

/// Decides line by line, as files that two programs wrote to hold both encodings.
fn push_line(line: &[u8], text: &mut String) {
    let western = |bytes| WINDOWS_1252.decode_without_bom_handling(bytes).0;
    match std::str::from_utf8(line) {
        Ok(line) => text.push_str(line),
        Err(_) if mostly_utf8(line) => {
            for chunk in line.utf8_chunks() {
                text.push_str(chunk.valid());
                text.push_str(&western(chunk.invalid()));
            }
        }
        Err(_) => text.push_str(&western(line)),
    }
}

fn mostly_utf8(bytes: &[u8]) -> bool {
    let (valid, invalid) = bytes.utf8_chunks().fold((0, 0), |(valid, invalid), chunk| {
        (
            valid + chunk.valid().bytes().filter(|&byte| byte >= 0xC0).count(),
            invalid + chunk.invalid().len(),
        )
    });
    invalid == 0 || valid > invalid
}

/// The kind of UTF-16 that `start` is in, or `None` for text in single bytes.
fn wide_encoding(start: &[u8]) -> Result<Option<&'static Encoding>> {
    let resave = |message| Err(Error::invalid(message, "Save it as UTF-8 text."));
    if start.starts_with(b"\xFF\xFE\0\0") || start.starts_with(b"\0\0\xFE\xFF") {
        return resave("the file's encoding is UTF-32");
    }
    let sample = &start[..start.len().min(SAMPLE)];
    let marked = Encoding::for_bom(start)
        .map(|(encoding, _)| encoding)
        .filter(|e| [UTF_16LE, UTF_16BE].contains(e));
    if let Some(encoding) = marked.or_else(|| unmarked_utf16(sample)) {
        return Ok(Some(encoding));
    }
    let controls = sample
        .iter()
        .filter(|&&byte| is_control(byte.into()))
        .count();
    if controls > 1 + sample.len() / 25 {
        return resave("the file is binary, not text");
    }
    if !mostly_utf8(start) && is_another_script(start) {
        return resave("the file's encoding is not UTF-8, UTF-16 or Windows-1252");
    }
    Ok(None)
}

fn is_control(code: u32) -> bool {
    code < 0x20 && !matches!(code, 0x09..=0x0D | 0x1A | 0x1B)
}

fn unmarked_utf16(sample: &[u8]) -> Option<&'static Encoding> {
    if !sample.contains(&0) {
        return None;
    }
    let score = |encoding: &'static Encoding| {
        let text = encoding.decode_without_bom_handling(sample).0;
        let count = |test: fn(char) -> bool| text.chars().filter(|&c| test(c)).count();
        let (ascii, broken) = (
            count(|c| c.is_ascii()),
            count(|c| is_control(c.into()) || c == '\u{fffd}'),
        );
        // Text in another script has little ASCII but its line ends, and is not valid as UTF-8.
        let likely = ascii * 8 > sample.len() || (text.contains('\n') && !mostly_utf8(sample));
        (likely && broken <= 1).then_some((ascii, encoding))
    };
    [UTF_16BE, UTF_16LE]
        .into_iter()
        .filter_map(score)
        .max_by_key(|&(ascii, _)| ascii)
        .map(|(_, encoding)| encoding)
}

/// Western text has an accent here and there; Cyrillic, Greek and East Asian code pages have whole words of them.
fn is_another_script(bytes: &[u8]) -> bool {
    let runs = || {
        bytes
            .split(u8::is_ascii)
            .filter(|run| run.iter().any(|&byte| byte != run[0]) || run.len() == 1)
    };
    let in_words: usize = runs().map(<[u8]>::len).filter(|&length| length >= 4).sum();
    in_words * 3 > runs().map(<[u8]>::len).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn utf16(text: &str, order: fn(u16) -> [u8; 2]) -> Vec<u8> {
        text.encode_utf16().flat_map(order).collect()
    }

    #[test]
    fn every_way_of_saving_gives_the_clean_text() {
        // Long enough that characters and line ends fall across chunks.
        let clean = "Zoë said „Gruß“ – 5 €\nnext\n".repeat(9001);
        let windows = clean.replace('\n', "\r\n");
        let marked = format!("\u{feff}{windows}");
        let files = [
            marked.clone().into_bytes(),
            clean.replace('\n', "\r").into_bytes(),
            WINDOWS_1252.encode(&windows).0.into_owned(),
            utf16(&marked, u16::to_le_bytes),
            utf16(&marked, u16::to_be_bytes),
            utf16(&windows, u16::to_le_bytes),
            utf16(&windows, u16::to_be_bytes),
        ];
        for (number, file) in files.iter().enumerate() {
            assert!(decode(file).unwrap() == clean, "file {number}");
        }
    }

    #[test]
    fn other_scripts_need_no_mark_in_utf16() {
        for text in ["我住在北京，喜欢喝茶。\n", "Я живу в Тарту\n", "hi"] {
            assert_eq!(decode(&utf16(text, u16::to_le_bytes)).unwrap(), text);
            assert_eq!(decode(&utf16(text, u16::to_be_bytes)).unwrap(), text);
        }
    }

    #[test]
    fn lines_may_differ_in_encoding() {
        assert_eq!(decode(b"caf\xC3\xA9\ncaf\xE9").unwrap(), "café\ncafé");
        assert_eq!(decode(b"").unwrap(), "");
    }

    #[test]
    fn what_would_be_a_guess_is_refused() {
        let mut noise = vec![0; 3000];
        blake3::Hasher::new().finalize_xof().fill(&mut noise);
        for binary in [
            &noise[..],
            b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01",
            &[0; 64],
        ] {
            assert!(decode(binary).unwrap_err().message.contains("binary"));
        }
        let cyrillic = encoding_rs::WINDOWS_1251.encode("Я живу в Тарту").0;
        assert!(decode(&cyrillic).unwrap_err().message.contains("encoding"));
    }
}
