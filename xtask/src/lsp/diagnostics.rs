//! Tells the editor about the errors in the programs of its open documents.

use std::collections::{BTreeMap, BTreeSet};

use lsp_types::{Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, PublishDiagnosticsParams, Url};

use super::workspace::{Checked, Workspace};

#[derive(Default)]
pub struct Publisher {
    /// The files that have errors on show, which must be told when those are gone.
    showing: BTreeSet<Url>,
}

impl Publisher {
    pub fn refresh(&mut self, workspace: &mut Workspace) -> Vec<PublishDiagnosticsParams> {
        let mut files: BTreeMap<_, _> = self.showing.iter().map(|uri| (uri.clone(), Vec::new())).collect();
        files.extend(workspace.open_uris().map(|uri| (uri.clone(), Vec::new())));
        let hosts = workspace.open_paths().into_iter().map(|path| workspace.host(&path));
        let hosts: BTreeMap<_, _> = hosts.map(|host| (host.root.clone(), host)).collect();
        let mut seen = BTreeSet::new();
        for (uri, error) in hosts.values().flat_map(|program| errors(workspace, program)) {
            if seen.insert((uri.clone(), error.range.start, error.message.clone())) {
                files.entry(uri).or_default().push(error);
            }
        }
        self.showing = files.iter().filter(|(_, errors)| !errors.is_empty()).map(|(uri, _)| uri.clone()).collect();
        let params = |(uri, errors)| {
            let version = workspace.document(&uri).map(|document| document.version);
            PublishDiagnosticsParams::new(uri, errors, version)
        };
        files.into_iter().map(params).collect()
    }
}

fn errors(workspace: &Workspace, program: &Checked) -> Vec<(Url, Diagnostic)> {
    let found = &program.analysis.diagnostics;
    let spans =
        found.iter().flat_map(|error| [error.span].into_iter().chain(error.related.iter().map(|related| related.0)));
    let mut places = workspace.locate(program, spans).into_iter();
    let convert = |error: &ludic_compiler::Diagnostic| {
        let place = places.next().flatten();
        let related = error.related.iter().zip(places.by_ref());
        let related = related.filter_map(|((_, label), place)| {
            Some(DiagnosticRelatedInformation { location: place?, message: label.clone() })
        });
        let related_information = Some(related.collect());
        let lines = [&error.message, &error.label].into_iter().chain(&error.help).filter(|line| !line.is_empty());
        let message = lines.map(String::as_str).collect::<Vec<_>>().join("\n");
        let (severity, source, place) = (Some(DiagnosticSeverity::ERROR), Some("ludic".into()), place?);
        Some((
            place.uri,
            Diagnostic { range: place.range, severity, source, message, related_information, ..Default::default() },
        ))
    };
    found.iter().filter_map(convert).collect()
}
