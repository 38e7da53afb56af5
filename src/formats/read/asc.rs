//! ESRI ASCII grids: a header of keywords, and then numbers whose lines need not be the rows.

use std::collections::HashMap;
use std::io::BufRead;

use glam::DAffine2;

use super::facts::Facts;
use super::source::{Input, Part, as_text};
use super::{Reading, Scale, Stored, damaged, too_short};
use crate::formats::{Raster, check_size, geo};

const KEYWORDS: [&str; 11] = [
    "ncols",
    "nrows",
    "xllcorner",
    "yllcorner",
    "xllcenter",
    "yllcenter",
    "cellsize",
    "dx",
    "dy",
    "nodata_value",
    "nodata",
];
const USUAL_VOID: f64 = -9999.0;
const LONGEST_WORD: usize = 400;

pub fn begins(head: &[u8]) -> bool {
    let letters: Vec<_> = head.iter().filter(|byte| byte.is_ascii_graphic()).map(u8::to_ascii_lowercase).collect();
    KEYWORDS[..7].iter().any(|keyword| letters.starts_with(keyword.as_bytes()))
}

/// Splits a text of any length into words, and tracks the line number.
struct Words {
    input: Box<dyn BufRead>,
    word: Vec<u8>,
    line: u64,
}

impl Words {
    /// The next word. A comma separates words if a space follows it, or if the word already has a decimal point.
    /// Otherwise the comma is a decimal mark.
    fn next(&mut self) -> Result<Option<&str>, String> {
        self.word.clear();
        loop {
            let bytes = self.input.fill_buf().map_err(|error| damaged("grid", error))?;
            let is_gap = |byte: u8| byte <= b' ' || b";\"".contains(&byte) || (byte >= 0x80 && self.line == 1);
            match bytes.first().copied() {
                None => break,
                Some(byte)
                    if is_gap(byte) || (byte == b',' && self.word.last().is_none_or(|_| self.word.contains(&b'.'))) =>
                {
                    if !self.word.is_empty() {
                        break;
                    }
                    self.line += u64::from(byte == b'\n');
                }
                Some(byte) if self.word.len() < LONGEST_WORD => self.word.push(byte.to_ascii_lowercase()),
                Some(_) => return Err(format!("line {}: expected numbers as text", self.line)),
            }
            self.input.consume(1);
        }
        self.word.pop_if(|last| *last == b',');
        self.word.iter_mut().filter(|byte| **byte == b',').for_each(|byte| *byte = b'.');
        Ok((!self.word.is_empty()).then(|| str::from_utf8(&self.word).unwrap_or("\u{fffd}")))
    }

    fn number(&self) -> Result<f64, String> {
        let word = String::from_utf8_lossy(&self.word);
        let is_void =
            ["nan", "-nan", "null", "na", "*"].contains(&&*word) || word.contains(".#") || word.contains("nan(");
        let number =
            if is_void { Some(f64::NAN) } else { word.parse().or_else(|_| word.replace('d', "e").parse()).ok() };
        number.ok_or_else(|| format!("line {}: \"{word}\" is not a number; samples are separated by spaces", self.line))
    }
}

fn transform(header: &HashMap<&str, f64>, rows: u32) -> Option<DAffine2> {
    let step = [header.get("dx").or(header.get("cellsize"))?, header.get("dy").or(header.get("cellsize"))?];
    let lowest =
        |corner, centre, step: &f64| header.get(centre).copied().or(header.get(corner).map(|edge| edge + step / 2.0));
    let west = lowest("xllcorner", "xllcenter", step[0]).unwrap_or(0.0);
    let north = lowest("yllcorner", "yllcenter", step[1]).unwrap_or(0.0) + step[1] * f64::from(rows - 1);
    Some(geo::facing_north([west, north], step.map(|side| side.max(0.0))))
}

pub fn decode(input: Input, part: &Part, _: &Reading) -> Result<Stored, String> {
    let input = as_text(input);
    let (mut words, mut header) = (Words { input, word: Vec::new(), line: 1 }, HashMap::new());
    while let Some(word) = words.next()?.map(|word| word.replace("centre", "center")) {
        let Some(keyword) = KEYWORDS.into_iter().find(|keyword| *keyword == word.trim_end_matches([':', '='])) else {
            break;
        };
        if words.next()? == Some("=") {
            words.next()?;
        }
        header.insert(keyword, words.number()?);
    }
    let side = |name: &str| match header.get(name) {
        Some(side) if side.fract() == 0.0 => Ok(*side as u32),
        _ => Err(format!("line {}: an ESRI ASCII grid begins with `{name}` and a whole number", words.line)),
    };
    let size = [side("ncols")?, side("nrows")?];
    check_size(size)?;
    let count = size[0] as usize * size[1] as usize;
    if count as u64 > part.length / 2 {
        return Err(too_short("grid", size));
    }
    let void = header.get("nodata_value").or(header.get("nodata")).copied().unwrap_or(USUAL_VOID) as f32;
    let mut samples = Vec::with_capacity(count);
    while !words.word.is_empty() {
        let height = words.number()? as f32;
        if samples.len() == count {
            return Err(format!(
                "line {}: there are more samples than the header's {} x {}",
                words.line, size[0], size[1]
            ));
        }
        samples.push(if height == void { f32::NAN } else { height });
        words.next()?;
    }
    if samples.len() < count {
        return Err(format!(
            "this grid is cut short: it has {} of its {} x {} samples",
            samples.len(),
            size[0],
            size[1]
        ));
    }
    let is_whole = samples.iter().all(|height| height.is_nan() || height.fract() == 0.0);
    let facts = Facts { transform: transform(&header, size[1]), ..Facts::default() };
    Ok(Stored { facts, ..Stored::new(Raster { size, samples }, Scale::Length { is_whole }, "ESRI ASCII grid") })
}
