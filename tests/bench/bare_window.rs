//! A bare one-window Tauri app, for the benchmarks to compare with. It prints `painted` once its
//! window is drawn. For each line of input it then opens another window, prints the milliseconds
//! until that is drawn, and closes it.

use std::sync::mpsc;
use std::time::Instant;

use tauri::http::Response;
use tauri::{AppHandle, WebviewUrl, WebviewWindow, WebviewWindowBuilder};

/// Tells of its first frame as the popup does, but through its title.
const PAGE: &str = r#"<!doctype html><p>Hello</p>
<script>requestAnimationFrame(() => setTimeout(() => (document.title = "painted")))</script>"#;

type Failure = Box<dyn std::error::Error>;

fn main() -> tauri::Result<()> {
    tauri::Builder::default()
        .register_uri_scheme_protocol("bare", |_, _| {
            let page = Response::builder().header("content-type", "text/html");
            page.body(PAGE.as_bytes()).unwrap_or_default()
        })
        .setup(|app| {
            let app = app.handle().clone();
            std::thread::spawn(move || {
                let failure = open_on_request(&app).err();
                failure.iter().for_each(|failure| eprintln!("error: {failure}"));
                app.exit(failure.is_some().into());
            });
            Ok(())
        })
        .run(tauri::generate_context!())
}

fn open_on_request(app: &AppHandle) -> Result<(), Failure> {
    open(app, "first")?;
    println!("painted");
    for (number, _) in std::io::stdin().lines().enumerate() {
        let start = Instant::now();
        let window = open(app, &format!("next{number}"))?;
        println!("{} ms", start.elapsed().as_secs_f64() * 1000.0);
        window.destroy()?;
    }
    Ok(())
}

fn open(app: &AppHandle, label: &str) -> Result<WebviewWindow, Failure> {
    let (painted, wait) = mpsc::channel();
    let window =
        WebviewWindowBuilder::new(app, label, WebviewUrl::CustomProtocol("bare://localhost".parse()?))
            .inner_size(560.0, 400.0)
            .on_document_title_changed(move |_, title| drop(painted.send(title)))
            .build()?;
    while wait.recv()? != "painted" {}
    Ok(window)
}
