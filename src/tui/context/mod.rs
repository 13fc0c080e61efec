//! What the screens and dialogs share, and how they ask the app for things.
//!
//! State belongs here only if several screens need it. A screen or a dialog never touches another.
//! It leaves a [`Request`] here, which the app serves as soon as the current event has been
//! handled.

pub mod filter;
pub mod loading;
pub mod models;
pub mod requests;
pub mod snapshot;

use std::sync::Arc;
use std::sync::mpsc::Sender;

use anyhow::Result;

use super::runtime::{Message, Runtime};
use super::screens::ScreenId;
use super::style::Appearance;
use crate::launch::{Launch, Looks};
use crate::model::Device;
use crate::ops::evaluate::{EvalContext, Selection};
use crate::ops::review::{Exposure, Share};
use crate::workspace::{DatasetInfo, Workspace};
use filter::Filter;
use models::ModelList;
use requests::Request;
use snapshot::ViewSnapshot;

/// The state that every screen and dialog works on.
pub struct Context {
    pub workspace: Workspace,
    pub device: Device,
    pub runtime: Runtime,
    pub datasets: Vec<DatasetInfo>,
    pub models: ModelList,
    /// The dataset and the model that were last opened.
    pub eval: Option<Arc<EvalContext>>,
    /// What the screens draw. It follows `eval`, the annotations and the filter.
    pub snapshot: Option<ViewSnapshot>,
    /// Whether a dataset is opened without the tweets whose label the model lacks.
    pub drops_unknown_labels: bool,
    pub filter: Filter,
    pub annotator: Annotator,
    pub appearance: Appearance,
    pub notices: Notices,
    screen: ScreenId,
    requests: Vec<Request>,
}

/// What is known of the person who is labelling.
#[derive(Default)]
pub struct Annotator {
    /// What they have been given of the open dataset.
    pub share: Share,
    /// What they have seen of it.
    pub exposure: Exposure,
    /// Whether to ask who they are before the next edit.
    pub is_name_in_doubt: bool,
}

/// What the footer says until the next key.
#[derive(Default)]
pub struct Notices {
    /// The newest message, which takes the place of the hints.
    pub line: Option<String>,
    /// What tasks have reported.
    pub reports: Vec<String>,
}

impl Notices {
    pub fn clear(&mut self) {
        self.line = None;
        self.reports.clear();
    }
}

impl Context {
    /// Lists the workspace's datasets and models, and opens none of them.
    pub fn new(
        workspace: Workspace,
        device: Device,
        appearance: Appearance,
        sender: Sender<Message>,
    ) -> Result<Self> {
        Ok(Self {
            runtime: Runtime::new(workspace.clone(), sender),
            datasets: workspace.datasets()?,
            models: ModelList::new(workspace.models()?),
            eval: None,
            snapshot: None,
            drops_unknown_labels: false,
            filter: Filter::default(),
            annotator: Annotator {
                is_name_in_doubt: workspace.is_name_in_doubt(),
                ..Annotator::default()
            },
            notices: Notices::default(),
            screen: ScreenId::Tweets,
            requests: Vec::new(),
            workspace,
            device,
            appearance,
        })
    }

    /// Returns what would open the same workspace again, as it now looks.
    pub fn into_launch(self) -> Launch {
        let Self { workspace, device, appearance, .. } = self;
        let Appearance { theme, colours, is_ascii, config, .. } = appearance;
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

    /// Returns the tweets that the filter lists, with their annotations and predictions.
    pub fn selection(&self) -> Option<Selection> {
        self.snapshot.as_ref().map(|snapshot| snapshot.selection.clone())
    }

    /// Puts a message in the footer.
    pub fn tell(&mut self, notice: impl Into<String>) {
        self.notices.line = Some(notice.into());
    }
}
