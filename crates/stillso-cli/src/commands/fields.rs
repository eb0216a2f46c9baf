//! How does a field of a request become an argument, and an argument become JSON again?
//!
//! The request's schema alone decides, so a new field needs no code here.

use clap::builder::PossibleValuesParser;
use clap::{Arg, ArgAction, ArgMatches, value_parser};
use serde_json::Value;
use stillso::Result;

use super::input;

pub(super) struct Field {
    pub name: String,
    pub help: String,
    pub required: bool,
    pub shape: Shape,
    /// A switch that is off unless it is given, and so needs no `--no-` form.
    off_by_default: bool,
}

#[derive(Clone, PartialEq)]
pub(super) enum Shape {
    Text,
    Time,
    Integer,
    Number,
    Switch,
    Choice(Vec<String>),
    List(Box<Shape>),
    Object,
    Any,
}

/// A description, whose lines were wrapped for the source code.
pub(super) fn described(schema: &Value) -> String {
    let paragraphs = schema["description"]
        .as_str()
        .unwrap_or_default()
        .split("\n\n");
    paragraphs
        .map(|paragraph| paragraph.replace('\n', " "))
        .collect::<Vec<_>>()
        .join("\n\n")
}

pub(super) fn fields(schema: &Value) -> Vec<Field> {
    let field = |(name, property): (&String, &Value)| Field {
        name: name.clone(),
        help: described(property),
        required: schema["required"]
            .as_array()
            .is_some_and(|names| names.iter().any(|known| known == name)),
        shape: Shape::of(property, schema),
        off_by_default: property["type"] == "boolean" && property["default"] != true,
    };
    schema["properties"]
        .as_object()
        .into_iter()
        .flatten()
        .map(field)
        .collect()
}

impl Shape {
    fn of(schema: &Value, root: &Value) -> Self {
        let listed = |key: &str| schema[key].as_array().into_iter().flatten();
        if let Some(target) = schema["$ref"]
            .as_str()
            .and_then(|path| root.pointer(path.strip_prefix('#')?))
        {
            return Self::of(target, root);
        }
        let words: Vec<_> = listed("enum")
            .chain([&schema["const"]])
            .filter_map(Value::as_str)
            .map(Into::into)
            .collect();
        if !words.is_empty() {
            return Self::Choice(words);
        }
        let options = listed("anyOf")
            .chain(listed("oneOf"))
            .filter(|option| option["type"] != "null");
        if let Some(shape) = options
            .map(|option| Self::of(option, root))
            .reduce(Self::or)
        {
            return shape;
        }
        let types = listed("type")
            .chain([&schema["type"]])
            .filter_map(Value::as_str)
            .filter(|name| *name != "null");
        match types.collect::<Vec<_>>()[..] {
            ["string"] if schema["format"] == "date-time" => Self::Time,
            ["string"] => Self::Text,
            ["integer"] => Self::Integer,
            ["number"] => Self::Number,
            ["boolean"] => Self::Switch,
            ["array"] => Self::List(Box::new(Self::of(&schema["items"], root))),
            ["object"] => Self::Object,
            _ => Self::Any,
        }
    }

    fn or(self, other: Self) -> Self {
        match (self, other) {
            (Self::Choice(first), Self::Choice(second)) => Self::Choice([first, second].concat()),
            (first, second) if first == second => first,
            _ => Self::Any,
        }
    }

    fn is_structured(&self) -> bool {
        *self == Self::Object
            || matches!(self, Self::List(item) if item.is_structured() || **item == Self::Any)
    }

    fn configure(&self, arg: Arg) -> Arg {
        match self {
            _ if self.is_structured() => arg.value_name("JSON|FILE"),
            Self::Time => arg.value_name("TIME"),
            Self::Integer => arg.value_name("N").value_parser(value_parser!(i64)),
            Self::Number => arg.value_name("NUMBER").value_parser(value_parser!(f64)),
            Self::Switch => arg.action(ArgAction::SetTrue).value_name(None),
            Self::Choice(words) => arg.value_parser(PossibleValuesParser::new(words.clone())),
            Self::List(item) => item
                .configure(arg)
                .action(ArgAction::Append)
                .value_delimiter(','),
            _ => arg,
        }
    }

    fn values(&self, flags: &ArgMatches, name: &str) -> Option<Vec<Value>> {
        Some(match self {
            Self::Integer => flags
                .get_many::<i64>(name)?
                .map(|number| (*number).into())
                .collect(),
            Self::Number => flags
                .get_many::<f64>(name)?
                .map(|number| (*number).into())
                .collect(),
            _ => flags
                .get_many::<String>(name)?
                .map(|text| text.as_str().into())
                .collect(),
        })
    }
}

impl Field {
    /// The field as `--name`, and for a switch that may be on already, `--no-name`.
    pub fn flags(&self) -> Vec<Arg> {
        let long = self.name.replace('_', "-");
        let mut flag = self.shape.configure(self.arg().long(long.clone()));
        if self.shape != Shape::Switch {
            if matches!(self.shape, Shape::List(_)) && !self.shape.is_structured() {
                flag = flag.help(
                    format!("{} Repeat it, or part values with commas.", self.help)
                        .trim()
                        .to_owned(),
                );
            }
            return vec![flag.required(self.required).allow_negative_numbers(true)];
        }
        let off = Arg::new(self.negative())
            .long(format!("no-{long}"))
            .action(ArgAction::SetTrue);
        let off = off
            .conflicts_with(self.name.clone())
            .help(format!("The opposite of --{long}."));
        if self.name == "accept" {
            return vec![
                flag.help("Do what the flag proposes."),
                off.long("reject").help("Reject the flag."),
            ];
        }
        if let Some(effect) = self.help.strip_prefix("With false, ") {
            return vec![
                flag.hide(true),
                off.help(effect[..1].to_uppercase() + &effect[1..]),
            ];
        }
        vec![flag, off.hide(self.off_by_default)]
    }

    /// The field as a bare argument. If it is `prose`, it may be many words, `-`, or left out for standard input.
    pub fn positional(&self, prose: bool) -> Arg {
        let arg = self
            .shape
            .configure(self.arg())
            .value_name(self.name.to_uppercase())
            .allow_negative_numbers(true);
        if !prose {
            return arg.required(self.required);
        }
        let arg = arg.help(
            format!("{} `-` reads standard input.", self.help)
                .trim()
                .to_owned(),
        );
        if self.shape == Shape::Text {
            arg.num_args(1..)
        } else {
            arg
        }
    }

    fn arg(&self) -> Arg {
        Arg::new(self.name.clone())
            .value_name(self.name.to_uppercase())
            .help(self.help.clone())
    }

    fn negative(&self) -> String {
        format!("no-{}", self.name)
    }

    /// The field's value, if the command line gives one.
    pub fn value(&self, flags: &ArgMatches) -> Result<Option<Value>> {
        Ok(match &self.shape {
            Shape::Switch if flags.get_flag(&self.negative()) => Some(false.into()),
            Shape::Switch => flags.get_flag(&self.name).then_some(true.into()),
            Shape::List(item) if !self.shape.is_structured() => {
                item.values(flags, &self.name).map(Value::Array)
            }
            Shape::Integer | Shape::Number => self
                .shape
                .values(flags, &self.name)
                .and_then(|mut given| given.pop()),
            _ => match flags.get_many::<String>(&self.name) {
                Some(words) => {
                    Some(self.parse(words.cloned().collect::<Vec<_>>().join(" "), true)?)
                }
                None => None,
            },
        })
    }

    /// The value that `text` stands for. Only text that was `typed` may name a file, with or without `@`.
    pub fn parse(&self, text: String, typed: bool) -> Result<Value> {
        let what = format!("`{}`", self.name);
        let path = (typed && text != "-" && !text.trim_start().starts_with(['{', '[']))
            .then(|| text.trim_start_matches('@'));
        let value = match (&self.shape, path) {
            (Shape::Any, _) => return Ok(json_or_text(text)),
            (shape, _) if !shape.is_structured() => return Ok(text.into()),
            (_, Some(path)) => input::json_file(path.as_ref())?,
            (_, None) if text == "-" => input::json(&what, &input::standard_input()?)?,
            (_, None) => input::json(&what, &text)?,
        };
        // One fact or message needs no brackets around it.
        Ok(
            if matches!(self.shape, Shape::List(_)) && value.is_object() {
                vec![value].into()
            } else {
                value
            },
        )
    }
}

/// A number that JSON would rewrite, such as the version 1.10, stays text.
fn json_or_text(text: String) -> Value {
    match input::json("the value", &text) {
        Ok(Value::Number(number)) if number.to_string() != text.trim() => text.into(),
        Ok(value) => value,
        Err(_) => text.into(),
    }
}

impl std::fmt::Display for Shape {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Text => f.write_str("string"),
            Self::Time => f.write_str("time"),
            Self::Integer => f.write_str("integer"),
            Self::Number => f.write_str("number"),
            Self::Switch => f.write_str("boolean"),
            Self::Choice(words) => write!(f, "`{}`", words.join("`, `")),
            Self::List(item) => write!(f, "list of {item}"),
            Self::Object => f.write_str("object"),
            Self::Any => f.write_str("any JSON"),
        }
    }
}
