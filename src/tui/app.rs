//! Routes each event to whatever is on top, and carries out what that then requests.

use std::any::Any;
use std::collections::VecDeque;
use std::sync::mpsc::Sender;

use anyhow::{Result, anyhow};
use crossterm::event::{Event, KeyCode, MouseEvent, MouseEventKind};
use ratatui::Frame;
use ratatui::layout::{Position, Rect};

use super::commands;
use super::context::Context;
use super::context::requests::{Exit, Request};
use super::dialogs::DialogStack;
use super::frame::Scene;
use super::input::action::Action;
use super::input::{Click, is_character, is_interrupt, keymap};
use super::runtime::{Message, Update};
use super::screens::{Screen, Screens};
use super::tour::Tour;
use crate::corpus::MAX_TEXT_LENGTH;
use crate::launch::Launch;
use crate::tui::advice::advice;
use crate::workspace::Bookmark;

/// The running app: its screens and dialogs, and the context that they share.
pub struct App {
    context: Context,
    screens: Screens,
    dialogs: DialogStack,
    tour: Option<Tour>,
    /// What the last frame drew where. Later entries lie on top.
    clicks: Vec<(Rect, Click)>,
    /// Keys that were typed while other data was being opened, and are meant for that data.
    typed_ahead: VecDeque<Event>,
    clipboard: Option<String>,
    exit: Option<Exit>,
}

impl App {
    pub fn new(launch: Launch, sender: Sender<Message>) -> Result<Self> {
        let mut app = Self {
            context: commands::start_up(launch, sender)?,
            screens: Screens::new(),
            dialogs: DialogStack::default(),
            tour: None,
            clicks: Vec::new(),
            typed_ahead: VecDeque::new(),
            clipboard: None,
            exit: None,
        };
        app.serve_requests();
        Ok(app)
    }

    /// Returns what would open the same workspace again, as it now looks.
    pub fn into_launch(self) -> Launch {
        self.context.into_launch()
    }

    pub fn context(&self) -> &Context {
        &self.context
    }

    pub fn dialogs(&self) -> &DialogStack {
        &self.dialogs
    }

    /// Returns the screen that is showing.
    pub fn screen(&self) -> &dyn Screen {
        self.screens.get(self.context.screen())
    }

    /// Finds a screen, or an open dialog, by its type.
    pub fn component<T: Any>(&self) -> Option<&T> {
        let screens = self.screens.iter().map(|screen| screen as &dyn Any);
        let dialogs = self.dialogs.iter().map(|dialog| dialog as &dyn Any);
        screens.chain(dialogs).find_map(<dyn Any>::downcast_ref)
    }

    pub fn exit(&self) -> Option<Exit> {
        self.exit
    }

    pub fn is_quitting(&self) -> bool {
        self.exit == Some(Exit::Quit)
    }

    /// Says whether nothing is running in the background.
    pub fn is_idle(&self) -> bool {
        self.context.runtime.is_idle()
    }

    pub fn take_clipboard(&mut self) -> Option<String> {
        self.clipboard.take()
    }

    pub fn draw(&mut self, frame: &mut Frame) {
        let scene = Scene {
            context: &self.context,
            screen: self.screen(),
            screens: &self.screens,
            dialogs: &self.dialogs,
            tour: self.tour.as_ref(),
        };
        self.clicks = scene.draw(frame);
    }

    /// Takes in one input event, or one result of background work.
    pub fn receive(&mut self, message: Message) {
        match message {
            Message::Input(event @ (Event::Key(_) | Event::Paste(_)))
                if self.context.is_switching() && !is_interrupt(&event) =>
            {
                self.typed_ahead.push_back(event)
            }
            message => self.take_in(message),
        }
        while !self.context.is_switching()
            && self.exit.is_none()
            && let Some(event) = self.typed_ahead.pop_front()
        {
            self.take_in(Message::Input(event));
        }
    }

    fn take_in(&mut self, message: Message) {
        match message {
            Message::Input(Event::FocusGained) => self.context.catch_up(),
            Message::Input(Event::Mouse(mouse)) => self.route_mouse(mouse),
            Message::Input(event @ (Event::Key(_) | Event::Paste(_))) => self.route_input(&event),
            Message::Input(_) => {}
            Message::Update(update) => update(&mut self.context),
            Message::Quit => self.exit = Some(Exit::Quit),
        }
        self.serve_requests();
        self.report_tasks();
        let noticed = self.context.workspace.take_notices();
        self.context.notices.reports.extend(noticed.iter().map(|notice| notice.worded(advice)));
        for screen in self.screens.iter_mut() {
            screen.after_event(&mut self.context);
        }
        self.serve_requests();
        if let Some(tour) = self.tour.take() {
            self.tour = tour.follow(self);
        }
    }

    /// Runs something on the context, and then carries out what it has requested.
    pub fn apply(&mut self, update: impl FnOnce(&mut Context)) {
        update(&mut self.context);
        self.serve_requests();
    }

    /// Offers an action to the screen that is showing, then to every screen, and then to the
    /// commands that belong to none.
    pub fn act(&mut self, action: Action) {
        if let Some(refusal) = self.screen().refusal(&self.context, action) {
            return self.context.tell(refusal);
        }
        let is_edit = action.is_signed() || self.screen().signs(action);
        if is_edit && self.context.annotator.is_name_in_doubt {
            return self.apply(|context| commands::sign_in::pick_annotator(context, Some(action)));
        }
        match action {
            Action::Tour => {
                self.tour = match self.tour.take() {
                    Some(tour) => tour.advance(self),
                    None => Tour::start(self),
                }
            }
            Action::LeaveTour => self.tour = None,
            _ => self.route_action(action),
        }
        self.serve_requests();
    }

    /// Takes the keyboard away from the filter bar, and from any text on the screen.
    pub fn stop_typing(&mut self) {
        self.context.filter.is_typing = false;
        self.screens.get_mut(self.context.screen()).stop_typing();
    }

    pub fn close_dialogs(&mut self) {
        self.dialogs.close_all_but_errors();
    }

    /// Returns where the user is, once something is open.
    pub fn bookmark(&self) -> Option<Bookmark> {
        let mut bookmark = self.context.bookmark()?;
        for screen in self.screens.iter() {
            screen.add_to_bookmark(&self.context, &mut bookmark);
        }
        Some(bookmark)
    }

    /// Ends every task, and returns a line on each that the user has yet to hear of.
    pub fn last_reports(&mut self) -> Vec<String> {
        let never_started = self.context.runtime.tasks.abandon();
        self.dialogs.take_error();
        while let Some(report) = self.context.runtime.tasks.next_report() {
            self.report(report);
            self.context.notices.reports.extend(self.dialogs.take_error());
        }
        let cancelled = never_started.iter().map(|title| format!("{title} was cancelled."));
        std::mem::take(&mut self.context.notices.reports).into_iter().chain(cancelled).collect()
    }

    fn route_action(&mut self, action: Action) {
        let context = &mut self.context;
        let current = context.screen();
        if self.screens.get_mut(current).act(context, action) {
            return;
        }
        let focus = self.screens.get(current).focus(context);
        if !self.screens.iter_mut().any(|screen| screen.command(context, action, &focus)) {
            commands::dispatch(context, action, self.screens.get(current), &focus);
        }
    }

    /// Sends a key or a paste to whatever is on top.
    fn route_input(&mut self, event: &Event) {
        self.context.notices.clear();
        if matches!(event, Event::Paste(text) if text.len() > MAX_TEXT_LENGTH) {
            return self
                .context
                .fail(&anyhow!("that is over 64 kB long, so none of it was pasted"));
        }
        let key = event.as_key_event();
        // The tour's keys work over a dialog too, unless they would type something there.
        let is_touring = self.tour.is_some() && !self.dialogs.has_error();
        let tour_action =
            key.filter(|_| is_touring && !is_character(event)).and_then(keymap::action);
        let current = self.context.screen();
        if let Some(action @ (Action::Tour | Action::LeaveTour)) = tour_action {
            self.act(action);
        } else if !self.dialogs.is_empty() {
            self.dialogs.handle(&mut self.context, event);
        } else if self.context.filter.is_typing {
            self.context.type_filter(event);
        } else if self.screen().is_typing() {
            self.screens.get_mut(current).type_text(&mut self.context, event);
        } else if is_interrupt(event) {
            self.act(Action::Quit);
        } else if let Some(action) = key.and_then(|key| keymap::action_on(current, key)) {
            self.act(action);
        }
    }

    fn route_mouse(&mut self, mouse: MouseEvent) {
        let position = Position::new(mouse.column, mouse.row);
        let click = match mouse.kind {
            MouseEventKind::ScrollUp => Click::Key(KeyCode::Up),
            MouseEventKind::ScrollDown => Click::Key(KeyCode::Down),
            _ => match self.clicks.iter().rfind(|(area, _)| area.contains(position)) {
                Some(&(_, click)) => click,
                None => return,
            },
        };
        if let Click::Key(code) = click {
            return self.route_input(&Event::Key(code.into()));
        }
        self.context.notices.clear();
        self.stop_typing();
        match click {
            Click::Do(action) => self.act(action),
            _ if !self.dialogs.is_empty() => self.dialogs.click(&mut self.context, click),
            Click::Completion(place) => self.context.complete_filter(place),
            _ => self.screens.get_mut(self.context.screen()).click(&mut self.context, click),
        }
    }

    /// Serves the requests in order. Those that one of them gives rise to come before the next.
    fn serve_requests(&mut self) {
        for request in self.context.take_requests() {
            self.serve(request);
            self.serve_requests();
        }
    }

    fn serve(&mut self, request: Request) {
        match request {
            Request::Act(action) => self.act(action),
            Request::Announce(change) => {
                for screen in self.screens.iter_mut() {
                    screen.on_change(&mut self.context, &change);
                }
            }
            Request::Update(kind, update) => {
                let screens = self.screens.iter_mut().map(|screen| screen as &mut dyn Any);
                let dialogs = self.dialogs.iter_mut().map(|dialog| dialog as &mut dyn Any);
                if let Some(component) =
                    screens.chain(dialogs).find(|any| (**any).type_id() == kind)
                {
                    update(component, &mut self.context);
                }
            }
            Request::OpenDialog(dialog) => self.dialogs.open(dialog),
            Request::ShowError(message) => self.dialogs.show_error(message),
            Request::UnlessDialog(update) => {
                if self.dialogs.has_only_errors() {
                    update(&mut self.context);
                }
            }
            Request::SaveBookmark => {
                if let Some(bookmark) = self.bookmark() {
                    self.context.write_bookmark(bookmark);
                }
            }
            Request::Copy(text) => self.clipboard = Some(text),
            Request::Exit(exit) => self.exit = Some(exit),
        }
    }

    /// Lets each finished task report, until one of them opens a dialog.
    fn report_tasks(&mut self) {
        while self.dialogs.is_empty()
            && let Some(report) = self.context.runtime.tasks.next_report()
        {
            self.report(report);
            // A failure or a question must be seen before the app closes.
            self.context.runtime.tasks.quits_when_done &= self.dialogs.is_empty();
        }
        let tasks = &mut self.context.runtime.tasks;
        if tasks.quits_when_done && tasks.is_idle() {
            tasks.quits_when_done = false;
            self.act(Action::Quit);
        }
    }

    /// Keeps what a task tells beside what earlier ones told, until the next key.
    fn report(&mut self, report: Update) {
        self.context.notices.line = None;
        self.apply(report);
        let notices = &mut self.context.notices;
        notices.reports.extend(notices.line.take());
    }
}
