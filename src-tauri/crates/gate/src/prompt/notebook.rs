//! Finds the cell of a Jupyter notebook that an edit is about.

use serde::Deserialize;

#[derive(Deserialize)]
struct Notebook {
    cells: Vec<Cell>,
}

#[derive(Deserialize)]
struct Cell {
    id: Option<String>,
    source: NotebookSource,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum NotebookSource {
    Text(String),
    Lines(Vec<String>),
}

/// The cell's number, counting from 1, and its source. Agents call a cell that has no id `cell-0`,
/// `cell-1` and so on.
pub(super) fn cell(notebook: &str, id: &str) -> Option<(usize, String)> {
    let cells = serde_json::from_str::<Notebook>(notebook).ok()?.cells;
    let by_id = cells.iter().position(|cell| cell.id.as_deref() == Some(id));
    let index = by_id.or_else(|| id.strip_prefix("cell-")?.parse().ok())?;
    let source = match cells.into_iter().nth(index)?.source {
        NotebookSource::Text(text) => text,
        NotebookSource::Lines(lines) => lines.concat(),
    };
    Some((index + 1, source))
}
