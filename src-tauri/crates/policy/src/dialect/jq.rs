//! jq and yq filters, which can print the environment and load other files.

pub(crate) fn only_filters(filter: &str) -> bool {
    const REACHES_OUT: &[&str] =
        &["env", "ENV", "strenv", "envsubst", "import", "include", "modulemeta", "eval", "system"];
    let code = without_strings(filter).unwrap_or_else(|| filter.to_owned());
    // The keys of an object.
    let code = ["{env:", "{ env:", ", env:", "{include,", "{include:", ", include:", ", include}"]
        .iter()
        .fold(code, |code, key| code.replace(key, " "));
    let mut words = code.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '.');
    // `.env` is a field, and `env.HOME` is not.
    !words.any(|word| {
        let name = word.split('.').next().unwrap_or_default();
        REACHES_OUT.contains(&name) || name.starts_with("load") || name == "strload"
    })
}

/// `None` where code could pass for a string: in an interpolation, after a comment, or after a
/// quote that yq takes as part of a name.
fn without_strings(filter: &str) -> Option<String> {
    if filter.contains("\\(") {
        return None;
    }
    let (mut code, mut rest) = (String::new(), filter.chars());
    while let Some(c) = rest.next() {
        match c {
            '"' if code.is_empty() || code.ends_with([' ', '(', '[', '{', ',', '=', '|', ':']) => loop {
                match rest.next()? {
                    '"' => break,
                    '\\' => drop(rest.next()),
                    _ => {}
                }
            },
            '"' | '#' => return None,
            c => code.push(c),
        }
    }
    Some(code)
}
