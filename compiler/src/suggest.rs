//! Finds the name that a misspelling was meant to be.

/// Up to `count` of `names`, the closest to `name` first.
pub fn nearest_names<'n>(name: &str, names: impl IntoIterator<Item = &'n str>, count: usize) -> Vec<&'n str> {
    let mut ranked: Vec<_> = names.into_iter().map(|other| (distance(name, other), other)).collect();
    ranked.sort_unstable();
    ranked.dedup();
    ranked.into_iter().take(count).map(|(_, other)| other).collect()
}

/// A question that offers the closest of `names`, when one is close enough to be a slip.
pub fn did_you_mean<'n>(name: &str, names: impl IntoIterator<Item = &'n str>) -> Option<String> {
    let tolerance = name.chars().count().div_ceil(3);
    let plausible = names.into_iter().filter(|other| *other != name && other.len().abs_diff(name.len()) <= tolerance);
    let best = nearest_names(name, plausible, 1).pop()?;
    (distance(name, best) <= tolerance.min(name.chars().count() - 1)).then(|| format!("did you mean `{best}`?"))
}

fn distance(a: &str, b: &str) -> usize {
    // Edit distance is quadratic, and nobody misspells the end of a name this long.
    let head = |name: &str| name.chars().take(64).collect::<String>().to_lowercase();
    strsim::osa_distance(&head(a), &head(b))
}
