//! Words a comparison of two replays, two saves, or a replay and a program.

use std::ops::Range;
use std::path::Path;
use std::process::ExitCode;

use ludic_replay::{Comparison, Parting};
use serde_json::{Value, json};

use super::{Listing, difference_json};
use crate::json;
use crate::terminal::{self, Stream, count};

pub struct Verdict<'v> {
    pub names: [&'v Path; 2],
    pub comparison: Comparison,
}

impl Verdict<'_> {
    pub fn print(&self, listing: &Listing) -> ExitCode {
        if listing.json {
            terminal::try_say(self.json());
        } else {
            terminal::try_say(self.text(listing, Stream::Out.has_color()));
        }
        terminal::exit_code(self.comparison.is_same())
    }

    pub fn text(&self, listing: &Listing, color: bool) -> String {
        let Comparison { frames, inputs, parting, private, only_keyframes } = &self.comparison;
        let names = self.names.map(|name| name.display().to_string());
        let table = |parting: &Parting| listing.table(&parting.differences, [&names[0], &names[1]]);
        let mut lines = Vec::new();
        if *only_keyframes {
            lines.push("The recorded source no longer plays as it did, so only keyframes were compared.".into());
        }
        if let Some(inputs) = inputs {
            lines.push(format!("The input first differs {}:", inputs.at));
            lines.extend(table(inputs));
        }
        if let Some(parting) = parting {
            let when = if *only_keyframes { "They differ" } else { "They first differ" };
            lines.push(format!("{when} {}, in {}:", parting.at, count(parting.differences.len(), "place")));
            lines.extend(table(parting));
            lines.extend(parting.error.as_ref().map(|error| error.render(color).trim_end().to_owned()));
        } else if frames[0] != frames[1] {
            let [left, right] = [0, 1].map(|side| format!("{} holds {}", names[side], extent(&frames[side])));
            lines.push(format!("The games do not differ in any frame that both hold, but {left} and {right}."));
        } else if let Some(at) = private {
            let frames = count(frames[0].len(), "frame");
            lines.push(format!("They behave alike in {frames}: only packages' private state differs, first {at}."));
        } else if inputs.is_some() {
            lines.push("Nothing else differs.".into());
        } else if frames[0].is_empty() {
            lines.push("No difference.".into());
        } else {
            lines.push(format!("No difference in {}.", count(frames[0].len(), "frame")));
        }
        lines.join("\n")
    }

    fn json(&self) -> Value {
        let Comparison { frames, inputs, parting, private, only_keyframes } = &self.comparison;
        let listed = |parting: &Parting| parting.differences.iter().map(difference_json).collect::<Vec<_>>();
        json!({
            "same": self.comparison.is_same(),
            "frame": parting.as_ref().map(|parting| parting.at.frame()),
            "differences": parting.as_ref().map_or(Vec::new(), listed),
            "input": inputs.as_ref().map(|inputs| json!({ "frame": inputs.at.frame(), "differences": listed(inputs) })),
            "frames": { "a": [frames[0].start, frames[0].end], "b": [frames[1].start, frames[1].end] },
            "private_frame": private.map(|at| at.frame()),
            "only_keyframes": only_keyframes,
            "errors": parting.iter().flat_map(|parting| &parting.error).map(json::runtime_error).collect::<Vec<_>>(),
        })
    }
}

fn extent(frames: &Range<i32>) -> String {
    if frames.is_empty() { "no frames".into() } else { format!("frames {} to {}", frames.start, frames.end - 1) }
}
