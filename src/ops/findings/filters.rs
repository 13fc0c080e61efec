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

const FAVOURITES: usize = 5;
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
        let (mut tastes, labels) =
            (inspected_cnn.cnn()?.tastes(&texts, FAVOURITES), inspected_cnn.model.model.labels());
        tastes.sort_by(|a, b| b.influence.total_cmp(&a.influence));
        let mut turns = vec![0; labels.count()];
        let turn = |taste: &FilterProfile| {
            turns[argmax(&taste.votes)] += 1;
            turns[argmax(&taste.votes)]
        };
        let mut tastes: Vec<(usize, &FilterProfile)> =
            tastes.iter().map(turn).zip(&tastes).collect();
        tastes.sort_by_key(|(turn, _)| *turn);
        let row = |(_, taste): (usize, &FilterProfile)| {
            let (class, favourites) = (argmax(&taste.votes), &taste.favourites);
            let words: Vec<&str> = favourites.iter().map(|own| own.words.as_str()).collect();
            let responses =
                favourites.iter().map(|own| format!("“{}” {:.1}", own.words, own.response));
            let ids =
                favourites.iter().map(|own| format!("id:{}", quoted(data.id(rows[own.text]))));
            let row = Row::new([
                Cell::count(taste.number),
                Cell::count(taste.width),
                Cell::text(labels.name(class as Label)),
                Cell::Number(signed(taste.votes[class].into(), 2), taste.votes[class].into()),
                Cell::text(words.join(" · ")),
            ]);
            match favourites.is_empty() {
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
        Ok(ReportTable { rows: tastes.into_iter().map(row).collect(), ..table.noting(note) })
    }
}
