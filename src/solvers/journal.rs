//! What shaders report about a job: whether a result was not finite, and a simulation's ledgers.
//!
//! Each job has one record in a buffer that is read back once, after the whole evaluation.

/// A simulation's material on one level, in whole units: `before + added == after + left`.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Ledger {
    /// Material above height 0 at the start. Ground below 0 counts against it.
    pub before: i64,
    /// Material brought in: by uplift, rain, snow or a source, or from masked ground.
    pub added: i64,
    /// Material at the end.
    pub after: i64,
    /// Material that left over the map's edge, onto masked ground, or by drying or melting.
    pub left: i64,
    /// Cubic metres in a unit.
    pub unit_m3: f64,
}

const NOT_FINITE: usize = 0;
/// The metres in a quantum, as a float. It is zero if the job keeps no such ledger.
const QUANTUM: u32 = 1;
/// Each sum takes two words, low first.
pub const BEFORE: u32 = 2;
const ADDED: u32 = 4;
pub const AFTER: u32 = 6;
const LEFT: u32 = 8;
/// The offsets of the ground's ledger and the water's, which are added to the positions above.
pub const GROUND: u32 = 0;
pub const WATER: u32 = 9;
pub const LEDGERS: [u32; 2] = [GROUND, WATER];
pub const RECORD_WORDS: usize = (WATER + LEFT + 2) as usize;

/// In the order of [`LEDGERS`].
pub type Ledgers = [Option<Ledger>; 2];

/// The record's layout as WGSL constants.
pub(super) fn constants() -> String {
    format!(
        "const cuesta_not_finite = {NOT_FINITE}u;\nconst cuesta_quantum = {QUANTUM}u;\n\
         const cuesta_added = {ADDED}u;\nconst cuesta_left = {LEFT}u;\nconst cuesta_water = {WATER}u;\n"
    )
}

pub fn is_finite(record: &[u32]) -> bool {
    record[NOT_FINITE] == 0
}

pub fn ledgers(record: &[u32], cell_m: f64) -> Ledgers {
    LEDGERS.map(|ledger| {
        let word = |entry: u32| record[(ledger + entry) as usize];
        let sum = |entry: u32| (u64::from(word(entry + 1)) << 32 | u64::from(word(entry))).cast_signed();
        let unit_m3 = f64::from(f32::from_bits(word(QUANTUM))) * cell_m * cell_m;
        (word(QUANTUM) != 0).then(|| Ledger {
            before: sum(BEFORE),
            added: sum(ADDED),
            after: sum(AFTER),
            left: sum(LEFT),
            unit_m3,
        })
    })
}
