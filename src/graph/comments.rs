//! Keeps a file's comments, so that saving it loses none.

use super::{Graph, Place};

/// A comment, with its marks.
struct Comment<'a> {
    text: &'a str,
    line: u32,
    /// The line of the code that it speaks of: its own if code comes before it, and else the next with code.
    subject: Option<u32>,
}

/// The length of the string that `text` opens with, if it opens with one.
fn string_length(text: &str) -> Option<usize> {
    if let Some(rest) = text.strip_prefix('r') {
        let marks = &rest[..rest.len() - rest.trim_start_matches('#').len()];
        let inside = rest[marks.len()..].strip_prefix('"')?;
        return Some(inside.find(&format!("\"{marks}"))? + 2 * marks.len() + 3);
    }
    let quote = text.chars().next().filter(|c| ['"', '\''].contains(c))?;
    let mut escaped = false;
    let closes = |&(_, c): &(usize, char)| {
        let closes = c == quote && !escaped;
        escaped = c == '\\' && !escaped;
        closes
    };
    text.char_indices().skip(1).find(closes).map(|(end, _)| end + 1)
}

fn comment_length(text: &str) -> Option<usize> {
    if text.starts_with("//") {
        return Some(text.find('\n').unwrap_or(text.len()));
    }
    text.starts_with("/*").then_some(())?;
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

fn comments(mut text: &str) -> Vec<Comment<'_>> {
    let (mut found, mut line, mut code_line) = (Vec::<Comment<'_>>::new(), 1, 0);
    while let Some(first) = text.chars().next() {
        let comment = comment_length(text);
        let (token, rest) = text.split_at(comment.or_else(|| string_length(text)).unwrap_or(first.len_utf8()));
        if comment.is_some() {
            found.push(Comment { text: token.trim_end(), line, subject: (code_line == line).then_some(line) });
        } else if !first.is_whitespace() {
            code_line = line;
            let waiting = found.iter_mut().rev().take_while(|comment| comment.subject.is_none());
            waiting.for_each(|comment| comment.subject = Some(line));
        }
        line += token.matches('\n').count() as u32;
        text = rest;
    }
    found
}

impl Graph {
    /// Gives each comment in `text` to the node or parameter that it stands at, or else to the file.
    pub(super) fn keep_comments(&mut self, text: &str) {
        if !text.contains("//") && !text.contains("/*") {
            return;
        }
        let mut places: Vec<_> = self.lines.iter().map(|(place, line)| (*line, place)).collect();
        places.sort();
        for comment in comments(text) {
            let line = comment.subject.unwrap_or(comment.line);
            let place = places.get(places.partition_point(|(at, _)| *at < line)).filter(|(at, _)| *at == line);
            let owner = place.and_then(|(_, place)| match place {
                Place::World(_) => None,
                Place::Parameter(name) => Some(&mut self.parameters.get_mut(name)?.comments),
                Place::Node(name) | Place::Kind(name) | Place::Param(name, _) | Place::Input(name, _) => {
                    Some(&mut self.nodes.get_mut(name)?.comments)
                }
            });
            owner.unwrap_or(&mut self.comments).push(comment.text.to_owned());
        }
    }
}
