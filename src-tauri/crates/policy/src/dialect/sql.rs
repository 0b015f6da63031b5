//! Tells whether SQL throws rows away. It reads words and not a grammar, so that one reader serves
//! every database, and CQL and Cypher too.

/// What `DROP` may take without losing a row, unless it cascades.
const DEFINITIONS: &str = "index view materialized function procedure routine aggregate trigger event constraint \
    default not policy rule primary foreign key check temporary identity expression type domain extension cast \
    operator statistics publication prepare";
/// After these, `DELETE` or `UPDATE` names an event, a lock or a right: `ON DELETE CASCADE`.
const BEFORE_A_MENTION: &str = "as on before after of or for do key then , . =";
/// A statement that starts so only speaks of others.
const MENTIONS: &str = "grant revoke deny show comment help \\h \\help \\echo .print";
/// With one of these, a string may be run as a statement.
const RUNS_STRINGS: &str = "execute exec sp_executesql prepare \\gexec";

#[derive(Default)]
struct Text {
    /// In lower case. A string or a quoted name is one `"`.
    words: Vec<String>,
    strings: Vec<String>,
}

pub(crate) fn destroys(sql: &str) -> bool {
    // Databases differ on whether a backslash keeps a string open.
    [false, true].into_iter().any(|escapes| {
        let text = Text::read(sql, escapes);
        let runs_strings = text.words.iter().any(|word| is_in(RUNS_STRINGS, word));
        text.destroys()
            || (runs_strings
                && text.strings.iter().any(|string| Text::read(&format!("{string} x"), escapes).destroys()))
    })
}

fn is_in(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|listed| listed == word)
}

fn is_name(word: &str) -> bool {
    word.starts_with(|c: char| c.is_alphabetic() || "\"_[$%:{…".contains(c))
}

impl Text {
    fn read(sql: &str, escapes: bool) -> Self {
        let (mut text, mut rest) = (Self::default(), sql);
        while let Some(first) = rest.chars().next() {
            let after = rest.get(first.len_utf8()..).unwrap_or_default();
            let past = |end: &str| rest.split_once(end).map_or("", |(_, rest)| rest);
            rest = match first {
                _ if first.is_whitespace() => after,
                '-' if after.starts_with('-') => past("\n"),
                // MySQL runs what is in `/*! … */`.
                '/' if after.starts_with('*') && !after.starts_with("*!") => past("*/"),
                '\'' | '"' | '`' => text.quoted(first, after, escapes),
                _ => {
                    let in_word = |c: char| c.is_alphanumeric() || "_.".contains(c);
                    let goes_on = in_word(first) || first == '\\';
                    let tail = if goes_on { after.trim_start_matches(in_word) } else { after };
                    text.words.push(rest.get(..rest.len() - tail.len()).unwrap_or_default().to_lowercase());
                    tail
                }
            };
        }
        text
    }

    /// Takes what stands before the closing `quote`, and returns the rest.
    fn quoted<'t>(&mut self, quote: char, text: &'t str, escapes: bool) -> &'t str {
        let mut escaped = false;
        let closes = |c: char| {
            let was_escaped = escaped;
            escaped = escapes && c == '\\' && !was_escaped;
            c == quote && !was_escaped
        };
        let (inside, rest) = text.split_once(closes).unwrap_or((text, ""));
        self.words.push("\"".to_owned());
        self.strings.push(inside.to_owned());
        rest
    }

    fn destroys(&self) -> bool {
        let words: Vec<&str> = self.words.iter().map(String::as_str).collect();
        words.split(|word| *word == ";").any(statement_destroys)
    }
}

fn statement_destroys(words: &[&str]) -> bool {
    let Some(first) = words.first() else { return false };
    if is_in(MENTIONS, first)
        || (*first == "explain" && !words.iter().any(|word| is_in("analyze analyse", word)))
    {
        return false;
    }
    let last = |wanted: &str| words.iter().rposition(|word| *word == wanted);
    let (cascade, set) = (last("cascade"), last("set"));
    let takes_all = |at: &usize| matches!(words.get(at + 1..), Some(["true" | "1"] | ["1", "=", "1"]));
    let filter = last("where").filter(|at| !takes_all(at));
    words.iter().enumerate().any(|(at, word)| {
        let before = at.checked_sub(1).and_then(|at| words.get(at)).unwrap_or(&"");
        let Some(next) = words.get(at + 1).filter(|next| is_name(next)) else { return false };
        let is_verb = || !is_in(BEFORE_A_MENTION, before) || (*before == "then" && *next == "from");
        match *word {
            "drop" => *before != "commit" && (!is_in(DEFINITIONS, next) || cascade > Some(at)),
            "truncate" => is_verb() || *before == "then",
            "delete" => is_verb(),
            "update" => is_verb() && set > Some(at) && filter < Some(at),
            "replace" => *before == "or" && is_in("table database schema", next),
            "overwrite" => *before == "insert",
            _ => false,
        }
    })
}

#[cfg(test)]
mod tests {
    use super::destroys;

    #[test]
    fn a_statement_that_loses_rows_destroys() {
        for sql in [
            "DROP TABLE orders",
            "select 1; drop\n  schema public cascade;",
            "-- tidy up\nDROP/**/DATABASE `shop`",
            "TRUNCATE \"Orders\"",
            "delete from orders where id = 1",
            "WITH gone AS (DELETE FROM orders RETURNING id) SELECT count(*) FROM gone",
            "ALTER TABLE orders DROP total",
            "DROP TYPE mood CASCADE",
            "UPDATE orders SET total = 0",
            "UPDATE orders SET total = 0 WHERE 1=1",
            "EXPLAIN ANALYZE DELETE FROM orders",
            "DO $$ BEGIN EXECUTE 'DROP TABLE ' || name; END $$",
            "SELECT 'a\\'; DROP TABLE orders",
            "SELECT 'it\\'s'; DROP TABLE orders",
            "/*!40000 DROP DATABASE shop */",
            "CREATE OR REPLACE TABLE orders (id int)",
            "MATCH (n) DETACH DELETE n",
        ] {
            assert!(destroys(sql), "{sql}");
        }
    }

    #[test]
    fn a_mention_or_a_definition_does_not() {
        for sql in [
            "SELECT * FROM log WHERE query LIKE '%DROP TABLE%'",
            "SELECT 1 -- DROP TABLE orders",
            "SELECT truncate(total, 2), deleted_at, o.delete FROM orders o",
            "SELECT * FROM orders FOR UPDATE",
            "EXPLAIN DELETE FROM orders",
            "GRANT SELECT, DELETE, TRUNCATE ON orders TO app",
            "CREATE TABLE a (b int REFERENCES c ON DELETE CASCADE ON UPDATE SET NULL)",
            "CREATE TEMP TABLE a ON COMMIT DROP AS SELECT 1",
            "INSERT INTO a VALUES ('delete from b') ON CONFLICT (id) DO UPDATE SET n = 1",
            "UPDATE orders SET total = 0 WHERE id = 1",
            "DROP INDEX orders_total",
            "ALTER TABLE orders ALTER total DROP NOT NULL",
            "PRAGMA wal_checkpoint(TRUNCATE)",
            "\\h DROP TABLE",
            "drop_tables.sql",
        ] {
            assert!(!destroys(sql), "{sql}");
        }
    }
}
