//! The app's state, and where each event goes.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::Sender;

use anyhow::{Result, anyhow};
use crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers, MouseEvent, MouseEventKind};
use ratatui::layout::{Position, Rect};

use super::cursor::Cursor;
use super::experiments::Experiments;
use super::file_prompt::{FilePrompt, Purpose};
use super::filter::Filter;
use super::findings::{Findings, View};
use super::fixing::FixDialog;
use super::jobs::{Job, Jobs, Message};
use super::keymap::{self, Action, Move, Screen};
use super::lab::Lab;
use super::matrix::Matrix;
use super::models::Models;
use super::opening::{ColumnDialog, Opening};
use super::picker::Picker;
use super::prompt::{Notice, Prompt};
use super::review::Review;
use super::snapshot::ViewSnapshot;
use super::tasks::Tasks;
use super::theme::Theme;
use super::tour::Tour;
use super::training::TrainDialog;
use super::tweets::Tweets;
use super::what_if::WhatIf;
use super::writer::AnnotationWriter;
use crate::analysis::{COLUMNS, Gold};
use crate::annotation;
use crate::cli::{Colours, Launch, Looks};
use crate::corpus::MAX_TEXT_LENGTH;
use crate::model::Device;
use crate::ops::evaluate::EvalContext;
use crate::ops::review::{Exposure, Share};
use crate::workspace::{DatasetInfo, Workspace};

pub struct App {
    pub workspace: Workspace,
    pub device: Device,
    pub theme: Theme,
    /// While the picker's cursor is on it.
    pub tried_theme: Option<Theme>,
    pub colours: Colours,
    pub is_ascii: bool,
    pub is_presenting: bool,
    pub config: Option<PathBuf>,
    pub tour: Option<Tour>,
    pub jobs: Jobs,
    /// These are dropped before the annotation writer, which waits for them.
    pub tasks: Tasks,
    pub writer: AnnotationWriter,
    pub datasets: Vec<DatasetInfo>,
    /// What this annotator has been given of the open dataset, and has seen of it.
    pub share: Share,
    pub exposure: Exposure,
    /// Whether to ask who is labelling before the next edit.
    pub is_name_in_doubt: bool,
    /// What was last opened. The screens draw `survey`, which follows it.
    pub eval: Option<Arc<EvalContext>>,
    pub snapshot: Option<ViewSnapshot>,
    /// The gold that the matrix and the filter mean.
    pub gold: Gold,
    /// Whether to leave out the tweets whose label the model lacks.
    pub narrows: bool,
    pub screen: Screen,
    pub filter: Filter,
    pub tweets: Tweets,
    pub findings: Findings,
    pub matrix: Matrix,
    pub models: Models,
    pub lab: Lab,
    pub experiments: Experiments,
    pub review: Review,
    pub overlay: Option<Overlay>,
    /// A file of labels, while its file of texts is being chosen.
    pub awaiting_texts: Opening,
    /// An error, shown over everything until it is dismissed.
    pub problem: Option<String>,
    /// News for the footer, until the next key.
    pub notice: Option<String>,
    /// What tasks have reported since the last key.
    pub reports: Vec<String>,
    /// What the last frame drew where; later entries lie on top.
    pub clicks: Vec<(Rect, Click)>,
    /// What the main loop is to do next.
    pub clipboard: Option<String>,
    pub wants_reset: bool,
    pub is_quitting: bool,
}

pub enum Overlay {
    Picker(Picker),
    File(FilePrompt),
    Train(TrainDialog),
    WhatIf(Box<WhatIf>),
    Columns(Box<ColumnDialog>),
    Fix(Box<FixDialog>),
    Prompt(Prompt),
    Notice(Notice),
    Guidelines(Cursor),
    Help(Cursor),
}

#[derive(Clone, Copy)]
pub enum Click {
    Do(Action),
    /// Acts as this key would.
    Key(KeyCode),
    /// A row of the list that has the cursor.
    Row(usize),
    Cell(usize, usize),
    Phrase(usize),
    Sense(usize),
    /// A heading, to sort by.
    Column(usize),
    Completion(usize),
    /// A neighbour in the Lab, by its column and row.
    Word(usize, usize),
}

impl App {
    pub fn new(launch: Launch, sender: Sender<Message>) -> Result<Self> {
        let Launch {
            workspace,
            device,
            imports,
            package_for,
            merged,
            unclear,
            model,
            looks,
            config,
            news,
        } = launch;
        let (bookmark, colours) = (workspace.bookmark(), looks.colours.unwrap_or(Colours::All));
        let is_known =
            |name: &String| Theme::list(config.as_deref()).iter().any(|theme| theme.0 == *name);
        let theme = looks.theme.or(bookmark.theme.clone().filter(is_known));
        let theme = Theme::load(theme.as_deref().unwrap_or(Theme::DEFAULT), config.as_deref())?
            .within(colours)?;
        let offer = (workspace.is_demo() && bookmark.dataset.is_none()).then(|| {
            let [tour, help] = [Action::Tour, Action::Help].map(keymap::key);
            format!("New here? {tour} starts a five-minute tour, and {help} lists the keys.")
        });
        let model = model.map(|name| workspace.model(&name)).transpose()?;
        let mut app = Self {
            jobs: Jobs::new(sender.clone()),
            tasks: Tasks::new(sender.clone()),
            writer: AnnotationWriter::new(workspace.clone(), sender),
            datasets: workspace.datasets()?,
            models: Models::new(workspace.models()?),
            eval: None,
            snapshot: None,
            gold: Gold::Corrected,
            narrows: false,
            screen: Screen::Tweets,
            filter: Filter::default(),
            tweets: Tweets::default(),
            findings: Findings::default(),
            matrix: Matrix::default(),
            lab: Lab::default(),
            review: Review::default(),
            share: Share::default(),
            exposure: Exposure::default(),
            is_name_in_doubt: workspace.is_name_in_doubt(),
            reports: Vec::new(),
            overlay: None,
            awaiting_texts: Opening::default(),
            problem: None,
            notice: news.or(offer),
            experiments: Experiments::default(),
            tried_theme: None,
            is_ascii: looks.ascii,
            is_presenting: false,
            tour: None,
            clipboard: None,
            wants_reset: false,
            colours,
            config,
            clicks: Vec::new(),
            is_quitting: false,
            workspace,
            device,
            theme,
        };
        // Nothing is shown until it is known whose blind work, if anyone's, it would give away.
        let has_blind_work = app.workspace.assignments()?.iter().any(|given| given.blind);
        if let Some(owner) = package_for.filter(|owner| owner != app.workspace.annotator()) {
            app.offer_to_become(owner, imports.last().map(|import| import.info.name.clone()));
        } else if app.is_name_in_doubt && has_blind_work && imports.is_empty() && model.is_none() {
            app.pick_annotator(None);
        } else {
            app.resume(&imports, bookmark, model);
        }
        if let Some(merge) = merged {
            app.show_merge(merge);
        }
        unclear.into_iter().for_each(|(paths, options)| app.open_files(Opening { paths, options }));
        Ok(app)
    }

    /// What would open the same workspace again, as it now looks.
    pub fn into_launch(self) -> Launch {
        let Self { workspace, device, theme, colours, is_ascii, config, .. } = self;
        let looks = Looks { theme: Some(theme.name), colours: Some(colours), ascii: is_ascii };
        Launch {
            workspace,
            device,
            imports: Vec::new(),
            package_for: None,
            merged: None,
            unclear: None,
            model: None,
            looks,
            config,
            news: None,
        }
    }

    pub fn receive(&mut self, message: Message) {
        match message {
            Message::Input(Event::FocusGained) => self.catch_up(),
            Message::Input(Event::Mouse(mouse)) => self.point(mouse),
            Message::Input(event @ (Event::Key(_) | Event::Paste(_))) => self.enter(&event),
            Message::Input(_) => {}
            Message::Update(update) => update(self),
            Message::Quit => self.is_quitting = true,
        }
        self.report_on_tasks();
        let notices = self.workspace.take_notices();
        self.reports.extend(notices.iter().map(|notice| notice.worded(super::advice::advice)));
        self.keep_to_blind_work();
        self.preview_theme();
        self.follow_tour();
    }

    /// Whether nothing is running in the background.
    pub fn is_idle(&self) -> bool {
        self.jobs.is_idle() && !self.tasks.is_running()
    }

    pub fn fail(&mut self, error: &anyhow::Error) {
        let message = super::advice::describe(error);
        // An earlier failure that has not been dismissed must not be lost under this one.
        match &mut self.problem {
            Some(earlier) if !earlier.contains(&message) => {
                *earlier += &format!(". Also: {message}")
            }
            Some(_) => {}
            None => self.problem = Some(message),
        }
    }

    pub fn tell(&mut self, notice: impl Into<String>) {
        self.notice = Some(notice.into());
    }

    /// A key or a paste goes to whatever is on top.
    fn enter(&mut self, event: &Event) {
        self.notice = None;
        self.reports.clear();
        if matches!(event, Event::Paste(text) if text.len() > MAX_TEXT_LENGTH) {
            return self.fail(&anyhow!("that is over 64 kB long, so none of it was pasted"));
        }
        let key = event.as_key_event();
        let interrupts = key.is_some_and(|key| {
            key.code == KeyCode::Char('c') && key.modifiers == KeyModifiers::CONTROL
        });
        let code = key.map(|key| if interrupts { KeyCode::Esc } else { key.code });
        // Over a dialog too, unless the key would type something there.
        let is_typed = |key: &KeyEvent| {
            matches!(key.code, KeyCode::Char(_)) && key.modifiers != KeyModifiers::CONTROL
        };
        let steers_tour =
            key.filter(|key| self.tour.is_some() && !is_typed(key)).and_then(keymap::action);
        if self.problem.is_some() {
            // Not any key: someone labelling fast must not miss that an edit was refused.
            self.problem.take_if(|_| matches!(code, Some(KeyCode::Esc | KeyCode::Enter)));
        } else if let Some(action @ (Action::Tour | Action::LeaveTour)) = steers_tour {
            self.act(action);
        } else if let Some(overlay) = self.overlay.take() {
            if code != Some(KeyCode::Esc) {
                self.enter_overlay(overlay, event);
            }
        } else if self.filter.is_typing {
            self.type_filter(event, code);
        } else if self.lab.is_typing && self.is_experimenting() {
            self.type_experiment_text(event, code);
        } else if self.lab.is_typing {
            self.type_word(event, code);
        } else if interrupts {
            self.act(Action::Quit);
        } else if let Some(action) = key.and_then(|key| keymap::action_on(self.screen, key)) {
            self.act(action);
        }
    }

    fn enter_overlay(&mut self, mut overlay: Overlay, event: &Event) {
        let key = event.as_key_event();
        let confirms = key.is_some_and(|key| key.code == KeyCode::Enter);
        match &mut overlay {
            Overlay::Picker(picker) => match picker.selected().filter(|_| confirms) {
                Some(item) => return self.choose(item.choice.clone()),
                None => picker.handle(event),
            },
            Overlay::File(prompt) => {
                if let Some(path) = prompt.handle(event) {
                    return match prompt.purpose {
                        Purpose::Tweets => self.open_files(Opening::of(vec![path])),
                        Purpose::Texts => self.join_texts(path),
                        Purpose::Predictions => self.add_predictions(path),
                        Purpose::Resources => self.add_resources(path),
                        Purpose::Guidelines => self.add_guidelines(path),
                        Purpose::Journals => self.merge_work(path),
                        Purpose::Backup => self.restore(path),
                    };
                }
            }
            Overlay::Train(dialog) => {
                if self.edit_training(dialog, event, confirms) {
                    return;
                }
            }
            Overlay::WhatIf(state) => self.edit_what_if(state, event),
            Overlay::Columns(dialog) => {
                if self.edit_columns(dialog, event) {
                    return;
                }
            }
            Overlay::Fix(dialog) => {
                if self.edit_fixes(dialog, event) {
                    return;
                }
            }
            Overlay::Prompt(prompt) => {
                if self.edit_prompt(prompt, event, confirms) {
                    return;
                }
            }
            Overlay::Notice(notice) => match key.and_then(keymap::action) {
                Some(Action::Move(movement)) => {
                    notice.cursor.step(movement, notice.sheet.rows.len())
                }
                _ if confirms => {
                    return notice
                        .confirm
                        .take()
                        .into_iter()
                        .for_each(|(_, choice)| self.choose(choice));
                }
                _ => {}
            },
            Overlay::Help(cursor) | Overlay::Guidelines(cursor) => {
                match key.and_then(keymap::action) {
                    Some(Action::Move(movement)) => cursor.scroll(movement),
                    _ => return,
                }
            }
        }
        self.overlay = Some(overlay);
    }

    fn point(&mut self, mouse: MouseEvent) {
        let press = |code: KeyCode| Event::Key(KeyEvent::from(code));
        let position = Position::new(mouse.column, mouse.row);
        let click = match mouse.kind {
            MouseEventKind::ScrollUp => Some(Click::Key(KeyCode::Up)),
            MouseEventKind::ScrollDown => Some(Click::Key(KeyCode::Down)),
            _ => self
                .clicks
                .iter()
                .rfind(|(area, _)| area.contains(position))
                .map(|(_, click)| *click),
        };
        let Some(click) = click else { return };
        if let Click::Key(code) = click {
            return self.enter(&press(code));
        }
        (self.notice, self.filter.is_typing, self.lab.is_typing) = (None, false, false);
        self.reports.clear();
        let is_experimenting = self.is_experimenting();
        match (click, &mut self.overlay) {
            (
                Click::Row(row),
                Some(
                    Overlay::Picker(Picker { cursor, .. })
                    | Overlay::File(FilePrompt { cursor, .. }),
                ),
            ) => {
                cursor.at = row;
                self.enter(&press(KeyCode::Enter));
            }
            (Click::Row(row), Some(Overlay::WhatIf(state))) => {
                state.cursor.at = row;
                self.enter(&press(KeyCode::Enter));
            }
            (Click::Row(row), Some(Overlay::Fix(dialog))) => {
                dialog.cursor.at = row;
                self.enter(&press(KeyCode::Enter));
            }
            (Click::Phrase(token), Some(Overlay::Fix(dialog))) => {
                (dialog.token, dialog.cursor.at) = (token, 0)
            }
            (Click::Row(row), Some(Overlay::Notice(notice))) => notice.cursor.at = row,
            (Click::Column(column), Some(Overlay::Columns(dialog))) => dialog.column = column,
            (Click::Column(_), Some(Overlay::Notice(_))) => {}
            (Click::Row(row), None) if self.screen == Screen::Review => {
                self.review.menu.at = row;
                self.confirm();
            }
            (Click::Phrase(phrase), Some(Overlay::WhatIf(_))) => self.point_in_what_if(phrase),
            (Click::Row(row), Some(Overlay::Train(_))) => self.choose_way(row),
            (Click::Row(row), _) if self.screen == Screen::Models => self.select_model(row),
            (Click::Row(row), None) if is_experimenting => self.select_in_experiments(row),
            (Click::Column(step), None) if is_experimenting => self.show_step(step),
            (Click::Row(row), _) if self.screen == Screen::Lab => self.select_line(row),
            (Click::Row(row), _) if self.screen == Screen::Slices => self.select_finding(row),
            (Click::Row(row), _) if let Some(why) = &mut self.tweets.why => why.cursor.at = row,
            (Click::Column(column), _) if self.screen == Screen::Slices => {
                self.sort_findings(column)
            }
            (Click::Column(column), _) => self.sort_tweets(COLUMNS[column].into()),
            (Click::Completion(place), _) => self.complete(place),
            (Click::Sense(row), _) => self.select_sense(row),
            (Click::Word(column, row), _) => self.follow_neighbour(column, row),
            (Click::Row(row), _) => self.select_tweet(row),
            (Click::Cell(gold, predicted), _) => {
                (self.matrix.gold.at, self.matrix.predicted.at) = (gold, predicted);
                self.drill_down();
            }
            (Click::Phrase(phrase), _) => self.choose_phrase(phrase),
            (Click::Do(action), _) => self.act(action),
            (Click::Key(_), _) => {}
        }
    }

    pub fn act(&mut self, action: Action) {
        if self.refuses_while_blind(action) || self.asks_name_first(action) {
            return;
        }
        let screen_after =
            |steps: usize| Screen::ALL[(self.screen as usize + steps) % Screen::ALL.len()];
        match action {
            Action::Move(movement) => self.step(movement),
            Action::Enter => match self.screen {
                Screen::Tweets => {
                    self.tweets.is_expanded =
                        !self.tweets.is_expanded && self.tweets.row().is_some()
                }
                Screen::Matrix => self.drill_down(),
                Screen::Models => self.use_selected_model(),
                Screen::Slices => self.open_finding(),
                Screen::Lab if self.is_experimenting() => self.enter_in_experiments(),
                Screen::Lab => self.open_line(),
                Screen::Review => self.confirm(),
            },
            Action::Back => self.back_out(),
            Action::NextScreen => self.show(screen_after(1)),
            Action::PreviousScreen => self.show(screen_after(Screen::ALL.len() - 1)),
            Action::Show(screen) => self.show(screen),
            Action::Sort => match self.screen {
                Screen::Lab if self.is_experimenting() => {}
                Screen::Lab => self.sort_lines(),
                Screen::Slices => self.pick_column(),
                Screen::Tweets => self.pick_order(),
                Screen::Matrix | Screen::Review | Screen::Models => {}
            },
            Action::ShowView(view) => self.show_view(view),
            Action::Why if self.screen == Screen::Review => self.ask_why_in_review(),
            Action::Why => self.toggle_why(),
            Action::WhatIf
                if self.screen == Screen::Slices
                    && self.findings.view == View::Behaviour
                    && self.findings.inner.is_none() =>
            {
                self.copy_behaviour_tests()
            }
            Action::WhatIf => self.what_if(),
            Action::Tag => self.pick_tag(),
            Action::SaveSlice => self.name_slice(),
            Action::RemoveSlice => self.pick_slice_to_remove(),
            Action::Report => self.pick_report(),
            Action::EditTests => self.copy_behaviour_tests(),
            Action::Browse => self.browse(),
            Action::Filter => self.start_filter(),
            Action::ShowWrong => self.toggle_filter("wrong"),
            Action::ShowEdited => self.toggle_filter("edited"),
            Action::Label(_) if self.is_presenting && self.screen != Screen::Review => {
                self.tell(format!(
                    "Digits change no label in a presentation; {} ends it.",
                    keymap::key(Action::Present)
                ))
            }
            Action::Label(label) => self.label(label),
            Action::PickLabel => self.pick_label(),
            Action::Undo => self.retrace(annotation::Action::Undo),
            Action::Redo => self.retrace(annotation::Action::Redo),
            Action::Confirm | Action::Skip | Action::Blind | Action::Loop
                if self.screen != Screen::Review =>
            {
                self.show(Screen::Review)
            }
            Action::Confirm => self.confirm(),
            Action::Skip => self.skip(),
            Action::Blind => self.toggle_blind(),
            Action::Loop => self.pick_loop(),
            Action::Queues if self.screen == Screen::Review => self.leave_queue(),
            Action::Queues => self.show(Screen::Review),
            Action::Flag => self.flag(),
            Action::Note => self.write_note(),
            Action::History => self.show_history(),
            Action::Fix => self.start_fixing(),
            Action::BulkLabel => self.pick_bulk_label(),
            Action::DefineLabels => self.define_labels(),
            Action::Guidelines => self.show_guidelines(),
            Action::AddGuidelines => self.ask_for_file(Purpose::Guidelines),
            Action::Team => self.pick_team_task(),
            Action::Assign => self.start_assigning(),
            Action::Send => self.send_work(),
            Action::SignIn => self.pick_annotator(None),
            Action::Merge => self.ask_for_file(Purpose::Journals),
            Action::Backup => self.back_up(),
            Action::Restore => self.ask_for_file(Purpose::Backup),
            Action::Percentages => {
                self.matrix.shows_percentages ^= true;
                self.show(Screen::Matrix);
            }
            Action::SwitchGold => self.switch_gold(),
            Action::Train => self.offer_training(),
            Action::CancelTraining => self.cancel_training(),
            Action::PickDataset => self.pick_dataset(),
            Action::PickModel => self.pick_model(),
            Action::OpenFile => self.ask_for_file(Purpose::Tweets),
            Action::Fetch => self.pick_public_data(),
            Action::Export => self.pick_export(),
            Action::Manage => self.pick_management(),
            Action::AddPretrained => self.ask_for_pretrained(),
            Action::AddPredictions => self.ask_for_file(Purpose::Predictions),
            Action::AddResources => self.ask_for_file(Purpose::Resources),
            Action::Embeddings => self.pick_embeddings(),
            Action::MapLabels => self.reconcile_labels(),
            Action::Tour => self.take_tour(),
            Action::LeaveTour => self.tour = None,
            Action::StepThrough => self.step_through(),
            Action::ShowLab(view) => self.show_lab(view),
            Action::Present => self.toggle_presentation(),
            Action::ResetDemo => self.offer_reset(),
            Action::Copy => self.copy_tweet(),
            Action::PickTheme => self.pick_theme(),
            Action::Palette => self.pick_command(),
            Action::Help => self.overlay = Some(Overlay::Help(Cursor::default())),
            Action::Quit if self.tasks.is_running() => self.confirm_quit_with_tasks(),
            Action::Quit if self.jobs.is_running(Job::Train) => self.confirm_quit(),
            Action::Quit => self.is_quitting = true,
        }
    }

    pub fn ask_for_file(&mut self, purpose: Purpose) {
        self.overlay = Some(Overlay::File(FilePrompt::new(purpose)));
    }

    pub fn step(&mut self, movement: Move) {
        match self.screen {
            Screen::Tweets => self.move_in_tweets(movement),
            Screen::Matrix => self.move_in_matrix(movement),
            Screen::Slices => self.move_in_findings(movement),
            Screen::Lab if self.is_experimenting() => self.move_in_experiments(movement),
            Screen::Lab => self.move_in_lab(movement),
            Screen::Review => self.move_in_review(movement),
            Screen::Models => {
                self.models.cursor.step(movement, self.models.list.len());
                self.compare();
            }
        }
    }

    pub fn show(&mut self, screen: Screen) {
        let was_reviewing = std::mem::replace(&mut self.screen, screen) == Screen::Review;
        self.catch_up();
        self.open_queue();
        if was_reviewing || screen == Screen::Review {
            self.remember();
        }
        if screen == Screen::Models {
            self.models.unseen = None;
            self.compare();
        }
    }
}
