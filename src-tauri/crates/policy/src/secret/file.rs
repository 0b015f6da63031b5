//! Which files hold credentials: by their name and, where the name leaves it open, by their content.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use super::content::{is_commit, is_generated, is_public, is_real, shows_a_secret, without_public_blocks};
use super::unlisted::{
    SETTINGS_LANGUAGES, is_committed_key, is_unlisted_key, may_be_unlisted_key, names_settings,
};
use super::value::has_random_run;
use crate::words::{WordList, fold, is_among};
use crate::{Disk, FileKind};

/// These hold credentials whatever is in them today, and also before they exist.
const CERTAIN: &str = ".env .env.* .env-* .env_* .dev.vars .dev.vars.* id_rsa id_dsa id_ecdsa id_ed25519 id_*_sk .netrc _netrc \
    .git-credentials .pgpass .vault-token";
/// These hold credentials unless their content shows them to be public.
const LIKELY: &str = "*.env *.key *key*.pem *.p8 *.p12 *.pfx *.ppk *.jks *.keystore *.keytab *.kdbx *.tfstate *.tfstate.* \
    .htpasswd .vault_pass* .vault-pass* vault_pass* .secrets .secret *.secret service-account*.json service_account*.json \
    serviceaccount*.json *-service-account.json *-adminsdk-*.json client_secret*.json secrets.toml kubeconfig *.kubeconfig *.decrypt.private.php token.pickle";
/// These hold credentials if their content shows one.
const POSSIBLE: &str = "*.pem id_* *_rsa *_ed25519 *_ecdsa *_key *-key *_token *-token *_password *-password .token token.txt \
    password.txt *_password.txt *_token.txt *_key.txt *.asc *.ovpn .env* .flaskenv .npmrc .yarnrc .yarnrc.yml \
    bunfig.toml .bunfig.toml .claude.json hex.config .pypirc pip.conf .s3cfg .boto .sentryclirc .dockercfg .dockerconfigjson .terraformrc .my.cnf auth.json auth.toml \
    token.json tokens.json key.json *-key.json *_key.json *.tfvars *.tfvars.json database.yml gradle.properties local.properties \
    key.properties keystore.properties sentry.properties application-*.properties application-*.yml appsettings.*.json \
    local.settings.json nuget.config wp-config.php .mcp.json mcp.json settings.local.json mise.local.toml \
    .mise.local.toml *.private.env.json *.publishsettings rclone.conf settings.local.php app_local.php env.php \
    application.properties application.yml application.yaml application-*.yaml appsettings.json parameters.yml \
    cypress.env.json env.json env.yml env.yaml env.local env.production *.env.local env.sh setenv.sh secrets.sh .secrets.* \
    secrets.xcconfig secrets.plist *compose.override.yml *compose.override.yaml sftp.json sftp-config.json kubeconfig.* \
    k3s.yaml *accesskeys.csv rootkey.csv keys.txt opencode.json .aider.conf.yml *.pkrvars.hcl .gitconfig .renviron wg*.conf \
    .wgetrc .myclirc *.private *.priv *.key.txt *.pem.txt claude_desktop_config.json .runtimeconfig.json acme.json .clasprc.json \
    profiles.yml vault.yml vault.yaml settings.local.yml env env.txt apikey* api-key* api_key* kaggle.json *cookies.txt \
    ormconfig.json launch.json launchsettings.json inventory.ini tfplan.json set_env.sh odbc.ini \
    cookiejar cookie.txt storagestate.json config.local.* *.postman_environment.json";
/// Source files that are kept out of git to hold secrets.
const POSSIBLE_SOURCE: &str = "local_settings.py *.secret.exs";
/// A project's builds and tests take their settings from these, and may be allowed to read them.
const ENV_FILES: &str = ".env .env.* .env-* .env_* *.env *.env.* env.* .dev.vars .dev.vars.* .envrc .envrc.* .flaskenv master.key \
    database.yml *.properties application*.yml application*.yaml appsettings*.json local.settings.json local_settings.py \
    *.secret.exs secrets.toml wp-config.php settings.local.php app_local.php parameters.yml *mise.local.toml \
    settings.local.yml local.json production.json profiles.yml config.* *.local.*";
/// Without one of these a package manager would go to another registry, so the sandbox only blanks their secrets.
const TOOL_SETTINGS: &str = ".npmrc .yarnrc .yarnrc.yml bunfig.toml nuget.config pip.conf";
/// Every Android project has this key, and it signs nothing that counts. A scanner's baseline has only hashes, and
/// React Native's file only the path of Node.
pub(super) const PUBLIC_NAMES: &str = "debug.keystore .secrets.baseline .xcode.env";
const TRANSLATION_FOLDERS: &str = "locales locale i18n l10n lang langs translations messages";
/// In the name of a file of data, these words make it one of [`POSSIBLE`].
const TELLING_WORDS: &[&str] =
    &["secret", "credential", "creds", "password", "service-account", "service_account"];
pub(super) const DATA_EXTENSIONS: &str = "json yml yaml toml ini cfg conf properties txt xml csv";
const BACKUP_ENDINGS: &[&str] =
    &["~", ".bak", ".backup", ".old", ".orig", ".save", ".swp", ".copy", ".gz", ".bz2", ".xz", ".zst"];
const SAMPLE_WORDS: &str = "example examples sample template tpl tmpl dist defaults schema pub";
/// `.env.d.ts` and `.env.md` are about one.
const SOURCE_EXTENSIONS: &str = "ts tsx mts cts js jsx mjs cjs map py pyi pyc rb go rs java kt kts scala swift c h cc cpp hpp \
    cs m mm ex exs erl hs lua zig dart vue svelte astro css scss less html md mdx rst proto graphql png jpg svg o d rlib rmeta class";
/// Files that are [`POSSIBLE`] by the folder that they are in. A remote's URL may have a token in it.
const IN_FOLDERS: &[(&str, &str)] = &[
    (".git", "config"),
    (".bundle", "config"),
    (".kube", "config"),
    (".docker", "config.json"),
    ("pnpm", "rc"),
    ("go", "env"),
    ("git", "config"),
    (".ssh", "*"),
    ("ssh", "*"),
    ("keys", "*"),
    ("instance", "config.cfg"),
    ("config", "local.json"),
    ("config", "production.json"),
    (".auth", "*"),
    (".codex", "config.toml"),
    (".gemini", "settings.json"),
    (".m2", "settings.xml"),
    ("helm", "repositories.yaml"),
    ("pgcli", "config"),
    (".continue", "config.yaml"),
    ("secrets", "*"),
    (".secrets", "*"),
    ("credentials", "*"),
    ("cache", "config.php"),
];
const TEST_FOLDERS: &str = "test tests __tests__ spec specs e2e testdata test-data test_data testing fixture fixtures \
    __fixtures__ *-fixtures *_fixtures test-resources testcerts example examples sample samples mocks __mocks__";
const TEST_FILES: &str = ".env.test .env.testing .env.ci test.env";
/// What is below these was published by somebody else.
const PACKAGE_FOLDERS: &str = "node_modules site-packages dist-packages vendor";

/// How much a file's name says.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Evidence {
    Possible,
    Likely,
    Certain,
}

/// `None` if a file of this name is no credential file, whatever it holds. A search asks about every name.
pub(crate) fn evidence(name: &str) -> Option<Evidence> {
    let name = fold(name);
    let name = without_backup_ending(&name);
    listed(name).filter(|_| !is_named_sample(name) && !is_among(PUBLIC_NAMES, name))
}

/// What the lists say of a folded name, though it may be a sample's.
pub(super) fn listed(name: &str) -> Option<Evidence> {
    static LISTS: LazyLock<[WordList; 4]> =
        LazyLock::new(|| [SOURCE_EXTENSIONS, CERTAIN, LIKELY, POSSIBLE].map(WordList::new));
    let [source, certain, likely, possible] = &*LISTS;
    if extension(name).is_some_and(|extension| source.has(extension)) {
        let is_settings = name.ends_with("_settings.py") || name.ends_with(".exs");
        return (is_settings && is_among(POSSIBLE_SOURCE, name)).then_some(Evidence::Possible);
    }
    let is_telling = || TELLING_WORDS.iter().any(|word| name.contains(word)) && is_data(name);
    if certain.has(name) {
        Some(Evidence::Certain)
    } else if likely.has(name) {
        Some(Evidence::Likely)
    } else {
        (possible.has(name) || is_telling() || is_downloaded_key(name)).then_some(Evidence::Possible)
    }
}

pub(super) fn without_backup_ending(name: &str) -> &str {
    // Emacs saves `.env` as `#.env#`.
    let name = name.strip_prefix('#').and_then(|name| name.strip_suffix('#')).unwrap_or(name);
    BACKUP_ENDINGS.iter().find_map(|end| name.strip_suffix(end)).unwrap_or(name)
}

/// A `.local` file is the person's own copy, whatever it was copied from.
pub(super) fn is_named_sample(name: &str) -> bool {
    name.split(['.', '-', '_']).any(|word| is_among(SAMPLE_WORDS, word)) && extension(name) != Some("local")
}

pub(super) fn extension(name: &str) -> Option<&str> {
    name.rsplit_once('.').filter(|(stem, _)| !stem.is_empty()).map(|(_, extension)| extension)
}

fn is_data(name: &str) -> bool {
    extension(name).is_none_or(|extension| is_among(DATA_EXTENSIONS, extension))
}

/// Whether `globs` take only source files, in languages that nobody keeps secret settings in.
pub(crate) fn takes_no_credential(globs: &[String]) -> bool {
    let takes_settings = |glob: &String| {
        let endings = extension(glob).unwrap_or_default().trim_matches(['{', '}']);
        endings.split(',').any(|ending| ending == "exs" || is_among(SETTINGS_LANGUAGES, ending))
    };
    is_only_source(globs) && !globs.iter().any(takes_settings)
}

/// Whether there are `globs`, and they take only source files.
pub(crate) fn is_only_source(globs: &[String]) -> bool {
    let takes_source = |glob: &String| {
        let endings = extension(glob).map(|ending| ending.trim_matches(['{', '}']));
        endings.is_some_and(|endings| {
            endings
                .split(',')
                .all(|ending| SOURCE_EXTENSIONS.split_whitespace().any(|source| source == ending))
        }) && glob.split_once('{').is_none_or(|(_, choices)| !choices.contains('.'))
    };
    !globs.is_empty() && globs.iter().all(takes_source)
}

/// Google names the key of a service account `project-0123456789ab.json`.
fn is_downloaded_key(name: &str) -> bool {
    let id = name.strip_suffix(".json").and_then(|stem| stem.rsplit_once('-')).map(|(_, id)| id);
    id.is_some_and(|id| id.len() == 12 && id.bytes().all(|byte| byte.is_ascii_hexdigit()))
}

fn evidence_in(folder: &Path, name: &OsStr) -> Option<Evidence> {
    let name = name.to_string_lossy();
    let is_here = |(own, wanted): &(&str, &str)| {
        folder.as_os_str().as_encoded_bytes().ends_with(own.as_bytes())
            && folder.ends_with(own)
            && (name == *wanted || (*wanted == "*" && is_data(&name) && !name.starts_with('.')))
    };
    let is_below = |names| folder.iter().any(|above| is_among(names, &above.to_string_lossy()));
    let of_submodule = || name == "config" && is_below(".git");
    match evidence(&name) {
        // A branch may be called `fix/reset-password`, and a translation says "Passwort".
        Some(Evidence::Possible) if is_below(".git") || is_below(TRANSLATION_FOLDERS) => None,
        Some(found) => Some(found),
        None => (IN_FOLDERS.iter().any(is_here)
            || of_submodule()
            || (name.starts_with('.') && (is_below(".envs") || folder.ends_with("env"))))
        .then_some(Evidence::Possible),
    }
}

/// Whether the file `name` in `folder` is named like one that holds credentials. It looks at no disk.
#[must_use]
pub fn may_hold_credentials(folder: &Path, name: &OsStr) -> bool {
    evidence_in(folder, name).is_some()
}

/// Whether a file at `path` could hold credentials, under a listed name or any other. It looks at no disk.
pub(crate) fn is_worth_reading(path: &Path) -> bool {
    path.parent()
        .zip(path.file_name())
        .is_some_and(|(folder, name)| may_hold_credentials(folder, name) || may_be_unlisted_key(name))
}

/// Whether the file at `path` holds credentials. The places in the home folder are listed apart.
#[must_use]
pub fn holds_credentials(path: &Path, disk: &dyn Disk) -> bool {
    let evidence = path.parent().zip(path.file_name()).and_then(|(folder, name)| evidence_in(folder, name));
    evidence.map_or_else(|| is_unlisted_key(path, disk), |evidence| is_credential_by(evidence, path, disk))
}

/// As [`holds_credentials`], for a caller that knows how much the file's name says.
pub(crate) fn is_credential_by(evidence: Evidence, path: &Path, disk: &dyn Disk) -> bool {
    match disk.entry(path) {
        // A virtual environment is often called `.env`.
        FileKind::Folder => return false,
        FileKind::Missing => return evidence == Evidence::Certain,
        FileKind::File | FileKind::Link(_) | FileKind::Unknown => {}
    }
    let Some(content) = disk.text(path) else { return true };
    // Outside git, a long random word in a file of such a name is one, whatever it is called.
    let has_key = || {
        let is_key = |word: &str| word.len() >= 32 && has_random_run(word) && !is_commit(word);
        !path.ends_with("config")
            && !content.contains('\0')
            && without_public_blocks(&content).split(|c: char| !c.is_ascii_alphanumeric()).any(is_key)
    };
    if evidence == Evidence::Possible && !shows_a_secret(&content, &is_real) && !has_key() {
        return false;
    }
    if let Some(published) = in_package(path).or_else(|| disk.tracked_as(path)) {
        return publishes_a_secret(&published, evidence, &content);
    }
    evidence != Evidence::Likely || shows_a_secret(&content, &is_real) || !is_public(&content)
}

/// Whether a version of a file that git has stored holds credentials. `name` is its path in the repository.
pub(crate) fn held_credentials(name: &Path, content: &str) -> bool {
    let evidence = name.parent().zip(name.file_name()).and_then(|(folder, name)| evidence_in(folder, name));
    evidence.map_or_else(
        || is_committed_key(name, content),
        |evidence| publishes_a_secret(&in_package(name).unwrap_or(name.into()), evidence, content),
    )
}

/// What is committed or published is a secret only if it plainly shows one, and among tests not even then.
fn publishes_a_secret(name: &Path, evidence: Evidence, content: &str) -> bool {
    let is_key_store = evidence == Evidence::Likely && content.contains('\0');
    !is_for_tests(name) && (is_key_store || shows_a_secret(content, &is_generated))
}

pub(super) fn is_for_tests(path: &Path) -> bool {
    path.iter().any(|name| {
        let name = name.to_string_lossy().to_lowercase();
        is_among(TEST_FOLDERS, &name) || is_among(TEST_FILES, &name)
    })
}

/// The file's path in the installed package that it is part of.
pub(super) fn in_package(path: &Path) -> Option<PathBuf> {
    let is_store = |above: &&Path| {
        above.file_name().is_some_and(|name| is_among(PACKAGE_FOLDERS, &name.to_string_lossy()))
    };
    Some(path.strip_prefix(path.ancestors().skip(2).find(is_store)?).ok()?.to_owned())
}

#[must_use]
pub fn is_env_file(name: &OsStr) -> bool {
    let name = name.to_string_lossy();
    let name = fold(&name);
    is_among(ENV_FILES, &name) || names_settings(&name)
}

#[must_use]
pub fn is_tool_settings(path: &Path) -> bool {
    is_among(TOOL_SETTINGS, &fold(&path.file_name().unwrap_or_default().to_string_lossy()))
        || path.ends_with(".bundle/config")
}
