//! What each picker offers, and what choosing does.

use std::sync::Arc;

use super::app::{App, Overlay};
use super::keymap::{self, Action};
use super::picker::{Invent, Item, Picker};
use crate::analysis::LabelMap;
use crate::base::display::counted;
use crate::embedding::Method;
use crate::ops;
use crate::ops::findings::ReportFormat;
use crate::workspace::DatasetInfo;

#[derive(Clone)]
pub enum Choice {
    Do(Action),
    Dataset(String),
    Model(String),
    Theme(String),
    /// The `MODEL=DATASET` pairs of labels that have been settled so far.
    Map(Vec<String>),
    /// Whether to leave out the tweets whose label the model lacks.
    Narrow(bool),
    /// A method, and then the distant datasets for it; none stands for all.
    Embed(Method, Option<Vec<String>>),
    ExportEmbeddings(String),
    /// A column of the tweets, or of a table, to sort by.
    Order(String),
    Column(usize),
    /// On, off, or taken back.
    Tag(String, Option<bool>),
    RemoveSlice(String),
    Report(ReportFormat),
    Run(Arc<dyn Fn(&mut App) + Send + Sync>),
    QuitNow,
    Nothing,
}

pub fn run(deed: impl Fn(&mut App) + Send + Sync + 'static) -> Choice {
    Choice::Run(Arc::new(deed))
}

pub fn item(name: impl Into<String>, detail: impl Into<String>, choice: Choice) -> Item {
    Item { name: name.into(), detail: detail.into(), choice }
}

impl App {
    pub fn choose(&mut self, choice: Choice) {
        match choice {
            Choice::Do(action) => self.act(action),
            Choice::Dataset(name) => self.open(Some(name), None),
            Choice::Model(name) => self.open(None, Some(name)),
            Choice::Theme(name) => self.use_theme(&name),
            Choice::Map(pairs) => self.map_labels(pairs),
            Choice::Narrow(narrows) => {
                self.narrows = narrows;
                self.open(None, None);
            }
            Choice::Embed(method, None) => self.pick_distant(method),
            Choice::Embed(method, Some(distant)) => self.learn_embeddings(method, distant),
            Choice::ExportEmbeddings(name) => self.export_embeddings(name),
            Choice::Order(column) => self.sort_tweets(column),
            Choice::Column(column) => self.sort_findings(column),
            Choice::Tag(name, state) => self.tag(name, state),
            Choice::RemoveSlice(name) => self.remove_slice(name),
            Choice::Report(format) => self.write_report(format),
            Choice::Run(deed) => deed(self),
            Choice::QuitNow => self.is_quitting = true,
            Choice::Nothing => {}
        }
    }

    pub fn offer(&mut self, title: &str, items: Vec<Item>, current: &str) {
        self.overlay = Some(Overlay::Picker(Picker::new(title, items).starting_at(current)));
    }

    /// Whatever else is typed is offered too.
    pub fn offer_or_invent(
        &mut self,
        title: &str,
        items: Vec<Item>,
        invent: impl Fn(&str) -> Item + 'static,
    ) {
        let invent = Some((Box::new(invent) as Invent, items.len()));
        self.overlay = Some(Overlay::Picker(Picker { invent, ..Picker::new(title, items) }));
    }

    pub fn pick_command(&mut self) {
        let wanted = |action: Action| {
            !matches!(
                action,
                Action::Move(_)
                    | Action::Enter
                    | Action::Confirm
                    | Action::Back
                    | Action::Label(_)
                    | Action::Palette
                    | Action::LeaveTour
            )
        };
        let commands = keymap::commands()
            .filter(|command| wanted(command.action) && !self.is_hidden(command.action));
        let items = commands.map(|command| {
            item(command.description, command.shown_keys(), Choice::Do(command.action))
        });
        self.offer("Commands", items.collect(), "");
    }

    pub fn pick_dataset(&mut self) {
        let describe = |info: &DatasetInfo| {
            format!("{:<7} {:>16}", info.role.to_string(), counted(info.rows, "tweet"))
        };
        let mut items: Vec<Item> = self
            .datasets
            .iter()
            .map(|info| item(&info.name, describe(info), Choice::Dataset(info.name.clone())))
            .collect();
        items.extend([
            item("open a file…", "", Choice::Do(Action::OpenFile)),
            item("download public data…", "", Choice::Do(Action::Fetch)),
            item("rename, split or remove…", "", Choice::Do(Action::Manage)),
        ]);
        let current = self.eval.as_ref().map(|eval| eval.dataset.info.name.clone());
        self.offer(
            &format!("Datasets in {}", self.workspace.name()),
            items,
            &current.unwrap_or_default(),
        );
    }

    pub fn pick_model(&mut self) {
        let models = self.models.list.iter();
        let mut items: Vec<Item> = models
            .map(|(name, manifest)| item(name, manifest.card.origin(), Choice::Model(name.clone())))
            .collect();
        items.push(item("open a model file…", "", Choice::Do(Action::OpenFile)));
        items.push(item("add a Hugging Face model…", "", Choice::Do(Action::AddPretrained)));
        items.push(item(
            "add predictions…",
            "of any model, for this dataset",
            Choice::Do(Action::AddPredictions),
        ));
        let current = self.eval.as_ref().map(|eval| eval.model.name.clone());
        self.offer("Models", items, &current.unwrap_or_default());
    }

    pub fn confirm_quit(&mut self) {
        let items = [
            item("keep training", "", Choice::Nothing),
            item("quit now", "loses the unfinished model, but no edit", Choice::QuitNow),
        ];
        self.offer("Training is still running", items.into(), "");
    }

    pub fn reconcile_labels(&mut self) {
        let Some(eval) = &self.eval else { return };
        let own = eval.model.model.labels();
        if !eval.dataset.is_narrowed && (eval.has_own_labels() || !own.is_within(eval.labels())) {
            return self.map_labels(Vec::new());
        }
        let keep =
            if eval.dataset.is_narrowed { Choice::Narrow(false) } else { Choice::Map(Vec::new()) };
        let items = [
            item("leave them out", format!("and score on {own}"), Choice::Narrow(true)),
            item("keep them", "though it can never get them right", keep),
        ];
        self.offer(
            &format!("Tweets with a label that {} lacks", eval.model.name),
            items.into(),
            "",
        );
    }

    /// Asks about the next of the model's labels that the dataset lacks, or applies the finished map.
    pub fn map_labels(&mut self, pairs: Vec<String>) {
        let Some(eval) = self.eval.clone().filter(|eval| !eval.has_own_labels()) else {
            return self.tell("The model already has this dataset's labels.");
        };
        let (own, wanted) = (eval.model.model.labels(), eval.labels());
        let mut foreign = own.names().iter().filter(|name| wanted.find(name).is_none());
        if let Some(name) = foreign.nth(pairs.len()) {
            let with =
                |target: &str| Choice::Map([&pairs[..], &[format!("{name}={target}")]].concat());
            let mut items = vec![item("nothing", "take the model's next choice", with(""))];
            items.extend(wanted.names().iter().map(|target| item(target, "", with(target))));
            return self.offer(&format!("“{name}” from {} counts as", eval.model.name), items, "");
        }
        let kept = LabelMap::from_pairs(&pairs, own, wanted)
            .and_then(|map| self.workspace.keep_label_map(own, wanted, &map).map(|()| map));
        match kept {
            Ok(map) => self.selection(ops::evaluate::eval_context(
                &self.workspace,
                eval.dataset.clone(),
                eval.model.clone(),
                Some(map),
                &self.device,
            )),
            Err(error) => self.fail(&error),
        }
    }
}
