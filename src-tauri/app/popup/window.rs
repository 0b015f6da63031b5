//! The popup's size and place: as tall as its content, in the top corner of the screen in use.

use tauri::utils::config::BackgroundThrottlingPolicy;
use tauri::{AppHandle, LogicalPosition, LogicalSize, Monitor, WebviewWindow};

use crate::desktop::platform;
use crate::windows::{self, POPUP};

const WIDTH: f64 = 540.0;
const MIN_HEIGHT: f64 = 160.0;
const MARGIN: f64 = 16.0;

pub fn create(app: &AppHandle) -> tauri::Result<WebviewWindow> {
    platform::build_popup(
        windows::builder(app, POPUP, "popup.html")
            .title("Sayso request")
            .inner_size(WIDTH, MIN_HEIGHT)
            .visible(false)
            .focused(false)
            .resizable(false)
            .minimizable(false)
            .maximizable(false)
            .always_on_top(true)
            .visible_on_all_workspaces(true)
            .accept_first_mouse(true)
            .background_throttling(BackgroundThrottlingPolicy::Disabled),
    )
}

/// `shape` is the content's height over its width, which holds at any zoom. Only the bottom edge
/// moves, so that no button slides under the pointer. Returns the tallest shape that the screen holds.
pub fn fit(window: &WebviewWindow, shape: f64, appearing: bool) -> tauri::Result<Option<f64>> {
    let monitor = if appearing { monitor_in_use(window) } else { window.current_monitor()? };
    let mut room = None;
    if let Some(monitor) = monitor {
        let (area, scale) = (monitor.work_area(), monitor.scale_factor());
        let (corner, size) = (area.position.to_logical::<f64>(scale), area.size.to_logical::<f64>(scale));
        room = Some(size.height - 2.0 * MARGIN);
        if appearing {
            let left = corner.x + (size.width - WIDTH - MARGIN).max(0.0);
            window.set_position(LogicalPosition::new(left, corner.y + MARGIN))?;
        }
    }
    let height = (shape * WIDTH).round().min(room.unwrap_or(f64::INFINITY)).max(MIN_HEIGHT);
    window.set_size(LogicalSize::new(WIDTH, height))?;
    if appearing {
        platform::show_popup(window)?;
    }
    Ok(room.map(|room| room / WIDTH))
}

fn monitor_in_use(window: &WebviewWindow) -> Option<Monitor> {
    let pointer = window.cursor_position().ok();
    let under_pointer = pointer.and_then(|at| window.monitor_from_point(at.x, at.y).ok()?);
    under_pointer.or_else(|| window.available_monitors().ok()?.into_iter().next())
}
