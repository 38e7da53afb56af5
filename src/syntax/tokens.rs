//! Splits RON text into tokens, including the white space and comments that the parser skips.
//!
//! The text has been parsed already and its lines end in line feeds, so nothing here reports errors.

use std::ops::Range;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Token {
    Space,
    Newline,
    Comment,
    Open,
    Close,
    Comma,
    Colon,
    /// A string, a number or an identifier.
    Word,
}

/// The tokens in a range of `text`, each with its own range.
pub fn tokens(text: &str, range: Range<usize>) -> impl Iterator<Item = (Token, Range<usize>)> {
    let mut position = range.start;
    std::iter::from_fn(move || {
        let (token, length) = first_token(text.get(position..range.end)?)?;
        position += length;
        Some((token, position - length..position))
    })
}

/// The comments in a range of `text`, with their `//` or `/* */`.
pub fn comments(text: &str, range: Range<usize>) -> impl Iterator<Item = &str> {
    tokens(text, range).filter(|(token, _)| *token == Token::Comment).map(|(_, range)| &text[range])
}

/// RON also counts the left-to-right and right-to-left marks as white space.
fn is_space(letter: char) -> bool {
    letter != '\n' && (letter.is_whitespace() || matches!(letter, '\u{200e}' | '\u{200f}'))
}

fn ends_word(letter: char) -> bool {
    matches!(letter, '(' | ')' | '[' | ']' | '{' | '}' | ',' | ':' | '"' | '\'' | '/' | '\n') || is_space(letter)
}

fn first_token(text: &str) -> Option<(Token, usize)> {
    let first = text.chars().next()?;
    let length_until = |is_end: fn(char) -> bool| {
        text[first.len_utf8()..].find(is_end).map_or(text.len(), |length| length + first.len_utf8())
    };
    Some(match first {
        '\n' => (Token::Newline, 1),
        '(' | '[' | '{' => (Token::Open, 1),
        ')' | ']' | '}' => (Token::Close, 1),
        ',' => (Token::Comma, 1),
        ':' => (Token::Colon, 1),
        '/' if text.starts_with("//") => (Token::Comment, length_until(|letter| letter == '\n')),
        '/' if text.starts_with("/*") => (Token::Comment, block_comment_length(text).unwrap_or(text.len())),
        '"' | '\'' => (Token::Word, string_length(text, first).unwrap_or(text.len())),
        _ if is_space(first) => (Token::Space, length_until(|letter| !is_space(letter))),
        _ => (Token::Word, raw_string_length(text).unwrap_or_else(|| length_until(ends_word))),
    })
}

fn string_length(text: &str, quote: char) -> Option<usize> {
    let mut is_escaped = false;
    let closes = |&(_, letter): &(usize, char)| {
        let closes = letter == quote && !is_escaped;
        is_escaped = letter == '\\' && !is_escaped;
        closes
    };
    text.char_indices().skip(1).find(closes).map(|(end, _)| end + 1)
}

fn raw_string_length(text: &str) -> Option<usize> {
    let rest = text.strip_prefix('r')?;
    let hashes = &rest[..rest.len() - rest.trim_start_matches('#').len()];
    let inside = rest[hashes.len()..].strip_prefix('"')?;
    Some(inside.find(&format!("\"{hashes}"))? + 2 * hashes.len() + 3)
}

/// Block comments nest.
fn block_comment_length(text: &str) -> Option<usize> {
    let (mut depth, mut end) = (1, 2);
    while depth > 0 {
        let step = match text.as_bytes().get(end..end + 2)? {
            b"/*" => 1,
            b"*/" => -1,
            _ => 0,
        };
        depth += step;
        end += if step == 0 { 1 } else { 2 };
    }
    Some(end)
}
