//! Which characters do these bytes stand for?
//!
//! A byte-order mark names the encoding, or else the user or `chardetng` does, and `encoding_rs_io` turns it into
//! UTF-8. No byte tells a code page for sure, so a guess comes with a notice, and one that is in doubt is refused.
//! Every line then ends in `\n`, so that a file gives the same text, and the same keys, from any system.
//! Binary data is refused.

use std::io::{self, BufRead, BufReader, Cursor, Read};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;
use stillso::{Error, Result};

use super::{Text, unreadable};

/// Bytes from which the encoding is told: some pages of text, since the detector is slow.
const SAMPLE: u64 = 64 << 10;
/// Text has at most one control code in this many bytes. Random data has one in ten.
const BYTES_PER_CONTROL: usize = 25;
/// A Western domain, as a hint to the detector. Without it, a lone `£` can pass for a Polish `Ł`.
const WESTERN: &[u8] = b"uk";

/// The text of a whole file. A damaged byte becomes U+FFFD.
pub fn decode(bytes: &[u8]) -> Result<String> {
    decode_as(bytes, None).map(|read| read.text)
}

/// `told` is the encoding of a file that is not UTF-8 and has no byte-order mark.
pub(super) fn decode_as(bytes: &[u8], told: Option<&'static Encoding>) -> Result<Text> {
    let (mut text, mut decoder) = (Vec::with_capacity(bytes.len()), Decoder::new(bytes, told)?);
    decoder.read_to_end(&mut text).map_err(unreadable)?;
    Ok(Text {
        // Joined files carry a mark at each seam.
        text: String::from_utf8_lossy(&text).replace('\u{feff}', ""),
        notices: decoder.notice().into_iter().collect(),
    })
}

/// A file as UTF-8, in constant memory. A damaged byte is passed on, so that its record can be reported.
pub(super) struct Decoder<'a> {
    source: Box<dyn BufRead + 'a>,
    told: Option<&'static Encoding>,
    /// The code page that was taken, if only the detector named it.
    guessed: Option<&'static Encoding>,
    /// ASCII shows no encoding, and the first accent may be far down.
    only_ascii_yet: bool,
    after_return: bool,
}

impl<'a> Decoder<'a> {
    pub fn new(source: impl Read + 'a, told: Option<&'static Encoding>) -> Result<Self> {
        let mut decoder = Self {
            source: Box::new(BufReader::new(source)),
            told,
            guessed: None,
            only_ascii_yet: true,
            after_return: false,
        };
        decoder.choose_encoding()?;
        Ok(decoder)
    }

    pub fn notice(&self) -> Option<String> {
        let name = self.guessed?.name();
        Some(format!(
            "the file is not UTF-8, and was read as {name}; if letters look wrong, pass --encoding"
        ))
    }

    fn choose_encoding(&mut self) -> Result<()> {
        let mut sample = Vec::new();
        self.source
            .by_ref()
            .take(SAMPLE)
            .read_to_end(&mut sample)
            .map_err(unreadable)?;
        let encoding = Some(encoding(&sample, self.told)?).filter(|&encoding| encoding != UTF_8);
        self.guessed = encoding.filter(|it| self.told.is_none() && it.is_ascii_compatible());
        self.only_ascii_yet = encoding.is_none() && sample.is_ascii();
        let whole =
            Cursor::new(sample).chain(std::mem::replace(&mut self.source, Box::new(io::empty())));
        let text = DecodeReaderBytesBuilder::new()
            .encoding(encoding)
            .utf8_passthru(true)
            .strip_bom(true)
            .build(whole);
        self.source = Box::new(BufReader::new(text));
        Ok(())
    }
}

impl Read for Decoder<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.only_ascii_yet && !self.source.fill_buf()?.is_ascii() {
            self.choose_encoding()
                .map_err(|error| io::Error::other(format!("{}. {}", error.message, error.hint)))?;
        }
        let (read, mut kept) = (self.source.read(buffer)?, 0);
        if !self.after_return && !buffer[..read].contains(&b'\r') {
            return Ok(read);
        }
        for at in 0..read {
            let byte = buffer[at];
            buffer[kept] = if byte == b'\r' { b'\n' } else { byte };
            kept += usize::from(!(self.after_return && byte == b'\n'));
            self.after_return = byte == b'\r';
        }
        if kept == 0 && read > 0 {
            self.read(buffer)
        } else {
            Ok(kept)
        }
    }
}

fn encoding(sample: &[u8], told: Option<&'static Encoding>) -> Result<&'static Encoding> {
    let resave = |message| Error::invalid(message, "Save it as UTF-8 text.");
    if sample.starts_with(b"\xFF\xFE\0\0") || sample.starts_with(b"\0\0\xFE\xFF") {
        return Err(resave("the file's encoding is UTF-32"));
    }
    if let Some((marked, _)) = Encoding::for_bom(sample) {
        return Ok(marked);
    }
    if let Some(wide) = told.filter(|told| !told.is_ascii_compatible()) {
        return Ok(wide);
    }
    if sample
        .iter()
        .filter(|&&byte| is_control(byte.into()))
        .count()
        > 1 + sample.len() / BYTES_PER_CONTROL
    {
        return Err(resave(
            "the file is binary, not text, or is UTF-16 with no byte-order mark",
        ));
    }
    // To the detector, one damaged byte rules UTF-8 out, which would garble the accents of every other line.
    let sound: usize = sample
        .utf8_chunks()
        .map(|part| part.valid().len() - part.valid().chars().count())
        .sum();
    if sound >= sample.utf8_chunks().map(|part| part.invalid().len()).sum() {
        return Ok(UTF_8);
    }
    told.map_or_else(|| code_page(sample), Ok)
}

/// The detector's guess, unless the hint alone decides how some word is spelt.
fn code_page(sample: &[u8]) -> Result<&'static Encoding> {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(sample, (sample.len() as u64) < SAMPLE);
    let [western, other] =
        [Some(WESTERN), None].map(|hint| detector.guess(hint, Utf8Detection::Allow));
    let mut words = sample
        .split(|byte| byte.is_ascii() && !byte.is_ascii_alphabetic())
        .filter(|word| word.iter().any(u8::is_ascii));
    if words.all(|word| western.decode(word).0 == other.decode(word).0) {
        return Ok(western);
    }
    Err(Error::invalid(
        format!(
            "the file is not UTF-8, and its encoding could be {} or {}",
            other.name(),
            western.name()
        ),
        "Save it as UTF-8, or name its encoding to `import` or `ingest` with --encoding.",
    ))
}

fn is_control(code: char) -> bool {
    code < ' ' && !matches!(code, '\t'..='\r' | '\x1A' | '\x1B')
}

#[cfg(test)]
mod tests {
    use encoding_rs::{WINDOWS_1251, WINDOWS_1252};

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
        ];
        for (number, file) in files.iter().enumerate() {
            assert!(decode(file).unwrap() == clean, "file {number}");
        }
    }

    #[test]
    fn utf16_with_no_mark_is_refused_by_name() {
        for order in [u16::to_le_bytes, u16::to_be_bytes] {
            let refusal = decode(&utf16("Name,City\nAna,Porto\n", order)).unwrap_err();
            assert!(refusal.message.contains("UTF-16 with no byte-order mark"));
        }
    }

    #[test]
    fn a_damaged_byte_garbles_nothing_else() {
        assert_eq!(
            decode(b"caf\xC3\xA9\ncaf\xE9").unwrap(),
            "café\ncaf\u{fffd}"
        );
        assert_eq!(decode(b"").unwrap(), "");
    }

    #[test]
    fn a_code_page_is_told_wherever_it_first_shows() {
        let late = "plain\n".repeat(SAMPLE as usize) + "Zoë";
        for (encoding, text) in [
            (WINDOWS_1251, "Я живу в Тарту"),
            (WINDOWS_1252, "£5"),
            (WINDOWS_1252, &late),
        ] {
            assert!(
                decode(&encoding.encode(text).0).unwrap() == text,
                "{}",
                text.len()
            );
        }
    }

    #[test]
    fn binary_data_is_refused() {
        let mut noise = vec![0; 3000];
        blake3::Hasher::new().finalize_xof().fill(&mut noise);
        for binary in [
            &noise[..],
            b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01",
            &[0; 64],
        ] {
            assert!(decode(binary).unwrap_err().message.contains("binary"));
        }
        assert!(
            decode(b"\xFF\xFE\0\0h\0\0\0")
                .unwrap_err()
                .message
                .contains("encoding")
        );
    }
}
