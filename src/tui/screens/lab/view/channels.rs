//! Channels to switch off, and what that does to a sentence and to the confusion matrix.

use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Stylize;
use ratatui::text::Span;

use crate::analysis::{Confusion, Metric, shown_change};
use crate::base::display::{counted, grouped, points, signed};
use crate::corpus::LabelSet;
use crate::ops::explain::InspectedSentence;
use crate::tui::context::snapshot::ViewSnapshot;
use crate::tui::input::action::Action;
use crate::tui::input::keymap;
use crate::tui::screens::lab::Lab;
use crate::tui::widgets::canvas::{Canvas, take_top};
use crate::tui::widgets::text::{bar, fitted, plain, prob, short_names, tinted, widest};

fn meaning(channel: &str) -> &'static str {
    match channel {
        "word2vec" | "skip-gram" => "which contexts a word comes in",
        "SSWE" | "SSMWE" => "its contexts, and the sentiment of its tweets",
        "sense vectors" => "the sense that this context chose (SDWE)",
        "WordNet relatives" => "the words above and below its sense (WNE)",
        "hand-crafted" => "position, negation, capitals, faces, SentiWordNet",
        "extra features" => "VADER's and Hu and Liu's scores, all-caps, hashtag",
        _ => "one vector for each word or expression",
    }
}

pub fn draw(
    canvas: &mut Canvas,
    mut area: Rect,
    lab: &Lab,
    snapshot: &ViewSnapshot,
    inspection: &InspectedSentence,
) {
    let state = &lab.experiments;
    let inspected_cnn = &inspection.inspected_cnn;
    let note = format!("{} switches · nothing is saved", keymap::key(Action::Enter));
    let rows = (inspected_cnn.channels.len() + 2).min(usize::from(area.height) / 2);
    let place = take_top(&mut area, rows);
    let mut list =
        canvas.pane(place, &format!("The numbers that {} reads", inspected_cnn.model.name), &note);
    for place in state.row.window(list.height, inspected_cnn.channels.len()) {
        let (name, values) = &inspected_cnn.channels[place];
        let cells = [
            match state.off.contains(name) {
                true => tinted(format!("[ ] {name:<15}"), canvas.theme.warning),
                false => plain(format!("[x] {name:<15}")).bold(),
            },
            canvas.faint(format!("{:>4} {}", values.len(), meaning(name))),
        ];
        canvas.row(&mut list, place, place == state.row.at, cells);
    }
    let classes = inspected_cnn.model.model.labels().count() as u16;
    let [top, bottom] = area.layout(&Layout::vertical([
        Constraint::Length((classes + 2).min(area.height / 2)),
        Constraint::Fill(1),
    ]));
    let inside = canvas.pane(top, "This sentence", "");
    sentence(canvas, inside, inspection, state.whole.as_deref().unwrap_or(inspection));
    let name = &snapshot.eval.dataset.info.name;
    match &state.confusions {
        Some(Some(both)) => {
            let title = format!("{} of {name}", counted(both[0].total(), "tweet"));
            let gold = match snapshot.edits {
                0 => "gold".into(),
                _ => format!("{} gold", snapshot.gold.name()),
            };
            let inside = canvas.pane(bottom, &title, &format!("{gold} down, predicted across"));
            matrix(canvas, inside, both, snapshot.eval.labels());
        }
        found => {
            let inside = canvas.pane(bottom, name, "");
            let advice = format!(
                "The model cannot be scored on these tweets. {} chooses others.",
                keymap::key(Action::PickDataset)
            );
            canvas.message(inside, if found.is_some() { &advice } else { "Predicting…" });
        }
    }
}

fn sentence(
    canvas: &mut Canvas,
    mut area: Rect,
    changed: &InspectedSentence,
    whole: &InspectedSentence,
) {
    let labels = changed.inspected_cnn.model.model.labels();
    let theme = canvas.theme;
    let width = widest(labels.names()).min(16) + 1;
    let probs = changed.forward_trace.probabilities.iter().zip(&whole.forward_trace.probabilities);
    for (label, (&now, &before)) in labels.labels().zip(probs) {
        let colour = theme.label(labels, label);
        let mut line: Vec<Span> = vec![tinted(fitted(labels.name(label), width), colour)];
        line.extend(bar(
            now.into(),
            usize::from(area.width).saturating_sub(width + 14).min(40),
            [colour, theme.border],
        ));
        line.push(plain(format!(" {}", prob(now))).bold());
        line.extend(
            (prob(now) != prob(before))
                .then(|| tinted(format!("  was {}", prob(before)), theme.warning)),
        );
        canvas.line(&mut area, line);
    }
}

fn matrix(
    canvas: &mut Canvas,
    mut area: Rect,
    [whole, changed]: &[Confusion; 2],
    labels: &LabelSet,
) {
    let names = short_names(labels);
    let theme = canvas.theme;
    let width = widest(&names) + 1;
    let metric = Metric::headline(labels);
    let mut score = vec![plain(format!("{} {}", metric.name(), points(changed.headline()))).bold()];
    if whole.counts() != changed.counts() {
        let change = shown_change(whole.headline(), changed.headline());
        score.push(tinted(format!("  {change} from {}", points(whole.headline())), theme.warning));
    }
    score.push(canvas.faint(format!("  {}", metric.meaning())));
    canvas.line(&mut area, score);
    let name = |label, text: String| tinted(text, theme.label(labels, label));
    let headings =
        labels.labels().zip(&names).map(|(label, own)| name(label, format!("{own:>7}{:7}", "")));
    canvas.line(
        &mut area,
        [plain(" ".repeat(width))].into_iter().chain(headings).collect::<Vec<_>>(),
    );
    for ((label, own), (now, before)) in
        labels.labels().zip(&names).zip(changed.counts().iter().zip(whole.counts()))
    {
        let mut line = vec![name(label, fitted(own, width))];
        for (&now, &before) in now.iter().zip(before) {
            let change =
                if now == before { String::new() } else { signed(now as f64 - before as f64, 0) };
            line.extend([
                plain(format!("{:>7}", grouped(now))),
                tinted(format!(" {change:<6}"), theme.warning),
            ]);
        }
        canvas.line(&mut area, line);
    }
}
