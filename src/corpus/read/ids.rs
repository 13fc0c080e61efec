//! Ids as data frames and spreadsheets write them.

use std::borrow::Cow;

/// The headings of a data frame's index. pandas and R leave it blank unless it is saved again.
pub const INDEX_NAMES: [&str; 5] = ["", "unnamed_0", "index", "idx", "index_level_0"];

/// A whole number's digits, where it was written as a float: `101.0`, or NumPy's `1.010000e+02`.
/// Any other id is returned as it is.
pub fn plain_id(id: &str) -> Cow<'_, str> {
    let is_digits = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let Some((whole, rest)) = id.split_once(['.', ',']).filter(|(whole, _)| is_digits(whole))
    else {
        return id.into();
    };
    let is_zeros = |text: &str| text.bytes().all(|byte| byte == b'0');
    // With a comma, more zeros than one would be thousands.
    if rest == "0" || id.contains('.') && is_digits(rest) && is_zeros(rest) {
        return whole.into();
    }
    if let Some((fraction, power)) = rest.split_once("e+")
        && let Ok(power @ ..15) = power.parse::<usize>()
        && is_digits(fraction)
        && fraction.get(power..).is_some_and(is_zeros)
    {
        return format!("{whole}{}", &fraction[..power]).into();
    }
    id.into()
}

/// Whether a spreadsheet has made a number like 6.2E+17 of an id.
pub fn is_rounded(id: &str) -> bool {
    id.split_once(['e', 'E']).is_some_and(|(digits, power)| {
        (power.starts_with('+') || digits.contains(['.', ',']))
            && power.parse::<u8>().is_ok()
            && digits.replace(',', ".").parse::<f64>().is_ok()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_whole_number_loses_its_fraction() {
        for id in ["101", "101.0", "101.00", "101,0", "1.010000000000000000e+02"] {
            assert_eq!(plain_id(id), "101");
        }
        for id in ["1.10", "1,000", "v1.0", "1.", ".0", "6.2e+11", "6.2E+17", "1.015e+02", "12e4"] {
            assert_eq!(plain_id(id), id);
        }
    }
}
