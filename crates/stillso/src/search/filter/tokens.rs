//! What are a filter's tokens, and where did it go wrong?
//!
//! Errors give a position and a cause. They never quote the filter, whose literals may be private.

use serde_json::json;
use sqlparser::dialect::Dialect;
use sqlparser::tokenizer::{Location, Token, TokenWithSpan, Tokenizer, Whitespace};

use crate::model::{Error, ErrorCode, Result, limits};

const HINT: &str =
    "Write a SQL condition, such as: status = 'open' AND size > 15 AND 'urgent' IN tags.";

/// Plain SQL, with no vendor's operators or string prefixes.
#[derive(Debug)]
struct Plain;

impl Dialect for Plain {
    fn is_identifier_start(&self, c: char) -> bool {
        c.is_alphabetic() || c == '_'
    }

    fn is_identifier_part(&self, c: char) -> bool {
        c.is_alphanumeric() || c == '_'
    }
}

pub(super) struct Tokens {
    /// The last is the next to be read.
    left: Vec<TokenWithSpan>,
    end: Location,
}

impl Tokens {
    pub fn new(source: &str) -> Result<Self> {
        if source.len() > limits::QUERY {
            return Err(refusal(
                Location::new(1, 1),
                &format!("it is longer than {} bytes", limits::QUERY),
            ));
        }
        let mut left = Tokenizer::new(&Plain, source)
            .tokenize_with_location()
            .map_err(|error| {
                refusal(
                    error.location,
                    "a quote is not closed, or a token is malformed",
                )
            })?;
        let end = left
            .last()
            .map_or(Location::new(1, 1), |last| last.span.end);
        // Comments stay, and are refused: one could silently drop the condition that narrows a deletion.
        left.retain(|it| {
            !matches!(
                it.token,
                Token::Whitespace(Whitespace::Space | Whitespace::Tab | Whitespace::Newline)
            )
        });
        left.reverse();
        Ok(Self { left, end })
    }

    pub fn peek(&self) -> &Token {
        self.left.last().map_or(&Token::EOF, |next| &next.token)
    }

    pub fn advance(&mut self) {
        self.left.pop();
    }

    /// Takes the next token if `read` makes something of it.
    pub fn take<T>(&mut self, read: impl FnOnce(&Token) -> Option<T>) -> Option<T> {
        read(self.peek()).inspect(|_| self.advance())
    }

    pub fn eat(&mut self, token: &Token) -> bool {
        self.take(|next| (next == token).then_some(())).is_some()
    }

    pub fn is_at(&self, keyword: &str) -> bool {
        matches!(self.peek(), Token::Word(word) if word.quote_style.is_none() && word.value.eq_ignore_ascii_case(keyword))
    }

    pub fn keyword(&mut self, keyword: &str) -> bool {
        self.is_at(keyword) && self.left.pop().is_some()
    }

    /// An error at the next token.
    pub fn refuse(&self, cause: &str) -> Error {
        refusal(
            self.left.last().map_or(self.end, |next| next.span.start),
            cause,
        )
    }

    pub fn require(&self, holds: bool, cause: &str) -> Result<()> {
        if holds {
            Ok(())
        } else {
            Err(self.refuse(cause))
        }
    }
}

fn refusal(Location { line, column }: Location, cause: &str) -> Error {
    Error::new(
        ErrorCode::InvalidFilter,
        format!("the filter is wrong at line {line}, column {column}: {cause}"),
        HINT,
    )
    .with_details(json!({"line": line, "column": column}))
}
