//! What does a filter say?
//!
//! One function reads each level of precedence, loosest first. `sqlparser` gives only the tokens: its own
//! parser has no `'a' IN tags`, quotes literals in its errors, and nests a long chain until the stack overflows.

use std::cmp::Ordering;

use regex::{Regex, RegexBuilder};
use serde_json::Value;
use sqlparser::tokenizer::Token;

use super::tokens::Tokens;
use super::{Comparison, Expr, Operator};
use crate::model::Result;

const DEPTH: usize = 32;
const TERMS: usize = 4096;
const PATTERNS: usize = 64;
const PATTERN_BYTES: usize = 1024;
const RESERVED: [&str; 8] = ["and", "or", "not", "in", "is", "like", "ilike", "between"];

pub(super) fn filter(source: &str) -> Result<Expr> {
    let mut parser = Parser {
        tokens: Tokens::new(source)?,
        depth: 0,
        terms: 0,
        patterns: 0,
    };
    parser
        .tokens
        .require(*parser.tokens.peek() != Token::EOF, "it is empty")?;
    let expr = parser.any()?;
    parser.tokens.require(
        *parser.tokens.peek() == Token::EOF,
        "expected AND, OR or the end",
    )?;
    let is_value = matches!(
        expr,
        Expr::Integer(_)
            | Expr::Arithmetic(..)
            | Expr::Literal(Value::String(_) | Value::Number(_))
    );
    parser
        .tokens
        .require(!is_value, "it is a value, not a condition")?;
    Ok(expr)
}

struct Parser {
    tokens: Tokens,
    depth: usize,
    terms: usize,
    patterns: usize,
}

type Rule = fn(&mut Parser) -> Result<Expr>;

impl Parser {
    fn any(&mut self) -> Result<Expr> {
        self.joined("or", Self::all, Expr::Any)
    }

    fn all(&mut self) -> Result<Expr> {
        self.joined("and", Self::negation, Expr::All)
    }

    fn negation(&mut self) -> Result<Expr> {
        if self.tokens.keyword("not") {
            Ok(Expr::Not(self.nested(Self::negation)?.into()))
        } else {
            self.membership()
        }
    }

    fn membership(&mut self) -> Result<Expr> {
        let left = self.null_test()?;
        let is_negated = self.tokens.keyword("not");
        let test = if self.tokens.keyword("in") {
            self.list(left)?
        } else if self.tokens.keyword("between") {
            let low = self.sum()?;
            self.expect_keyword("AND")?;
            Expr::Between(Box::new([left, low, self.sum()?]))
        } else if self.tokens.keyword("like") {
            Expr::Like(left.into(), self.pattern(false)?)
        } else if self.tokens.keyword("ilike") {
            Expr::Like(left.into(), self.pattern(true)?)
        } else {
            self.tokens
                .require(!is_negated, "expected IN, LIKE, ILIKE or BETWEEN after NOT")?;
            left
        };
        Ok(negate_if(is_negated, test))
    }

    fn null_test(&mut self) -> Result<Expr> {
        let left = self.equality()?;
        if !self.tokens.keyword("is") {
            return Ok(left);
        }
        let is_negated = self.tokens.keyword("not");
        self.expect_keyword("NULL")?;
        Ok(negate_if(is_negated, Expr::IsNull(left.into())))
    }

    fn equality(&mut self) -> Result<Expr> {
        self.compared(Self::order, |token| match token {
            Token::Eq | Token::DoubleEq => Some(Ordering::is_eq),
            Token::Neq => Some(Ordering::is_ne),
            _ => None,
        })
    }

    fn order(&mut self) -> Result<Expr> {
        self.compared(Self::sum, |token| match token {
            Token::Lt => Some(Ordering::is_lt),
            Token::LtEq => Some(Ordering::is_le),
            Token::Gt => Some(Ordering::is_gt),
            Token::GtEq => Some(Ordering::is_ge),
            _ => None,
        })
    }

    fn sum(&mut self) -> Result<Expr> {
        self.chained(Self::product, sign)
    }

    fn product(&mut self) -> Result<Expr> {
        self.chained(Self::signed, |token| match token {
            Token::Mul => Some(Operator::Multiply),
            Token::Div => Some(Operator::Divide),
            Token::Mod => Some(Operator::Remainder),
            _ => None,
        })
    }

    fn signed(&mut self) -> Result<Expr> {
        match self.tokens.take(sign) {
            Some(sign) => Ok(Expr::Arithmetic(
                Expr::Integer(0).into(),
                vec![(sign, self.nested(Self::signed)?)],
            )),
            None => self.term(),
        }
    }

    fn term(&mut self) -> Result<Expr> {
        self.terms += 1;
        if self.terms > TERMS {
            return Err(self
                .tokens
                .refuse(&format!("it has more than {TERMS} terms")));
        }
        if self.tokens.eat(&Token::LParen) {
            let inner = self.nested(Self::any)?;
            return self.close().map(|()| inner);
        }
        self.tokens
            .require(!self.tokens.is_at("select"), "subqueries are not supported")?;
        let literal = match self.tokens.peek() {
            Token::SingleQuotedString(text) => Expr::Literal(text.as_str().into()),
            Token::Number(digits, false) => {
                number(digits).ok_or_else(|| self.tokens.refuse("a number is out of range"))?
            }
            _ if self.tokens.is_at("null") => Expr::Literal(Value::Null),
            _ if self.tokens.is_at("true") => Expr::Literal(true.into()),
            _ if self.tokens.is_at("false") => Expr::Literal(false.into()),
            _ => return self.field(),
        };
        self.tokens.advance();
        Ok(literal)
    }

    fn field(&mut self) -> Result<Expr> {
        self.tokens.require(
            !RESERVED.iter().any(|word| self.tokens.is_at(word)),
            "expected a field or a value",
        )?;
        let quoted =
            matches!(self.tokens.peek(), Token::Word(word) if word.quote_style == Some('"'));
        self.tokens.require(
            !quoted,
            "text goes in single quotes, and an odd field's name in backticks",
        )?;
        let mut path = Vec::new();
        while path.is_empty() || self.tokens.eat(&Token::Period) {
            let name = self.tokens.take(|token| {
                if let Token::Word(word) = token {
                    Some(word.value.clone())
                } else {
                    None
                }
            });
            path.push(name.ok_or_else(|| self.tokens.refuse("expected a field or a value"))?);
        }
        self.tokens.require(
            *self.tokens.peek() != Token::LParen,
            "functions are not supported",
        )?;
        let metadata_first = path.len() > 1
            && ["metadata", "doc", "part"]
                .iter()
                .any(|it| path[0].eq_ignore_ascii_case(it));
        path.drain(..usize::from(metadata_first));
        Ok(Expr::Field {
            path,
            metadata_first,
        })
    }

    fn list(&mut self, needle: Expr) -> Result<Expr> {
        if !self.tokens.eat(&Token::LParen) {
            self.tokens.require(
                matches!(self.tokens.peek(), Token::Word(_)),
                "expected a field, or a list in round brackets",
            )?;
            return Ok(Expr::Within(needle.into(), self.field()?.into()));
        }
        let mut options = vec![self.nested(Self::sum)?];
        while self.tokens.eat(&Token::Comma) {
            options.push(self.nested(Self::sum)?);
        }
        self.close().map(|()| Expr::OneOf(needle.into(), options))
    }

    fn pattern(&mut self, ignore_case: bool) -> Result<Regex> {
        self.patterns += 1;
        let Token::SingleQuotedString(pattern) = self.tokens.peek() else {
            return Err(self.tokens.refuse("expected a pattern in single quotes"));
        };
        let regex = (self.patterns <= PATTERNS && pattern.len() <= PATTERN_BYTES)
            .then(|| like(pattern, ignore_case));
        let too_much = || {
            self.tokens.refuse(&format!(
                "the limit is {PATTERNS} patterns of {PATTERN_BYTES} bytes"
            ))
        };
        let regex = regex.flatten().ok_or_else(too_much)?;
        self.tokens.advance();
        Ok(regex)
    }

    fn joined(
        &mut self,
        keyword: &str,
        operand: Rule,
        join: fn(Vec<Expr>) -> Expr,
    ) -> Result<Expr> {
        let mut operands = vec![operand(self)?];
        while self.tokens.keyword(keyword) {
            operands.push(operand(self)?);
        }
        Ok(if operands.len() == 1 {
            operands.remove(0)
        } else {
            join(operands)
        })
    }

    fn compared(
        &mut self,
        operand: Rule,
        operator: fn(&Token) -> Option<Comparison>,
    ) -> Result<Expr> {
        let left = operand(self)?;
        match self.tokens.take(operator) {
            Some(comparison) => Ok(Expr::Compare(
                left.into(),
                comparison,
                operand(self)?.into(),
            )),
            None => Ok(left),
        }
    }

    fn chained(&mut self, operand: Rule, operator: fn(&Token) -> Option<Operator>) -> Result<Expr> {
        let first = operand(self)?;
        let mut rest = Vec::new();
        while let Some(operator) = self.tokens.take(operator) {
            rest.push((operator, operand(self)?));
        }
        Ok(if rest.is_empty() {
            first
        } else {
            Expr::Arithmetic(first.into(), rest)
        })
    }

    fn nested(&mut self, rule: Rule) -> Result<Expr> {
        if self.depth == DEPTH {
            return Err(self
                .tokens
                .refuse(&format!("it is nested more than {DEPTH} deep")));
        }
        self.depth += 1;
        let inner = rule(self);
        self.depth -= 1;
        inner
    }

    fn close(&mut self) -> Result<()> {
        let is_closed = self.tokens.eat(&Token::RParen);
        self.tokens.require(is_closed, "expected a closing bracket")
    }

    fn expect_keyword(&mut self, keyword: &str) -> Result<()> {
        if self.tokens.keyword(keyword) {
            Ok(())
        } else {
            Err(self.tokens.refuse(&format!("expected {keyword}")))
        }
    }
}

fn sign(token: &Token) -> Option<Operator> {
    match token {
        Token::Plus => Some(Operator::Add),
        Token::Minus => Some(Operator::Subtract),
        _ => None,
    }
}

fn negate_if(is_negated: bool, expr: Expr) -> Expr {
    if is_negated {
        Expr::Not(expr.into())
    } else {
        expr
    }
}

fn number(digits: &str) -> Option<Expr> {
    if digits.contains(['.', 'e', 'E']) {
        return serde_json::Number::from_f64(digits.parse().ok()?)
            .map(|real| Expr::Literal(real.into()));
    }
    digits.parse().ok().map(Expr::Integer)
}

/// `%` is any text, `_` is one character, and a backslash makes the next character plain.
fn like(pattern: &str, ignore_case: bool) -> Option<Regex> {
    let mut source = String::from(r"\A");
    let mut chars = pattern.chars();
    while let Some(c) = chars.next() {
        match c {
            '%' => source.push_str(".*"),
            '_' => source.push('.'),
            '\\' => source.push_str(&regex::escape(&chars.next().unwrap_or(c).to_string())),
            _ => source.push_str(&regex::escape(&c.to_string())),
        }
    }
    source.push_str(r"\z");
    RegexBuilder::new(&source)
        .case_insensitive(ignore_case)
        .dot_matches_new_line(true)
        .build()
        .ok()
}
