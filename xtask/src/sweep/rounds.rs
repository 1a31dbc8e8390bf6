//! The modes, directives and optimisation levels that lines are tried under.

const LEVELS: [&str; 15] = [
    "8086",
    "186",
    "286",
    "386",
    "486",
    "586",
    "686",
    "katmai",
    "willamette",
    "prescott",
    "x64",
    "nehalem",
    "westmere",
    "sandybridge",
    "ia64",
];

pub struct Round {
    pub bits: u32,
    pub directive: Option<String>,
    pub optimization: Option<&'static str>,
    /// The round has this fraction of the lines of a plain one: 8 for an eighth.
    pub fraction: usize,
}

pub fn all() -> Vec<Round> {
    let round = |bits, fraction| Round { bits, directive: None, optimization: None, fraction };
    let mut rounds = Vec::new();
    for bits in [16, 32, 64] {
        rounds.push(round(bits, 1));
        rounds.extend(["-O0", "-O1"].map(|flag| Round { optimization: Some(flag), ..round(bits, 16) }));
    }
    let directives = ["default rel", "default bnd", "cpu latevex", "cpu noevex", "cpu novex"].map(str::to_owned);
    rounds.extend(directives.map(|directive| Round { directive: Some(directive), ..round(64, 16) }));
    for (index, level) in LEVELS.iter().enumerate() {
        // NASM refuses `bits 64` before the first 64-bit processor, and `bits 32` before the 386.
        let bits = if index < 3 {
            16
        } else if index < 10 {
            32
        } else {
            64
        };
        rounds.push(Round { directive: Some(format!("cpu {level}")), ..round(bits, 16) });
    }
    rounds
}

impl Round {
    pub fn header(&self) -> Vec<String> {
        [format!("bits {}", self.bits)].into_iter().chain(self.directive.clone()).collect()
    }

    pub fn description(&self) -> String {
        self.header().iter().map(String::as_str).chain(self.optimization).collect::<Vec<_>>().join(", ")
    }
}
