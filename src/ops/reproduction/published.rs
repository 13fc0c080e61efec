//! The papers' figures as they were printed, and the presets and datasets that answer to them.

/// A SemEval test set that the papers report on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Split {
    Sms,
    LiveJournal,
    Sarcasm,
    Twitter(u32),
}

impl Split {
    /// What a dataset's name says that it is part of: `2016devtest` is part of Twitter 2016.
    pub fn of(name: &str) -> Option<Self> {
        let name = name.to_lowercase();
        let has = |start: &str| {
            name.split(|c: char| !c.is_alphabetic()).any(|word| word.starts_with(start))
        };
        let is_year = |year: &u32| {
            name.contains(&year.to_string()) || name.starts_with(&format!("t{}", year % 100))
        };
        match () {
            () if has("sms") || name.starts_with("s13") => Some(Self::Sms),
            () if has("livejournal") || name.starts_with("lj") => Some(Self::LiveJournal),
            () if has("sarcasm") => Some(Self::Sarcasm),
            () => (2013..=2016).find(is_year).map(Self::Twitter),
        }
    }

    pub fn name(self) -> String {
        match self {
            Self::Sms => "SMS 2013".into(),
            Self::LiveJournal => "LiveJournal 2014".into(),
            Self::Sarcasm => "Sarcasm 2014".into(),
            Self::Twitter(year) => format!("Twitter {year}"),
        }
    }
}

use Split::{LiveJournal, Sarcasm, Sms, Twitter};

pub const FIRST_SPLITS: [Split; 6] =
    [Sms, LiveJournal, Twitter(2013), Twitter(2014), Twitter(2015), Twitter(2016)];
pub const SECOND_SPLITS: [Split; 5] = [LiveJournal, Sms, Twitter(2013), Twitter(2014), Sarcasm];

/// A row's name, its preset, and its figure for each split.
pub type Row<const N: usize> = (&'static str, &'static str, [f64; N]);

pub const TABLE_4: [Row<6>; 6] = [
    ("word2vec", "word2vec", [51.76, 53.09, 50.44, 50.58, 58.87, 60.89]),
    ("SSWE", "sswe", [62.81, 70.04, 69.76, 63.56, 65.33, 61.71]),
    ("SSMWE", "ssmwe", [70.43, 70.33, 71.66, 68.45, 71.12, 70.04]),
    ("+SDWE", "ssmwe-sdwe", [72.11, 71.69, 74.11, 72.53, 73.76, 72.67]),
    ("+HC", "paper", [75.02, 73.87, 75.38, 77.13, 75.11, 75.17]),
    ("+WNE", "ssmwe-sdwe-hc-wne", [69.78, 69.34, 70.06, 65.89, 66.33, 65.57]),
];

pub const TABLE_5: [Row<6>; 4] = [
    ("NRC-Canada", "nrc", [66.23, 70.34, 67.51, 68.13, 69.12, 70.30]),
    ("Coooolll", "coooolll", [67.68, 72.90, 70.40, 70.14, 71.09, 68.23]),
    ("SwissCheese", "swisscheese", [67.81, 67.19, 68.01, 68.95, 64.75, 62.83]),
    ("SSMWE best", "paper", [74.43, 74.44, 77.33, 76.39, 75.21, 74.87]),
];

/// By gold and then by prediction, each in the order negative, neutral, positive.
pub const TABLE_6: [[usize; 3]; 3] = [[3334, 405, 1322], [2044, 11424, 1657], [933, 2724, 7815]];

pub const TABLE_7: [Row<1>; 6] = [
    ("SSMWE + SDWE", "ssmwe-sdwe", [72.29]),
    ("SSMWE + SDWE + HC", "paper", [75.46]),
    ("SSMWE + SDWE + WNE", "ssmwe-sdwe-wne", [67.87]),
    ("SSMWE + HC", "ssmwe-hc", [69.17]),
    ("SSMWE + HC + WNE", "ssmwe-hc-wne", [70.91]),
    ("SSMWE + WNE", "ssmwe-wne", [62.61]),
];

pub const THREE_WAY: [Row<5>; 4] = [
    ("SSWE", "svm-sswe", [70.49, 64.29, 68.69, 66.86, 50.00]),
    ("Coooolll", "coooolll", [72.90, 67.68, 70.40, 70.14, 46.66]),
    ("STATE", "state", [71.48, 65.43, 66.18, 67.07, 44.89]),
    ("W2V", "svm-w2v", [55.19, 52.98, 52.33, 50.58, 49.63]),
];

pub const TWO_WAY: [Row<5>; 4] = [
    ("SSWE", "svm-sswe-2way", [84.51, 85.19, 85.06, 86.14, 62.02]),
    ("Coooolll", "coooolll-2way", [86.46, 85.32, 86.01, 87.61, 56.55]),
    ("STATE", "state-2way", [83.96, 82.82, 84.39, 86.16, 58.27]),
    ("W2V", "svm-w2v-2way", [68.87, 71.89, 74.50, 71.52, 61.60]),
];

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_split_is_known_by_its_name_and_a_date_is_no_split() {
        for (name, split) in [
            ("2016devtest", Some(Twitter(2016))),
            ("T13-test", Some(Twitter(2013))),
            ("sms-2013test-A", Some(Sms)),
            ("livejournal-2014test-A", Some(LiveJournal)),
            ("2014sarcasm", Some(Sarcasm)),
            ("testdata.manual.2009.06.14", None),
        ] {
            assert_eq!(Split::of(name), split);
        }
    }
}
