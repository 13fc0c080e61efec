//! What each of a CNN's filters looks for, and the class that it votes for.

use anyhow::Result;

use crate::analysis::query::{QueryContext, quoted};
use crate::base::display::{counted, signed};
use crate::base::math::kernel::argmax;
use crate::base::progress::Progress;
use crate::corpus::Label;
use crate::model::FilterProfile;
use crate::ops::evaluate::Selection;
use crate::report::{Cell, ReportTable, Row};

const TOP_ACTIVATIONS: usize = 5;
const COLUMNS: [(&str, &str); 5] = [
    ("filter", "filter"),
    ("width", "width"),
    ("label", "votes for"),
    ("vote", "weight"),
    ("ngrams", "most excited by"),
];

impl Selection {
    /// The classes take turns, each with its most influential filters first.
    pub fn filters(&self, _: &Progress) -> Result<ReportTable> {
        let (inspected_cnn, data, rows) =
            (self.eval.inspected_cnn()?, self.dataset(), self.spaced_rows());
        let texts: Vec<&str> = rows.iter().map(|&row| data.text(row)).collect();
        let (mut profiles, labels) = (
            inspected_cnn.cnn()?.profiles(&texts, TOP_ACTIVATIONS),
            inspected_cnn.model.model.labels(),
        );
        profiles.sort_by(|a, b| b.influence.total_cmp(&a.influence));
        let mut turns = vec![0; labels.count()];
        let turn = |profile: &FilterProfile| {
            turns[argmax(&profile.votes)] += 1;
            turns[argmax(&profile.votes)]
        };
        let mut profiles: Vec<(usize, &FilterProfile)> =
            profiles.iter().map(turn).zip(&profiles).collect();
        profiles.sort_by_key(|(turn, _)| *turn);
        let row = |(_, profile): (usize, &FilterProfile)| {
            let (class, top_activations) = (argmax(&profile.votes), &profile.top_activations);
            let words: Vec<&str> = top_activations.iter().map(|own| own.words.as_str()).collect();
            let responses =
                top_activations.iter().map(|own| format!("“{}” {:.1}", own.words, own.response));
            let ids =
                top_activations.iter().map(|own| format!("id:{}", quoted(data.id(rows[own.text]))));
            let row = Row::new([
                Cell::count(profile.number),
                Cell::count(profile.width),
                Cell::text(labels.name(class as Label)),
                Cell::Number(signed(profile.votes[class].into(), 2), profile.votes[class].into()),
                Cell::text(words.join(" · ")),
            ]);
            match top_activations.is_empty() {
                true => Row { remark: "None of these tweets excites it.".into(), ..row },
                false => Row {
                    remark: format!("Responses: {}", responses.collect::<Vec<_>>().join("  ")),
                    ..row.opening(ids.collect::<Vec<_>>().join(" or "))
                },
            }
        };
        let note = format!(
            "Each filter reads a few words at a time, and adds its strongest response, times its weight, to a class. From {} of {}.",
            counted(rows.len(), "tweet"),
            self.eval.dataset.info.name
        );
        let table = ReportTable::new(
            "filters",
            format!("The filters of {}", inspected_cnn.model.name),
            &COLUMNS,
        );
        Ok(ReportTable { rows: profiles.into_iter().map(row).collect(), ..table.noting(note) })
    }
}
