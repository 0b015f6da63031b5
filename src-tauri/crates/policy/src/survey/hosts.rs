//! The hosts that a command's arguments name, and what it sends to them or saves from them.

use super::command::SurveyedCommand;
use super::{Limit, Scene, Survey};
use crate::act::{Access, Effect, FileUse, HostUse, Place};
use crate::arg::Arg;
use crate::catalogue::Role;
use crate::pattern::Address;
use crate::standing::Doubt;

/// `host:path`, as scp, rsync and git read it.
pub(super) fn is_remote(text: &str) -> bool {
    text.split_once(':').is_some_and(|(host, _)| !host.is_empty() && !host.contains('/'))
}

/// The file in `@file`, `name=@file;type=..` or `name=<file`.
pub(super) fn sent_file(data: &Arg) -> Option<Arg> {
    let text = data.known_start();
    let at = text.find(['@', '<'])?;
    let is_name = !text.get(..at)?.contains([' ', '"', '&', ':']);
    let mut file = data.after(at + 1);
    file.text.truncate(file.text.find(';').unwrap_or(file.text.len()));
    (is_name && text.find('=').is_none_or(|equals| equals + 1 >= at)).then_some(file)
}

impl Survey<'_> {
    pub(super) fn visit(&mut self, arg: &Arg, by_command: bool, scene: &Scene) -> Option<String> {
        let start = arg.known_start();
        let authority = start.split_once("://").map_or(start, |(_, rest)| rest);
        let host = authority.split(['/', '?', '#']).next().unwrap_or_default();
        // curl takes `{a,b}` as a choice, and a backslash as part of the user's name.
        let whole = (arg.is_known() || host.len() < authority.len())
            && !host.contains(['{', '\\'])
            && !arg.splits_freely();
        let address = whole.then(|| Address::typed(start)).flatten();
        let host = address.as_ref().map(|address| address.host.clone());
        self.push(
            Effect::Host(HostUse { text: arg.text.clone(), address, ambiguous: false, by_command }),
            scene,
        );
        host
    }

    /// A host that the command's summary names too.
    pub(super) fn host(&mut self, call: &mut SurveyedCommand, arg: &Arg) {
        let host = self.visit(arg, true, &call.scene);
        call.summary.hosts.push(host.unwrap_or_else(|| arg.text.clone()));
    }

    /// A URL, a repository or an image.
    pub(super) fn remote(&mut self, call: &mut SurveyedCommand, role: Role, arg: &Arg) -> Result<(), Limit> {
        let text = arg.text.as_str();
        if let Some(scheme) = text.get(..7).filter(|scheme| scheme.eq_ignore_ascii_case("file://")) {
            return self.file(call, &arg.after(scheme.len()), Access::Read, None);
        }
        let names_host = match role {
            Role::Repository => text.contains("://") || is_remote(text) || text.starts_with(':'),
            Role::Image => text.split_once('/').is_some_and(|(host, _)| host.trim_matches('.').contains('.')),
            _ => true,
        };
        if names_host {
            self.host(call, arg);
        }
        match role {
            Role::Repository if names_host => {
                call.profile.doubt(Doubt::NamesOtherRemote);
            }
            Role::Repository if arg.is_known() => self.file(call, arg, Access::List, None)?,
            Role::Download => {
                let name = text.split(['?', '#']).next().and_then(|path| path.rsplit('/').next());
                let name = name.filter(|name| !name.is_empty()).unwrap_or("index.html");
                self.file(call, &Arg::known(name), Access::Write, None)?;
            }
            _ => {}
        }
        Ok(())
    }

    /// The files written from act `first` on hold a download.
    pub(super) fn note_downloads(&mut self, first: usize) {
        let written = self.acts.iter().skip(first).filter_map(|act| match &act.effect {
            Effect::File(FileUse { place: Place::At { real, .. }, access: Access::Write, .. }) => {
                Some(real.clone())
            }
            _ => None,
        });
        self.downloads.get_or_insert_default().extend(written);
    }
}
