//! The expression of `find`, which can delete, write and start other programs.

use std::ops::Range;

use crate::arg::Arg;

const ALONE: &str = "! -not -a -and -print -print0 -prune -quit -empty -depth -d -xdev -mount -true -false \
    -readable -writable -executable -nouser -nogroup -daystart -noleaf -nowarn -ignore_readdir_race";
const WITH_VALUE: &str = "-type -xtype -path -ipath -wholename -iwholename -regex -iregex -regextype -lname -ilname \
    -maxdepth -mindepth -size -perm -user -group -uid -gid -links -inum -mtime -atime -ctime -Btime -mmin -amin \
    -cmin -Bmin -newer -anewer -cnewer -mnewer -Bnewer -used -fstype -flags";

#[derive(Debug, Default)]
pub(crate) struct Find {
    pub roots: Vec<Arg>,
    /// Every file that it acts on has a name like one of these. Empty if that is not certain.
    pub names: Vec<String>,
    pub follows_links: bool,
    pub deletes: bool,
    pub writes: Vec<Arg>,
    /// The words of each command, and whether it runs in the folder of each file.
    pub commands: Vec<(Range<usize>, bool)>,
    /// It prints more than paths.
    pub formats: bool,
    pub unknown: Option<String>,
}

fn is_one_of(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|known| known == word)
}

/// `-newermt`, and the same for each other pair of times.
fn compares_times(word: &str) -> bool {
    matches!(
        word.strip_prefix("-newer").map(str::as_bytes),
        Some([b'a' | b'B' | b'c' | b'm', b'a' | b'B' | b'c' | b'm' | b't'])
    )
}

impl Find {
    /// `words` starts with the program.
    pub fn parse(words: &[Arg]) -> Self {
        let mut find = Self::default();
        let mut at = 1;
        while let Some(option) = words.get(at).filter(|word| is_one_of("-H -L -P -E -s -x", &word.text)) {
            find.follows_links |= option.is("-L");
            at += 1;
        }
        while let Some(root) =
            words.get(at).filter(|word| !word.text.starts_with('-') && !word.is("(") && !word.is("!"))
        {
            find.unknown = find.unknown.or_else(|| root.may_be_flag().then(|| root.text.clone()));
            find.roots.push(root.clone());
            at += 1;
        }
        if find.roots.is_empty() {
            find.roots.push(Arg::known("."));
        }
        find.expression(words, at);
        find
    }

    fn expression(&mut self, words: &[Arg], mut at: usize) {
        let text = |at: usize| words.get(at).map_or("", |word| word.text.as_str());
        let is_name = |at: usize| {
            is_one_of("-name -iname", text(at)) && !is_one_of("! -not", text(at.saturating_sub(1)))
        };
        let (mut by_name, mut acted, mut pruned, mut depth) = (true, false, false, 0_usize);
        // Where the latest test of a name stood. The value of another test may look like one.
        let mut last_name = None;
        while let Some(word) = words.get(at) {
            let value = words.get(at + 1);
            // With no value, `-name $(seq 0) -name -delete` deletes.
            if let Some(value) = value.filter(|value| value.is_many()) {
                self.unknown = Some(value.text.clone());
            }
            match word.text.as_str() {
                "-name" | "-iname" => {
                    last_name = Some(at).filter(|at| is_name(*at));
                    by_name &= !acted && value.is_some_and(Arg::is_known);
                    self.names.extend(value.filter(|_| is_name(at)).map(|name| name.text.clone()));
                    at += 1;
                }
                // What is pruned does not get to the actions that follow.
                "-o" | "-or" if text(at - 1) == "-prune" && depth == 0 && !acted => {
                    self.names.clear();
                    (by_name, pruned) = (true, true);
                }
                "(" => depth += 1,
                ")" => depth = depth.saturating_sub(1),
                "-o" | "-or" | "," => {
                    by_name &=
                        word.text != "," && last_name.is_some_and(|last| last + 2 == at) && is_name(at + 1)
                }
                "-exec" | "-ok" | "-execdir" | "-okdir" => {
                    let ends =
                        |end: &usize| text(*end) == ";" || (text(*end) == "+" && text(end - 1) == "{}");
                    let end = (at + 1..words.len()).find(ends).unwrap_or(words.len());
                    // An unknown word may be the `;`, and then what follows is find's again.
                    let open = words
                        .get(at..end)
                        .unwrap_or_default()
                        .iter()
                        .rev()
                        .skip(2)
                        .find(|word| word.may_be_flag());
                    self.unknown = self.unknown.take().or(open.map(|word| word.text.clone()));
                    self.commands.push((at + 1..end, word.text.ends_with("dir")));
                    (at, acted, self.formats) = (end, true, true);
                }
                "-delete" => (self.deletes, acted) = (true, true),
                "-follow" => self.follows_links = true,
                "-ls" => self.formats = true,
                "-printf" => (at, self.formats) = (at + 1, true),
                "-fprint" | "-fprint0" | "-fls" | "-fprintf" => {
                    self.writes.extend(value.cloned());
                    // The file may be `/dev/stdout`.
                    self.formats = true;
                    at += if word.is("-fprintf") { 2 } else { 1 };
                }
                known if is_one_of(WITH_VALUE, known) || compares_times(known) => at += 1,
                known if is_one_of(ALONE, known) => {
                    acted |= known.starts_with("-print");
                    by_name &= !(is_one_of("! -not", known) && is_one_of("( ! -not", text(at + 1)));
                }
                other => self.unknown = Some(other.to_owned()),
            }
            at += 1;
        }
        if !by_name || (pruned && !acted) {
            self.names.clear();
        }
    }
}
