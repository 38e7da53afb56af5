//! Finds kinds by their names, by other tools' words for them, and by their help.

use std::cmp::Reverse;
use std::sync::Arc;

use nucleo_matcher::pattern::{AtomKind, CaseMatching, Normalization, Pattern};
use nucleo_matcher::{Config, Matcher, Utf32Str};

use super::Kind;

/// A kind that a graph can use.
#[derive(Debug, Clone)]
pub struct Offer {
    /// What a node writes as its `kind`: a built-in name, or the name of a file.
    pub called: String,
    pub kind: Arc<Kind>,
}

/// The ways in which a kind can match, from the weakest to the strongest.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Match {
    /// The query is in the name of a parameter or a choice, or in the help of an output.
    Detail,
    Help,
    /// The query's letters are scattered through the name.
    Abbreviation,
    Typo,
    KeywordStart,
    PartOfName,
    Keyword,
    Name,
}

/// The Jaro-Winkler similarity above which a query counts as a misspelt name.
const TYPO_LIKENESS: f64 = 0.88;

/// Only the letters and digits, in lower case, so that "Splat map" equals "splatmap".
fn squeezed(text: &str) -> String {
    text.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// How `kind` matches `query`, and how well among the kinds that match in that way.
fn score(kind: &Kind, query: &str, matcher: &mut Matcher) -> Option<(Match, i64)> {
    let (word, name) = (squeezed(query), squeezed(&kind.name));
    let is_word = |other: &str| other.trim_end_matches('s') == word.trim_end_matches('s');
    let keywords = || kind.keywords.iter().chain([&kind.title]).map(|keyword| squeezed(keyword));
    let earlier = |position: usize| -(position as i64);
    let mut matches = |how, text: &str| {
        let pattern = Pattern::new(query, CaseMatching::Ignore, Normalization::Smart, how);
        pattern.score(Utf32Str::new(text, &mut Vec::new()), matcher).map(i64::from)
    };
    if is_word(&name) {
        return Some((Match::Name, (name == word).into()));
    }
    if let Some(position) = keywords().position(|keyword| is_word(&keyword)) {
        return Some((Match::Keyword, earlier(position)));
    }
    // Only the starts of words count, so that "ain" finds neither `drain` nor `paint` here.
    let mut tails = (0..kind.name.split('_').count()).map(|skipped| kind.name.split('_').skip(skipped).collect());
    if let Some(position) = tails.position(|tail: String| squeezed(&tail).starts_with(&word)) {
        return Some((Match::PartOfName, earlier(100 * position + name.len())));
    }
    if let Some(position) = keywords().position(|keyword| keyword.starts_with(&word)) {
        return Some((Match::KeywordStart, earlier(position)));
    }
    let likeness = strsim::jaro_winkler(&word, &name);
    if likeness > TYPO_LIKENESS {
        return Some((Match::Typo, (likeness * 1000.0) as i64));
    }
    if let Some(score) = matches(AtomKind::Fuzzy, &kind.name) {
        return Some((Match::Abbreviation, 4 * score + earlier(name.len())));
    }
    // A fuzzy match would find almost any word scattered through a sentence.
    let help = format!("{} {} {} {}", kind.title, kind.keywords.join(" "), kind.category, kind.help);
    if let Some(score) = matches(AtomKind::Substring, &help) {
        return Some((Match::Help, score));
    }
    let params = kind.params.iter().flat_map(|param| [&param.name].into_iter().chain(&param.choices));
    let details: Vec<_> = params.chain(kind.outputs.iter().map(|output| &output.help)).map(String::as_str).collect();
    matches(AtomKind::Substring, &details.join(" ")).map(|score| (Match::Detail, score))
}

/// The offers that match `query`, the best first. An empty query matches them all, in their own order.
pub fn find<'a>(offers: &'a [Offer], query: &str) -> Vec<&'a Offer> {
    if squeezed(query).is_empty() {
        return offers.iter().filter(|_| query.trim().is_empty()).collect();
    }
    let mut matcher = Matcher::new(Config::DEFAULT);
    let scored = |offer: &'a Offer| Some((Reverse(score(&offer.kind, query.trim(), &mut matcher)?), offer));
    let mut found: Vec<_> = offers.iter().filter_map(scored).collect();
    found.sort_by(|a, b| a.0.cmp(&b.0));
    found.into_iter().map(|(_, offer)| offer).collect()
}
