//! Which gold a score is given against. The original leads, and the corrected stands beside it.

use anyhow::Result;

use crate::analysis::Gold;
use crate::base::progress::Progress;
use crate::ops::evaluate::Selection;

impl Selection {
    /// The golds that the filter's tweets can be scored against, with the original first. Where
    /// the two agree on those tweets, only the one in use is given.
    pub fn golds(&self) -> Vec<Gold> {
        let [original, corrected] = Gold::BOTH.map(|gold| self.labels_in(gold));
        if self.scope.iter().all(|row| original[row] == corrected[row]) {
            return vec![self.gold];
        }
        let has_labels =
            |gold: &Gold| self.scope.iter().any(|row| self.labels_in(*gold)[row].is_some());
        Gold::BOTH.into_iter().filter(|gold| *gold == self.gold || has_labels(gold)).collect()
    }

    /// The same tweets, scored against another gold.
    pub fn against(&self, gold: Gold) -> Self {
        Self { gold, ..self.clone() }
    }

    /// The selection by the original gold, with its filter applied by that gold too. It stays as it is
    /// where that would leave nothing to score.
    pub fn by_original_gold(&self, progress: &Progress) -> Result<Self> {
        let original = self.against(Gold::Original).filtered(&self.filter, progress)?;
        Ok(if original.scored().is_ok() { original } else { self.clone() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::annotation::AnnotationKind;
    use crate::model::{Device, STARTER};
    use crate::ops;
    use crate::ops::findings::ReportFormat;
    use crate::workspace::Workspace;

    #[test]
    fn the_apps_report_is_the_same_whichever_gold_is_in_use() {
        let folder = tempfile::tempdir().unwrap();
        let workspace = Workspace::at(folder.path().join("class"), Some("ann")).unwrap();
        ops::import::add_demo(&workspace).unwrap();
        let dataset = workspace.dataset("demo-test").unwrap();
        let correction = dataset.say(0, AnnotationKind::Label, Some("positive"));
        workspace.annotations().unwrap().record(correction).unwrap();
        let model = workspace.model(STARTER).unwrap();
        let eval = ops::evaluate::eval_context(
            &workspace,
            dataset.into(),
            model.into(),
            None,
            &Device::Cpu,
        );
        let progress = &Progress::default();
        let [original, corrected] = Gold::BOTH.map(|gold| {
            let selection =
                Selection::new(eval.clone(), &workspace.ledger().unwrap(), gold).unwrap();
            let report = selection.filtered("gold:neg", progress).unwrap().report(None, progress);
            report.unwrap().text(ReportFormat::Markdown).unwrap()
        });
        assert_eq!(original, corrected);
        assert!(original.contains("original gold, and corrected"), "{original}");
    }
}
