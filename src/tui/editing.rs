//! Edits of the chosen tweet or of all those listed, and taking them back.

use super::app::{App, Overlay};
use super::jobs::Job;
use super::keymap::{self, Action, Screen};
use super::menus::{Choice, item, run};
use super::prompt::Notice;
use crate::analysis::query::QueryContext;
use crate::annotation::{self, AnnotationKind, Event, ON, Seen, Step};
use crate::base::display::{counted, inert};
use crate::base::progress::Progress;
use crate::corpus::{Label, LabelSet};
use crate::ops;
use crate::ops::review::FLAGGED;

impl App {
    /// The tweet that the screen is on.
    pub fn chosen_row(&self) -> Option<usize> {
        match self.screen {
            Screen::Tweets => self.tweets.row(),
            Screen::Review => self.review.row(),
            _ => None,
        }
    }

    /// Says so if there is none.
    pub fn needs_row(&mut self) -> Option<usize> {
        let row = self.chosen_row().filter(|_| self.snapshot.is_some());
        if row.is_none() {
            self.tell("Select a tweet on the Tweets or the Review screen first.");
        }
        row
    }

    /// The notice follows "Saved", once the step is on disk.
    pub fn save(&mut self, step: Step, notice: String) {
        self.writer.edit(
            move |annotations| annotations.record(step),
            move |app, _| {
                app.tell(format!("Saved{notice}. {} undoes it.", keymap::key(Action::Undo)))
            },
        );
        self.after_edit();
    }

    fn after_edit(&mut self) {
        self.refresh_snapshot();
        self.compare();
    }

    /// Of the selected tweet, or of the training tweet that is selected beside it.
    pub fn label(&mut self, label: Label) {
        let Some(labels) = self.snapshot.as_ref().map(|snapshot| snapshot.eval.labels().clone())
        else {
            return;
        };
        if usize::from(label) >= labels.count() {
            return self.tell(format!("There are only {} labels: {labels}.", labels.count()));
        }
        if self.screen == Screen::Review {
            return self.label_in_review(label);
        }
        let (Some(row), Some(snapshot)) = (self.needs_row(), &self.snapshot) else { return };
        let (eval, new) = (&snapshot.eval, labels.name(label));
        let name = |label: Label| labels.name(label).to_owned();
        let (dataset, row, seen) = match self.tweets.why.as_ref().and_then(|why| why.selected(row))
        {
            Some(other) => {
                let gold =
                    other.label.map(|label| other.near.dataset.data.labels().name(label).into());
                (&other.near.dataset, other.near.row, Seen { gold, ..Seen::default() })
            }
            None => {
                let prediction = eval.prediction(row).map(|(all, at)| name(all.labels()[at]));
                let model = prediction.as_ref().map(|_| eval.model.name.clone());
                (
                    &eval.dataset,
                    row,
                    Seen { gold: snapshot.corrected.labels[row].map(name), prediction, model },
                )
            }
        };
        if dataset.data.labels().find(new).is_none() {
            return self.tell(format!(
                "{} has other labels: {}.",
                dataset.info.name,
                dataset.data.labels()
            ));
        }
        let place = (dataset.info.name != eval.dataset.info.name)
            .then(|| format!(" in {}", dataset.info.name));
        let mut others = snapshot.corrected.ledger.labels_of(&dataset.data, row);
        let dissenter = others.find(|other| !other.is_own && other.value != Some(new));
        let what = match (dissenter, &seen.gold) {
            (Some(other), _) => format!(
                "{new}, though {} says {}",
                other.annotator,
                other.value.unwrap_or_default()
            ),
            (_, Some(old)) if old == new => format!("{new}, confirmed"),
            (_, Some(old)) => format!("{old} → {new}"),
            (_, None) => new.into(),
        };
        drop(others);
        let mut step = dataset.say(row, AnnotationKind::Label, Some(new));
        step.seen = seen;
        self.save(step, format!("{}: {what}", place.unwrap_or_default()));
    }

    pub fn pick_label(&mut self) {
        let (Some(row), Some(snapshot)) = (self.needs_row(), &self.snapshot) else { return };
        let labels = snapshot.eval.labels();
        let offer = |label: Label| {
            item(
                labels.name(label),
                keymap::key(Action::Label(label)),
                Choice::Do(Action::Label(label)),
            )
        };
        let current = snapshot.corrected.labels[row].filter(|_| !self.hides_labels());
        let current = current.map_or("", |label| labels.name(label)).to_owned();
        self.offer("Label this tweet", labels.labels().map(offer).collect(), &current);
    }

    /// Takes the flag off, if it is one's own. In a queue, flagging moves on.
    pub fn flag(&mut self) {
        let (Some(row), Some(snapshot)) = (self.needs_row(), &self.snapshot) else { return };
        let (kind, dataset) = (AnnotationKind::Tag(FLAGGED.into()), &snapshot.eval.dataset);
        if snapshot.has_said(row, &kind) {
            return self.save(dataset.say(row, kind, None), ": your flag is off".into());
        }
        let step = dataset.say(row, kind, Some(ON));
        match self.screen {
            Screen::Review => self.save_and_go_on(
                row,
                step.with(dataset.data.key(row), AnnotationKind::Skip, Some(ON)),
                "flagged".into(),
            ),
            _ => self.save(step, format!(": flagged; tag:{FLAGGED} finds it")),
        }
    }

    pub fn write_note(&mut self) {
        let (Some(row), Some(snapshot)) = (self.needs_row(), &self.snapshot) else { return };
        let dataset = snapshot.eval.dataset.clone();
        let old = (snapshot.corrected.ledger.about(dataset.data.key(row)))
            .find(|remark| remark.is_own && *remark.kind == AnnotationKind::Note)
            .and_then(|remark| remark.value)
            .unwrap_or_default()
            .to_owned();
        self.ask(
            "A note on this tweet",
            "Your colleagues will see it.",
            &old.clone(),
            move |app, note| {
                if note != inert(&old).trim() {
                    app.save(dataset.note(row, note)?, ": your note".into());
                }
                Ok(())
            },
        );
    }

    pub fn show_history(&mut self) {
        let (Some(row), Some(eval)) = (self.needs_row(), self.eval.clone()) else { return };
        let written = self.writer.ledger();
        let work = move |_: &Progress| {
            written().and_then(|_| ops::review::history(&eval.workspace, &eval.dataset, row))
        };
        self.jobs.start(Job::Preview, work, |app, sheet| {
            app.overlay = Some(Overlay::Notice(Notice::new(sheet, None)))
        });
    }

    pub fn pick_bulk_label(&mut self) {
        let Some(snapshot) = self.snapshot.as_ref().filter(|_| self.screen == Screen::Tweets)
        else {
            return self.tell("Filter the tweets on the Tweets screen first.");
        };
        let labels = snapshot.eval.labels();
        let offer = |label: Label| {
            item(labels.name(label), "", run(move |app| app.preview_bulk_label(label)))
        };
        let title = format!("Label the {} listed", counted(snapshot.scope.count(), "tweet"));
        self.offer(&title, labels.labels().map(offer).collect(), "");
    }

    fn preview_bulk_label(&mut self, label: Label) {
        let Some(selection) = self.snapshot.as_ref().map(|snapshot| snapshot.selection.clone())
        else {
            return;
        };
        self.jobs.start(
            Job::Preview,
            move |_| Ok(selection.relabelling(label)),
            |app, (step, sheet)| {
                let count = counted(step.changes.len(), "label");
                let confirm = (!step.changes.is_empty()).then(|| {
                    (
                        "label them",
                        run(move |app| app.save(step.clone(), format!(": {count}, as one step"))),
                    )
                });
                app.overlay = Some(Overlay::Notice(Notice::new(sheet, confirm)));
            },
        );
    }

    pub fn define_labels(&mut self) {
        let Some(eval) = self.eval.clone() else {
            return self.tell("Open some tweets first.");
        };
        let (name, current) =
            (eval.dataset.info.name.clone(), eval.dataset.info.labels.to_string());
        let hint = "Put commas between them, in the order of the digit keys.";
        self.ask(&format!("The labels of {name}"), hint, &current, move |app, typed| {
            let names: Vec<&str> =
                typed.split([',', ';']).filter(|name| !name.trim().is_empty()).collect();
            anyhow::ensure!(names.len() > 1, "give two labels or more");
            let (labels, workspace, name, ledger) = (
                LabelSet::new(&names)?,
                app.workspace.clone(),
                name.clone(),
                app.writer.later_ledger(),
            );
            app.tasks.queue(
                "Defining the labels",
                move |_| ops::import::define_labels(&workspace, &name, labels, &ledger()?),
                |app, info| {
                    app.tell(format!("{} is now labelled {}.", info.name, info.labels));
                    app.open(Some(info.name), None);
                },
            );
            Ok(())
        });
    }

    pub fn retrace(&mut self, action: annotation::Action) {
        let report = move |app: &mut App, event: Option<Event>| match event {
            Some(event) => app.show_retraced(&event),
            None => {
                app.tell(format!("There is nothing to {}.", format!("{action:?}").to_lowercase()))
            }
        };
        self.writer.edit(move |annotations| annotations.retrace(action), report);
        self.after_edit();
    }

    fn show_retraced(&mut self, event: &Event) {
        let Some(snapshot) = &self.snapshot else { return };
        let rows = match self.screen {
            Screen::Review => self.review.rows.as_deref().map_or(&[][..], Vec::as_slice),
            _ => &self.tweets.rows,
        };
        let place = rows.iter().position(|&row| snapshot.dataset().key(row) == event.change.tweet);
        let which = if place.is_some() {
            "this tweet".into()
        } else {
            format!("a tweet in {}", event.dataset)
        };
        let is_bulk = event
            .more
            .iter()
            .any(|change| change.tweet != event.change.tweet && change.kind.is_label());
        let what = match (&event.change.kind, &event.change.value) {
            _ if is_bulk => {
                format!("{} in {}", counted(event.more.len() + 1, "label"), event.dataset)
            }
            (AnnotationKind::Label, Some(label)) => format!("{which} is labelled {label} again"),
            (AnnotationKind::Label, None) => format!("{which} has no label of yours"),
            _ => event.summary(),
        };
        self.tell(format!("{:?}ne: {what}.", event.action));
        match (place.filter(|_| !is_bulk), self.screen) {
            (Some(place), Screen::Review) => {
                self.review.last = None;
                self.review.go_to(place);
            }
            (Some(place), _) => self.select_tweet(place),
            (None, _) => {}
        }
    }
}
