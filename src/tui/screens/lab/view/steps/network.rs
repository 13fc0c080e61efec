//! The network's own steps: filters sliding, max-pooling and the softmax.

use ratatui::layout::Rect;
use ratatui::style::Stylize;
use ratatui::text::Span;

use crate::base::display::{counted, signed};
use crate::base::math::kernel::argmax;
use crate::corpus::Label;
use crate::model::Filter;
use crate::ops::explain::InspectedSentence;
use crate::tui::context::Context;
use crate::tui::input::cursor::Cursor;
use crate::tui::screens::lab::Lab;
use crate::tui::screens::lab::experiments::strongest_filters;
use crate::tui::widgets::canvas::{Canvas, take_top};
use crate::tui::widgets::text::{bar, fitted, plain, prob, short_names, tinted, widest};

pub fn sliding(
    canvas: &mut Canvas,
    mut area: Rect,
    inspection: &InspectedSentence,
    context: &Context,
    lab: &Lab,
) {
    let state = &lab.experiments;
    let forward_trace = &inspection.forward_trace;
    let labels = inspection.inspected_cnn.model.model.labels();
    let theme = canvas.theme;
    let Some(filter) = strongest_filters(inspection).get(state.filter).copied() else { return };
    let colour = theme.label(labels, filter.favoured());
    canvas.line(
        &mut area,
        vec![
            plain(format!("Filter {} of {}", filter.number, forward_trace.filters.len())).bold(),
            plain(format!(" reads {} at a time, and votes for ", counted(filter.width, "word"))),
            tinted(labels.name(filter.favoured()), colour).bold(),
        ],
    );
    let under = filter.windows.get(state.row.at).map_or(0..0, |window| window.0.clone());
    let parts = [0..under.start, under.clone(), under.end..forward_trace.units.len()]
        .map(|units| forward_trace.words(units));
    let hidden =
        (parts[0].chars().count() + parts[1].chars().count() + 4).saturating_sub(area.width.into());
    canvas.line(
        &mut area,
        vec![
            canvas.faint(parts[0].chars().skip(hidden).collect::<String>()),
            tinted(format!(" [{}] ", parts[1]), theme.accent).bold(),
            canvas.faint(&parts[2]),
        ],
    );
    let gap = usize::from(usize::from(area.height) > filter.windows.len());
    take_top(&mut area, gap);
    let width = widest((0..filter.windows.len()).map(|place| forward_trace.window(filter, place)))
        .min(usize::from(area.width) / 2);
    let scale = filter.windows.iter().fold(1e-6, |largest, window| window.1.abs().max(largest));
    let half = (usize::from(area.width).saturating_sub(width + 22) / 2).min(24);
    // A class sees each response only as the filter reaches it.
    let reached = if context.appearance.is_presenting {
        filter.windows.len().min(state.row.at + 1)
    } else {
        filter.windows.len()
    };
    for place in state.row.window(area.height, reached) {
        let response = filter.windows[place].1;
        let length =
            |side: f32| ((side * response).max(0.0) / scale * half as f32).round() as usize;
        let cells = [
            plain(fitted(&forward_trace.window(filter, place), width)),
            plain(format!(" {:>6} ", signed(response.into(), 2))).bold(),
            tinted(format!("{:>half$}│", "░".repeat(length(-1.0))), theme.faint),
            tinted("█".repeat(length(1.0)), colour),
            plain(if place == filter.winner && reached == filter.windows.len() {
                " ◀ largest"
            } else {
                ""
            }),
        ];
        canvas.row(&mut area, place, place == state.row.at, cells);
    }
}

pub fn pooling(
    canvas: &mut Canvas,
    mut area: Rect,
    inspection: &InspectedSentence,
    cursor: &Cursor,
) {
    let forward_trace = &inspection.forward_trace;
    let labels = inspection.inspected_cnn.model.model.labels();
    let theme = canvas.theme;
    let filters = strongest_filters(inspection);
    let names = short_names(labels);
    let fired = filters.iter().filter(|filter| filter.pooled() > 0.0).count();
    let summary =
        format!("{fired} of {} filters rose above zero; the rest count as 0.", filters.len());
    canvas.line(&mut area, plain(summary));
    let name_width = widest(&names);
    let width = (usize::from(area.width).saturating_sub(name_width + 33) * 3 / 4).min(40);
    let heading = format!(
        "  filter {} {:>5} × {:>5} = adds",
        fitted("strongest window", width),
        "max",
        "vote"
    );
    canvas.line(&mut area, canvas.faint(heading));
    let adds = |filter: &Filter| filter.pooled() * filter.votes[usize::from(filter.favoured())];
    let most = adds(filters[0]).max(1e-6);
    let room = usize::from(area.width).saturating_sub(width + name_width + 33).min(30);
    for place in cursor.window(area.height, filters.len()) {
        let filter = filters[place];
        let class = usize::from(filters[place].favoured());
        let colour = theme.label(labels, filter.favoured());
        let words = forward_trace.window(filter, filter.winner);
        let cells = [
            canvas.faint(format!("{:>6} ", filter.number)),
            plain(fitted(&words, width)),
            plain(format!(" {:>5.2} × {:>5.2} = ", filter.pooled(), filter.votes[class])),
            tinted(format!("{:.2} {} ", adds(filter), fitted(&names[class], name_width)), colour)
                .bold(),
            tinted(
                "█".repeat(((adds(filter) / most).min(1.0) * room as f32).round() as usize),
                colour,
            ),
        ];
        canvas.row(&mut area, place, place == cursor.at, cells);
    }
}

pub fn softmax(canvas: &mut Canvas, mut area: Rect, inspection: &InspectedSentence) {
    let forward_trace = &inspection.forward_trace;
    let labels = inspection.inspected_cnn.model.model.labels();
    let theme = canvas.theme;
    let width = widest(labels.names()).clamp(5, 14);
    let predicted = argmax(&forward_trace.probabilities);
    let heading = format!(
        "{:width$} {:>6} + {:>5} = {:>5}  {:>6}  probability",
        "", "votes", "bias", "sum", "e^sum"
    );
    canvas.line(&mut area, canvas.faint(heading));
    let room = usize::from(area.width).saturating_sub(width + 37).min(40);
    for (label, class) in labels.labels().zip(0..) {
        let logit = forward_trace.logits[class];
        let bias = forward_trace.biases[class];
        let probability = forward_trace.probabilities[class];
        let [votes, bias, sum] =
            [logit - bias, bias, logit].map(|value| signed(value.into(), 2).replace('+', ""));
        let colour = theme.label(labels, label);
        let mut line: Vec<Span> = vec![
            tinted(fitted(labels.name(label), width), colour),
            plain(format!(" {votes:>6} + {bias:>5} = {sum:>5}  {:>6.2}  ", logit.exp())),
            plain(prob(probability) + " ").bold(),
        ];
        line.extend(bar(probability.into(), room, [colour, theme.border]));
        canvas.line(&mut area, line);
    }
    let total: f32 = forward_trace.logits.iter().map(|logit| logit.exp()).sum();
    canvas.line(&mut area, canvas.faint(format!("{:>1$}  {total:>6.2}", "total", width + 23)));
    take_top(&mut area, 1);
    let label = predicted as Label;
    canvas.large(&mut area, &[(labels.name(label), theme.label(labels, label))]);
}
