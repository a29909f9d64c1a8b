//! Reading JSON5 into a tree that knows where each value stands.
//!
//! The crates for JSON5 all need `std`.

use core::fmt::Display;

use super::{Node, Position, Value, check_keys, too_deep};
use crate::encoding::decode_text;
use crate::prefab::limits::NESTING;
use crate::prefab::{Error, ErrorKind};
use crate::util::prelude::*;

pub(in crate::prefab) fn parse(file: &[u8]) -> Result<Node, Error> {
    let text = decode_text(file).map_err(|before| {
        let mut parser = Parser::new(&before);
        parser.take_while(|_| true);
        error(parser.at, "these bytes are not text. Save the file as UTF-8.")
    })?;
    let mut parser = Parser::new(&text);
    if parser.peek_token()?.is_none() {
        return Err(error(parser.at, "the file is empty. One without prefabs holds `{}`."));
    }
    let root = parser.value(0)?;
    match parser.peek_token()? {
        Some(_) => Err(parser.unexpected("the end of the file")),
        None => Ok(root),
    }
}

struct Parser<'a> {
    rest: &'a str,
    at: Position,
}

#[cold]
fn error(at: Position, reason: impl Display) -> Error {
    Error::new(ErrorKind::Syntax, reason).at(at)
}

fn ends_line(character: char) -> bool {
    matches!(character, '\n' | '\r' | '\u{2028}' | '\u{2029}')
}

fn is_in_word(character: char) -> bool {
    // The accents are for editors that store them apart from their letters.
    character.is_alphanumeric() || matches!(character, '_' | '$' | '\u{300}'..='\u{36f}')
}

impl<'a> Parser<'a> {
    fn new(text: &'a str) -> Self {
        Self { rest: text, at: Position { line: 1, column: 1 } }
    }

    fn peek(&self) -> Option<char> {
        self.rest.chars().next()
    }

    /// Takes one character, or a CRLF as one.
    fn take(&mut self) -> Option<char> {
        let character = self.peek()?;
        self.rest = self.rest.strip_prefix("\r\n").unwrap_or(&self.rest[character.len_utf8()..]);
        self.at = match character {
            '\n' | '\r' => Position { line: self.at.line + 1, column: 1 },
            _ => Position { column: self.at.column + 1, ..self.at },
        };
        Some(character)
    }

    fn take_if(&mut self, start: &str) -> bool {
        let Some(rest) = self.rest.strip_prefix(start) else { return false };
        self.rest = rest;
        self.at.column += start.len() as u32;
        true
    }

    fn take_while(&mut self, wanted: fn(char) -> bool) -> &'a str {
        let start = self.rest;
        while self.peek().is_some_and(wanted) {
            self.take();
        }
        &start[..start.len() - self.rest.len()]
    }

    /// Skips spaces and comments, and shows what follows.
    fn peek_token(&mut self) -> Result<Option<char>, Error> {
        loop {
            self.take_while(|character| character.is_whitespace() || character == '\u{feff}');
            let start = self.at;
            if self.take_if("//") {
                self.take_while(|character| !ends_line(character));
            } else if self.take_if("/*") {
                while !self.take_if("*/") {
                    self.take().ok_or_else(|| error(start, "this comment is never closed with `*/`."))?;
                }
            } else {
                return Ok(self.peek());
            }
        }
    }

    fn value(&mut self, depth: usize) -> Result<Node, Error> {
        let (first, at) = (self.peek_token()?, self.at);
        let value = match first {
            Some('{' | '[') if depth == NESTING => return Err(too_deep().at(at)),
            Some('{') => self.object(depth + 1)?,
            Some('[') => self.list(depth + 1)?,
            Some('"' | '\'') => Value::Text(self.string()?.into()),
            _ => self.word()?,
        };
        Ok(Node { at, value })
    }

    fn list(&mut self, depth: usize) -> Result<Value, Error> {
        let (start, mut items) = (self.at, Vec::new());
        self.take();
        while self.has_item(']', start, items.is_empty())? {
            items.push(self.value(depth)?);
        }
        Ok(Value::List(items.into()))
    }

    fn object(&mut self, depth: usize) -> Result<Value, Error> {
        let (start, mut entries) = (self.at, Vec::new());
        self.take();
        while self.has_item('}', start, entries.is_empty())? {
            let key = self.key()?;
            entries.push((key, self.value(depth)?));
        }
        check_keys(&entries)?;
        Ok(Value::Object(entries.into()))
    }

    /// Takes the comma before the next item, or else the closing bracket.
    fn has_item(&mut self, close: char, start: Position, is_first: bool) -> Result<bool, Error> {
        self.peek_token()?;
        let separated = is_first || self.take_if(",");
        match self.peek_token()? {
            None => Err(error(start, format_args!("this bracket is never closed with `{close}`."))),
            Some(next) if next == close => Ok(self.take().is_none()),
            Some(_) if separated => Ok(true),
            Some(_) => Err(self.unexpected(&format!("`,` or `{close}`"))),
        }
    }

    /// Also takes the colon.
    fn key(&mut self) -> Result<Node, Error> {
        let at = self.at;
        let key = match self.peek() {
            Some('"' | '\'') => self.string()?,
            Some(first) if is_in_word(first) => self.take_while(is_in_word).into(),
            _ => return Err(self.unexpected("a name")),
        };
        self.peek_token()?;
        if !self.take_if(":") {
            return Err(self.unexpected(&format!("`:` after `{key}`")));
        }
        Ok(Node { at, value: Value::Text(key.into()) })
    }

    fn string(&mut self) -> Result<String, Error> {
        let (start, quote, mut text) = (self.at, self.take(), String::new());
        loop {
            let at = self.at;
            match self.take() {
                None | Some('\n' | '\r') => return Err(error(start, "this string is not closed on its line.")),
                Some('\\') => text.extend(self.escape().map_err(|reason| error(at, reason))?),
                end if end == quote => return Ok(text),
                Some(character) => text.push(character),
            }
        }
    }

    /// What follows a backslash. A line break stands for nothing.
    fn escape(&mut self) -> Result<Option<char>, &'static str> {
        let Some(letter) = self.take().filter(|&letter| !ends_line(letter)) else { return Ok(None) };
        let character = match letter {
            'b' => Some('\u{8}'),
            'f' => Some('\u{c}'),
            'n' => Some('\n'),
            'r' => Some('\r'),
            't' => Some('\t'),
            'v' => Some('\u{b}'),
            '0' if !self.peek().is_some_and(|next| next.is_ascii_digit()) => Some('\0'),
            'x' => self.hex(2).and_then(|code| char::from_u32(code.into())),
            'u' => self.utf16(),
            // JSON5 would drop the backslash, and so spoil a Windows path without a word.
            _ if letter.is_alphanumeric() => None,
            _ => Some(letter),
        };
        character.map(Some).ok_or("this is not an escape. Write a backslash as `\\\\`.")
    }

    fn hex(&mut self, count: usize) -> Option<u16> {
        let digits = self.rest.get(..count).filter(|digits| digits.bytes().all(|digit| digit.is_ascii_hexdigit()))?;
        self.take_if(digits);
        u16::from_str_radix(digits, 16).ok()
    }

    fn utf16(&mut self) -> Option<char> {
        let first = self.hex(4)?;
        let second = if (0xd800..0xdc00).contains(&first) && self.take_if("\\u") { self.hex(4) } else { None };
        char::decode_utf16([first].into_iter().chain(second)).next()?.ok()
    }

    /// A number, or one of the words that JSON5 knows.
    fn word(&mut self) -> Result<Value, Error> {
        let at = self.at;
        let word = self.take_while(|character| is_in_word(character) || matches!(character, '+' | '-' | '.'));
        match word {
            "" => Err(self.unexpected("a value")),
            "null" => Ok(Value::Null),
            "true" | "false" => Ok(Value::Bool(word == "true")),
            _ => number(word).ok_or_else(|| error(at, misspelt(word))),
        }
    }

    #[cold]
    fn unexpected(&self, expected: &str) -> Error {
        let Some(found) = self.peek() else {
            return error(self.at, format_args!("expected {expected}, but the file ends."));
        };
        let hint = match found {
            '#' => " A comment starts with `//`.",
            '“' | '”' | '‘' | '’' | '„' | '«' | '»' => " Use straight quotes.",
            '\0' => " If the file is UTF-16, save it with a byte-order mark, or as UTF-8.",
            _ => "",
        };
        error(self.at, format_args!("expected {expected}, but found `{found}`.{hint}"))
    }
}

pub(super) fn number(word: &str) -> Option<Value> {
    let (negative, digits) = (word.starts_with('-'), word.strip_prefix(['+', '-']).unwrap_or(word));
    let integer = |size: u128| match negative {
        true => 0i128.checked_sub_unsigned(size).map(Value::signed),
        false => Some(Value::unsigned(size)),
    };
    let float = || word.parse::<f64>().ok();
    match digits.as_bytes() {
        b"Infinity" | b"NaN" => float().map(Value::Float),
        [b'0', b'x' | b'X', first, ..] if *first != b'+' => integer(u128::from_str_radix(&digits[2..], 16).ok()?),
        [b'0', b'0'..=b'9', ..] => None,
        [b'0'..=b'9' | b'.', ..] => digits
            .parse()
            .ok()
            .and_then(integer)
            .or_else(|| float().filter(|float| float.is_finite()).map(Value::Float)),
        _ => None,
    }
}

fn misspelt(word: &str) -> String {
    match word.trim_start_matches(['+', '-']).as_bytes() {
        [b'0', b'0'..=b'9', ..] => format!("the number `{word}` starts with a zero. Leave it out."),
        [b'0'..=b'9' | b'.', ..] => format!("`{word}` is not a number, or too large a one."),
        _ => format!("`{word}` is not `true`, `false`, `null` or a number. If it is text, put it in quotes."),
    }
}
