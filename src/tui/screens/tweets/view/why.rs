//! The Why view: what set the prediction above the gold label or the runner-up, and the training
//! tweets that are most like this one.

use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::{Color, Stylize};

use crate::analysis::query::QueryContext;
use crate::annotation::Edit;
use crate::base::display::signed;
use crate::corpus::{Dataset, Label};
use crate::model::Method;
use crate::ops::explain::{Part, Why};
use crate::tui::context::snapshot::ViewSnapshot;
use crate::tui::input::action::Action;
use crate::tui::input::keymap;
use crate::tui::screens::tweets::why::WhyView;
use crate::tui::widgets::analysis::Analysis;
use crate::tui::widgets::canvas::Canvas;
use crate::tui::widgets::text::{edit_sign, fitted, plain, short_names, tinted, widest, wrapped};

pub fn draw(
    canvas: &mut Canvas,
    area: Rect,
    snapshot: &ViewSnapshot,
    analysis: &Analysis,
    view: &WhyView,
) {
    let [top, bottom] = area.layout(&Layout::vertical([Constraint::Fill(5), Constraint::Fill(3)]));
    let why = view.reasons.as_ref().filter(|(row, _)| *row == analysis.row).map(|(_, why)| why);
    let labels = analysis.model.model.labels();
    let (title, note) = match (analysis.explanation.method, why) {
        (Method::None, _) | (_, None) => ("Why".into(), ""),
        (method, Some(Why { sides: [predicted, against], .. })) => {
            let is_gold = snapshot.gold()[analysis.row]
                .and_then(|gold| snapshot.eval.model_label(gold))
                == Some(*against);
            let title = format!(
                "Why {}, and not {} ({})",
                labels.name(*predicted),
                labels.name(*against),
                if is_gold { "the gold" } else { "the runner-up" }
            );
            (title, if method == Method::Exact { "exact, in logits" } else { "by occlusion" })
        }
    };
    let mut inside = canvas.pane(top, &title, note);
    for line in wrapped(snapshot.dataset().text(analysis.row), inside.width.into())
        .into_iter()
        .take(usize::from(inside.height) / 4)
    {
        canvas.line(&mut inside, plain(line));
    }
    let legend = why.map(|why| why.sides.map(|label| labels.name(label)));
    let legend = legend.map(|[winner, loser]| {
        format!("+ adds to {winner}'s score and − to {loser}'s; the bias is owed to no word")
    });
    canvas.line(&mut inside, canvas.faint(legend.unwrap_or_default()));
    match why {
        _ if analysis.explanation.method == Method::None => {
            canvas.message(inside, "A file of predictions does not say what its model weighed.")
        }
        Some(why) => {
            parts(canvas, inside, why, why.sides.map(|label| canvas.theme.label(labels, label)))
        }
        None => {}
    }
    nearest(canvas, bottom, snapshot, analysis.row, view);
}

fn parts(canvas: &mut Canvas, area: Rect, why: &Why, colours: [Color; 2]) {
    let columns = area.layout::<3>(&Layout::horizontal([5, 6, 6].map(Constraint::Fill)).spacing(2));
    let weight: f32 = why.channels.iter().map(|part| part.lead.abs()).sum();
    let mut channels: Vec<Part> = why
        .channels
        .iter()
        .map(|part| Part {
            text: format!("{:>2.0}% {}", 100.0 * part.lead.abs() / weight, part.text),
            ..*part
        })
        .collect();
    channels.extend(
        [("bias", why.bias), ("in all", why.lead)]
            .map(|(text, lead)| Part { text: text.into(), lead }),
    );
    let lists =
        [("words", &why.words), ("n-grams that fired", &why.ngrams), ("channels", &channels)];
    let strongest = why
        .words
        .iter()
        .chain(&why.ngrams)
        .chain(&channels)
        .fold(f32::MIN_POSITIVE, |most, part| part.lead.abs().max(most));
    // A transformer has neither n-grams nor channels, so its words go on in their place.
    let mut more = why.words.chunks(usize::from(area.height).max(2) - 1);
    let lists = lists.map(|(title, parts)| match why.channels.is_empty() {
        true => (if title == "words" { title } else { "" }, more.next().unwrap_or_default()),
        false => (title, &parts[..]),
    });
    for (mut area, (title, parts)) in columns.into_iter().zip(lists) {
        canvas.line(&mut area, tinted(title, canvas.theme.accent));
        let width = usize::from(columns[0].width).saturating_sub(24).min(10);
        for Part { text, lead } in parts.iter().take(area.height.into()) {
            let bar = "▇".repeat((lead.abs() / strongest * width as f32).ceil() as usize);
            let number = format!(
                "{:>4} {}",
                signed((*lead).into(), 1),
                if width > 2 { fitted(&bar, width + 1) } else { String::new() }
            );
            canvas.line(
                &mut area,
                vec![tinted(number, colours[usize::from(*lead < 0.0)]), plain(text)],
            );
        }
    }
}

fn nearest(canvas: &mut Canvas, area: Rect, snapshot: &ViewSnapshot, row: usize, view: &WhyView) {
    let source = view.selected(row).map(|neighbour| {
        let unseen =
            if neighbour.near.is_learned { "" } else { " · the model did not learn from it" };
        format!("{}{unseen}", neighbour.near.dataset.info.name)
    });
    let mut area = canvas.pane(
        area,
        "Nearest training tweets",
        &source.unwrap_or("↓ selects one to relabel".into()),
    );
    let Some(all @ [_, ..]) = view.nearest(row) else {
        let why = if view.nearest(row).is_none() {
            "Indexing the training tweets…".into()
        } else {
            format!(
                "No training tweet here is like it. {} opens a training set.",
                keymap::key(Action::OpenFile)
            )
        };
        return canvas.message(area, &why);
    };
    let theme = canvas.theme;
    let cells = |data: &Dataset, row: usize, label: Option<Label>, edit: Edit, likeness: String| {
        let names = short_names(data.labels());
        let name = label.map_or("–", |label| &names[usize::from(label)]);
        let colour = label.map_or(theme.faint, |label| theme.label(data.labels(), label));
        [
            tinted(edit_sign(edit), theme.warning),
            tinted(fitted(name, widest(&names) + 1), colour),
            tinted(likeness, theme.faint),
            plain(data.text(row)),
        ]
    };
    let selected = view.cursor.at.checked_sub(1).and_then(|at| all.get(at));
    let whole = selected
        .map(|chosen| wrapped(chosen.near.dataset.data.text(chosen.near.row), area.width.into()))
        .unwrap_or_default();
    let whole = &whole[..whole.len().min(usize::from(area.height) / 3)];
    for place in view.cursor.window(usize::from(area.height) - whole.len(), all.len() + 1) {
        let cells = match place.checked_sub(1).map(|at| &all[at]) {
            None => cells(
                snapshot.dataset(),
                row,
                snapshot.corrected.labels[row],
                snapshot.corrected.edits[row],
                "this ".into(),
            )
            .map(Stylize::italic),
            Some(other) => cells(
                &other.near.dataset.data,
                other.near.row,
                other.label,
                other.edit,
                format!("{:>3.0}% ", 100.0 * other.near.likeness),
            ),
        };
        canvas.row(&mut area, place, place == view.cursor.at, cells);
    }
    for line in whole {
        canvas.line(&mut area, tinted(line, theme.expression));
    }
}
