//! What shaders report about a job: a non-finite result, and a simulation's ledger.
//!
//! Each job has one record in a buffer that is read back once, after the whole evaluation.

use crate::Ledger;

pub const RECORD_WORDS: usize = 10;
const NOT_FINITE: usize = 0;
/// Metres in a quantum, as a float. Zero if the job keeps no ledger.
const QUANTUM: usize = 1;
/// Each sum takes two words, low first.
pub const BEFORE: u32 = 2;
const ADDED: u32 = 4;
pub const AFTER: u32 = 6;
const LEFT: u32 = 8;

/// The record's layout as WGSL constants.
pub(super) fn constants() -> String {
    format!(
        "const cuesta_not_finite = {NOT_FINITE}u;\nconst cuesta_quantum = {QUANTUM}u;\n\
         const cuesta_added = {ADDED}u;\nconst cuesta_left = {LEFT}u;\n"
    )
}

pub fn is_finite(record: &[u32]) -> bool {
    record[NOT_FINITE] == 0
}

pub fn ledger(record: &[u32], cell_m: f64) -> Option<Ledger> {
    let sum = |word: u32| (u64::from(record[word as usize + 1]) << 32 | u64::from(record[word as usize])).cast_signed();
    let unit_m3 = f64::from(f32::from_bits(record[QUANTUM])) * cell_m * cell_m;
    (record[QUANTUM] != 0).then(|| Ledger {
        before: sum(BEFORE),
        added: sum(ADDED),
        after: sum(AFTER),
        left: sum(LEFT),
        unit_m3,
    })
}
