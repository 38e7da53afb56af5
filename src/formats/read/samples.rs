//! The types of number that binary files store.

use super::Scale;
use crate::formats::ByteOrder;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Number {
    Unsigned,
    Signed,
    Float,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct SampleType {
    pub number: Number,
    pub bits: u32,
    pub order: ByteOrder,
}

impl SampleType {
    pub fn new(number: Number, bits: u32, order: ByteOrder) -> Result<Self, String> {
        let is_known = match number {
            Number::Unsigned => matches!(bits, 1..=16 | 32 | 64),
            Number::Signed => matches!(bits, 8 | 16 | 32 | 64),
            Number::Float => matches!(bits, 32 | 64),
        };
        let sample = Self { number, bits, order };
        if is_known { Ok(sample) } else { Err(format!("its samples are {}, which cannot be read", sample.name())) }
    }

    pub fn bytes(self) -> usize {
        self.bits.div_ceil(8) as usize
    }

    pub fn name(self) -> String {
        format!("{}-bit {}", self.bits, format!("{:?}", self.number).to_lowercase())
    }

    /// Small unsigned numbers are a picture's levels, and other whole numbers are heights.
    pub fn scale(self) -> Scale {
        match (self.number, self.bits) {
            (Number::Unsigned, ..=16) => Scale::Integer(2f64.powi(self.bits as i32) - 1.0),
            (Number::Float, _) => Scale::Float,
            _ => Scale::Length { is_whole: true },
        }
    }

    /// The samples in `bytes`.
    pub fn read(self, bytes: &[u8]) -> Vec<f32> {
        fn each<const N: usize>(bytes: &[u8], order: ByteOrder, value: impl Fn([u8; N]) -> f32) -> Vec<f32> {
            let little = |mut word: [u8; N]| {
                if order == ByteOrder::Big {
                    word.reverse();
                }
                value(word)
            };
            bytes.as_chunks().0.iter().copied().map(little).collect()
        }
        match (self.number, self.bytes()) {
            (Number::Unsigned, 1) => each(bytes, self.order, |word| u8::from_le_bytes(word).into()),
            (Number::Unsigned, 2) => each(bytes, self.order, |word| u16::from_le_bytes(word).into()),
            (Number::Unsigned, 4) => each(bytes, self.order, |word| u32::from_le_bytes(word) as f32),
            (Number::Unsigned, _) => each(bytes, self.order, |word| u64::from_le_bytes(word) as f32),
            (Number::Signed, 1) => each(bytes, self.order, |word| i8::from_le_bytes(word).into()),
            (Number::Signed, 2) => each(bytes, self.order, |word| i16::from_le_bytes(word).into()),
            (Number::Signed, 4) => each(bytes, self.order, |word| i32::from_le_bytes(word) as f32),
            (Number::Signed, _) => each(bytes, self.order, |word| i64::from_le_bytes(word) as f32),
            (Number::Float, 4) => each(bytes, self.order, f32::from_le_bytes),
            (Number::Float, _) => each(bytes, self.order, |word| f64::from_le_bytes(word) as f32),
        }
    }
}
