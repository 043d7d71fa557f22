//! The accounts of the Action's `api-key`, which holds one key to a line.

use super::context::Context;
use crate::{
    Error, Result,
    content::Account,
    forem::Reader,
    git::Oid,
    github::Scope,
    ops::{self, Seat, Session},
    report::{Combined, Join},
    source::Credentials,
};

const VARIABLE: &str = "DEVTO_API_KEY";

pub(super) struct Team<'c> {
    context: &'c Context,
    members: Vec<Member>,
    /// A secret that is not set leaves an empty line, which counts.
    has_several: bool,
    /// What stopped one key, and not the others.
    pub failures: Vec<Error>,
}

struct Member {
    account: Account,
    reader: Reader,
    seat: Seat,
}

impl<'c> Team<'c> {
    pub(super) fn has_keys(context: &Context) -> bool {
        context.variable(VARIABLE).is_some_and(|keys| !keys.trim().is_empty())
    }

    /// Asks whose each key is. A second key of one account is left out.
    pub(super) fn connect(context: &'c Context) -> Result<Self> {
        let (project, keys) = (context.workspace()?.project, context.variable(VARIABLE).unwrap_or_default());
        let has_several = Self::has_keys(context) && keys.lines().count() > 1;
        let member = |line: &str, seat| -> Result<Member> {
            let variable =
                |name: &str| if name == VARIABLE { Some(line.into()) } else { context.variable(name) };
            let Credentials { host, key } = Credentials::find(&project, variable)?;
            let reader = context.connect(Credentials { host, key: key.among(keys.split_whitespace()) })?;
            Ok(Member { account: reader.account()?, reader, seat })
        };
        let mut team = Self { context, members: Vec::new(), has_several, failures: Vec::new() };
        if !has_several {
            team.members.push(member(&keys, Seat::Alone)?);
            return Ok(team);
        }
        for (line, number) in keys.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty()) {
            match member(line, if number == 1 { Seat::First } else { Seat::Later }) {
                Ok(member) if team.accounts().any(|account| account.id == member.account.id) => {}
                Ok(member) => team.members.push(member),
                Err(error) => team.failures.push(error.context(&format!("line {number} of `api-key`"))),
            }
        }
        Ok(team)
    }

    pub(super) fn accounts(&self) -> impl Iterator<Item = &Account> {
        self.members.iter().map(|member| &member.account)
    }

    /// A lone key among files of other authors is taken for one job of several.
    pub(super) fn scope(&self) -> Result<Scope> {
        Ok(match &self.members[..] {
            [Member { account, seat: Seat::Alone, .. }]
                if ops::has_other_authors(&self.context.workspace()?, account)? =>
            {
                Scope::One(account.clone())
            }
            _ => Scope::Everyone,
        })
    }

    /// Does `work` with one key after another, and fails only if no key has anything to report.
    /// Given `since`, only files that differ from that commit's are reported for lacking a key.
    pub(super) fn gather<R: Join>(
        self,
        since: Option<Oid>,
        mut work: impl FnMut(&Session, &Account) -> Result<Option<R>>,
    ) -> Result<Combined<R>> {
        let Self { context, members, has_several, mut failures } = self;
        let accounts = Vec::from_iter(members.iter().map(|member| &member.account));
        let has_first = members.iter().any(|member| member.seat == Seat::First);
        let warnings = match has_several {
            true => ops::keyless_authors(
                &Session::offline(context.workspace()?, context.host()?),
                &accounts,
                has_first,
                since,
            )?,
            false => Vec::new(),
        };
        let mut joined: Option<R> = None;
        for Member { account, reader, seat } in &members {
            let name = has_several.then_some(&*account.username);
            let named = |error: Error| name.into_iter().fold(error, Error::context);
            let done = context.ensure_not_interrupted().and_then(|()| {
                // Opened only now, to see what the keys before it have recorded.
                work(&Session { seat: *seat, ..Session::new(context.workspace()?, reader.clone()) }, account)
            });
            match done {
                Ok(None) => {}
                Ok(Some(mut report)) => {
                    failures.extend(report.take_failure().map(named));
                    name.inspect(|name| report.attribute_to(name));
                    match &mut joined {
                        Some(joined) => joined.join(report),
                        None => joined = Some(report),
                    }
                }
                Err(error) => failures.push(named(error)),
            }
        }
        if let Some(report) = joined {
            return Ok(Combined { report, warnings, failures });
        }
        failures.sort_by_key(|error| error.status);
        let worst = failures.pop().unwrap_or_else(|| Error::new("the plan file holds no plan"));
        failures.iter().for_each(|error| context.console.fail(error));
        Err(worst)
    }
}
