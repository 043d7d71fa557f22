//! Binding a plan to the commit that its texts come from.

use crate::{
    Result,
    ledger::{Checkout, GitStatus, Reason},
    ops::gather::State,
    plan::{FileVersion, Plan, SavedPlan, Steps, Target},
    text::Digest,
};

impl State<'_> {
    /// The plan as a file, which any checkout may apply.
    pub fn plan_file(&self, plan: &Plan) -> Result<Vec<u8>> {
        let saved = self.save(plan, Reason::Apply)?;
        let Steps { writes, agreements, .. } = saved.steps();
        let mut sources =
            writes.iter().map(|(_, source)| source).chain(agreements.iter().map(|(_, source)| source));
        if sources.any(|source| source.status == GitStatus::Uncommitted) {
            // Failing is safe: the text then counts as unseen here too.
            let _ = self.session.workspace.repo.remember(saved.id(), &[]);
        }
        Ok(saved.encode())
    }

    /// The plan as `apply` takes it, with where each text stands in git.
    pub fn save(&self, plan: &Plan, reason: Reason) -> Result<SavedPlan> {
        self.session.online()?;
        let workspace = &self.session.workspace;
        let (head, branch) = (workspace.repo.head()?, workspace.repo.branch());
        let mut committed = workspace.files_at(head);
        let mut source = |file: &FileVersion, target: Option<&Target>| -> Result<Checkout> {
            let base = target.and_then(|target| self.bases.get(&target.id));
            let (status, replaces) = match committed.text(&file.path)? {
                Some(text) if text == *file.text => {
                    (GitStatus::Committed, base.map(|base| base.agreement.file.text_sha256.clone()))
                }
                text => (GitStatus::Uncommitted, text.map(Digest::of)),
            };
            Ok(Checkout { commit: head, branch: branch.clone(), status, replaces })
        };
        let writes =
            plan.writes().map(|write| Ok((write.clone(), source(&write.file, write.target.as_ref())?)));
        let writes = writes.collect::<Result<_>>()?;
        let agreements = plan
            .agreements
            .iter()
            .map(|agreed| Ok((agreed.clone(), source(&agreed.file, Some(&agreed.target))?)));
        Ok(SavedPlan::new(Steps {
            time: self.session.now(),
            host: plan.host.clone(),
            account: plan.account.clone(),
            reason,
            request: None,
            highest_id: self
                .listing()
                .highest_id()
                .filter(|_| plan.writes().any(|write| write.target.is_none())),
            writes,
            agreements: agreements.collect::<Result<_>>()?,
            blocked: plan.blocked(),
        }))
    }
}
