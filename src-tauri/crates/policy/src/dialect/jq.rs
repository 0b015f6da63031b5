//! jq and yq filters, which can print the environment and load other files.

pub(crate) fn only_filters(filter: &str) -> bool {
    const REACHES_OUT: &[&str] =
        &["env", "ENV", "strenv", "envsubst", "import", "include", "modulemeta", "eval", "system"];
    let mut words = filter.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '.');
    // `.env` is a field, and `env.HOME` is not.
    !words.any(|word| {
        let name = word.split('.').next().unwrap_or_default();
        REACHES_OUT.contains(&name) || name.starts_with("load") || name == "strload"
    })
}
