//! The Lab: a word's labels and errors, its neighbours, its senses and its concordance.

use ratatui::layout::{Constraint, Layout, Margin, Rect};
use ratatui::style::Stylize;
use ratatui::text::Line;

use crate::analysis::Confusion;
use crate::analysis::concordance::Side;
use crate::base::display::{counted, grouped, percent};
use crate::corpus::Label;
use crate::tui::context::Context;
use crate::tui::context::snapshot::ViewSnapshot;
use crate::tui::input::action::Action;
use crate::tui::input::{Click, keymap};
use crate::tui::screens::lab::Lab;
use crate::tui::screens::lab::words::{Entry, WordBrowser};
use crate::tui::widgets::canvas::{Canvas, take_right, take_top};
use crate::tui::widgets::senses::{self, context_line};
use crate::tui::widgets::text::{fitted, plain, prob, short_names, tinted, widest, wrapped};

const WIDE: u16 = 120;
const NARROWEST_COLUMN: u16 = 14;

pub fn draw(
    canvas: &mut Canvas,
    mut area: Rect,
    context: &Context,
    lab: &Lab,
    snapshot: &ViewSnapshot,
) {
    let words = &lab.words;
    let entry = words.entry.as_ref().filter(|entry| !entry.word.is_empty());
    word_bar(
        canvas,
        take_top(&mut area, 1).inner(Margin::new(1, 0)),
        context,
        lab,
        snapshot,
        entry,
    );
    let Some(entry) = entry else {
        return canvas.message(area, "Type a word or an expression, such as flight or let down.");
    };
    let shares = |shares: &[u16]| Layout::vertical(shares.iter().copied().map(Constraint::Fill));
    let [top, middle, bottom] = if area.width >= WIDE {
        let [left, right] = area.layout(&Layout::horizontal([Constraint::Fill(1); 2]));
        let [top, middle] = left.layout(&shares(&[2, 3]));
        [top, middle, right]
    } else if words.is_on_senses && area.height < 32 {
        area.layout(&shares(&[0, 5, 3]))
    } else {
        area.layout(&shares(&[8, 5, 8]))
    };
    if top.height > 2 {
        neighbours(canvas, top, entry);
    }
    sense_list(canvas, middle, words, entry);
    concordance(canvas, bottom, context, lab, snapshot, entry);
}

fn word_bar(
    canvas: &mut Canvas,
    mut area: Rect,
    context: &Context,
    lab: &Lab,
    snapshot: &ViewSnapshot,
    entry: Option<&Entry>,
) {
    let labels = snapshot.eval.labels();
    if let Some(entry) = entry.filter(|entry| entry.tweets > 0) {
        let labelled = entry.label_counts.iter().sum();
        let mut shares: Vec<(Label, &usize)> =
            labels.labels().zip(&entry.label_counts).filter(|_| labelled > 0).collect();
        shares.sort_by_key(|(_, count)| std::cmp::Reverse(**count));
        let names = short_names(labels);
        let mut facts = Vec::new();
        for (label, &count) in shares.into_iter().take(3) {
            let share = format!("{} {}  ", names[usize::from(label)], percent(count, labelled));
            facts.push(tinted(share, canvas.theme.label(labels, label)));
        }
        let wrong = |confusion: &Confusion| percent(confusion.wrong(), confusion.total());
        if let Some((own, all)) =
            entry.confusion.as_ref().zip(snapshot.overall.as_ref()).filter(|_| labelled > 0)
        {
            facts.push(plain(format!("{} wrong", wrong(own))).bold());
            facts.push(canvas.faint(format!(
                " ({} overall)",
                wrong(&all[context.filter.gold as usize].confusion)
            )));
        }
        let facts = Line::from(facts);
        if facts.width() + 12 < area.width.into() {
            canvas.line(&mut take_right(&mut area, facts.width()), facts);
        }
    }
    canvas.clicks.push((area, Click::Do(Action::Filter)));
    let prompt = tinted(format!("{} ", keymap::key(Action::Filter)), canvas.theme.accent).bold();
    match lab.is_typing {
        true => canvas.input(&mut area, prompt, &lab.words.input),
        false => canvas.line(&mut area, vec![prompt, plain(lab.words.input.value()).bold()]),
    };
}

fn neighbours(canvas: &mut Canvas, area: Rect, entry: &Entry) {
    let area = canvas.pane(area, "Nearest words in each embedding", "by cosine, where 1 is alike");
    let count = entry.neighbourhoods.len().min(usize::from(area.width / NARROWEST_COLUMN));
    let columns = Layout::horizontal(vec![Constraint::Fill(1); count]).spacing(1).split(area);
    for (column, (&(mut area), found)) in columns.iter().zip(&entry.neighbourhoods).enumerate() {
        let title = tinted(&found.embedding, canvas.theme.accent);
        let short =
            tinted(found.embedding.split(' ').next().unwrap_or_default(), canvas.theme.accent);
        let fits = title.width() <= area.width.into();
        canvas.line(&mut area, if fits { title } else { short });
        if found.words.is_empty() {
            canvas.line(&mut area, canvas.faint("no vector"));
        }
        // A wide column is filled in two halves.
        let halves =
            Layout::horizontal(vec![Constraint::Fill(1); 1 + usize::from(area.width >= 32)])
                .split(area);
        let places = halves.iter().flat_map(|half| half.rows());
        for (row, (mut place, near)) in places.zip(&found.words).enumerate() {
            canvas.clicks.push((place, Click::Word(column, row)));
            canvas.line(
                &mut place,
                vec![canvas.faint(prob(near.cosine.max(0.0)) + " "), plain(&near.word)],
            );
        }
    }
}

fn sense_list(canvas: &mut Canvas, area: Rect, words: &WordBrowser, entry: &Entry) {
    let is_ranked = entry.senses.iter().any(|sense| sense.probability.is_some());
    let note =
        if is_ranked { "tweets, and probability in the one you chose" } else { "tweets with each" };
    let mut area = canvas.pane(area, &counted(entry.senses.len(), "sense"), note);
    if entry.senses.is_empty() {
        return canvas.message(
            area,
            &format!("Neither the model nor WordNet has senses for “{}”.", entry.word),
        );
    }
    let chosen = words.sense.at.checked_sub(1).and_then(|at| entry.senses.get(at));
    let mut about = Vec::new();
    if let Some(sense) = chosen.filter(|_| area.height > 6) {
        about = wrapped(&senses::summary(sense), area.width.into());
        about.truncate(2);
        about.extend(senses::details(sense));
    }
    let rows = usize::from(area.height) - if about.is_empty() { 0 } else { 4 };
    let width = widest(entry.senses.iter().map(|sense| grouped(sense.tweets)));
    let mut list = take_top(&mut area, rows);
    for place in words.sense.window(rows, entry.senses.len() + 1) {
        let cells = match place.checked_sub(1).map(|at| &entry.senses[at]) {
            None => vec![plain("every sense")],
            Some(sense) => vec![
                canvas.faint(format!(
                    "{} {:>width$} ",
                    senses::source(sense),
                    grouped(sense.tweets)
                )),
                plain(
                    sense
                        .probability
                        .map(|probability| prob(probability) + " ")
                        .unwrap_or_default(),
                )
                .bold(),
                plain(senses::summary(sense)),
            ],
        };
        let row = Rect { height: 1, ..list };
        canvas.row(
            &mut list,
            place,
            place == words.sense.at && (words.is_on_senses || place > 0),
            cells,
        );
        canvas.clicks.push((row, Click::Sense(place)));
    }
    for line in about {
        canvas.line(&mut area, tinted(line, canvas.theme.expression));
    }
}

fn concordance(
    canvas: &mut Canvas,
    area: Rect,
    context: &Context,
    lab: &Lab,
    snapshot: &ViewSnapshot,
    entry: &Entry,
) {
    let words = &lab.words;
    let eval = &snapshot.eval;
    let labels = snapshot.eval.labels();
    let order = match words.side {
        Side::Right => "sorted by what follows",
        Side::Left => "sorted by what comes before",
        Side::None => "in the dataset's order",
    };
    let which = if words.sense.at > 0 { " with this sense" } else { "" };
    let mut area = canvas.pane(area, &format!("{}{which}", counted(entry.tweets, "tweet")), order);
    if entry.lines.is_empty() {
        let why = if eval.index().is_none() {
            "Indexing the tweets…".into()
        } else {
            format!("None in {}.", eval.dataset.info.name)
        };
        return canvas.message(area, &why);
    }
    let names = short_names(labels);
    let gold = snapshot.labels_in(context.filter.gold);
    let width = widest(&names);
    for place in words.line.window(area.height, entry.lines.len()) {
        let line = &entry.lines[place];
        let predicted = eval.outcome().map(|outcome| outcome.predictions.labels()[line.row]);
        let is_wrong =
            gold[line.row].zip(predicted).is_some_and(|(gold, predicted)| gold != predicted);
        let label = match gold[line.row] {
            Some(label) => {
                tinted(fitted(&names[usize::from(label)], width), canvas.theme.label(labels, label))
            }
            None => canvas.faint(fitted("–", width)),
        };
        let mut cells = vec![label, plain(if is_wrong { "≠ " } else { "  " }).bold()];
        let excerpt = context_line(
            canvas,
            &eval.dataset.data,
            line,
            usize::from(area.width).saturating_sub(width + 4),
        );
        cells.extend(
            excerpt
                .into_iter()
                .enumerate()
                .map(|(at, span)| if at == 1 { span } else { span.fg(canvas.theme.text) }),
        );
        canvas.row(&mut area, place, place == words.line.at && !words.is_on_senses, cells);
    }
}
