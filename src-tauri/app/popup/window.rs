//! The popup's size and place: as tall as its content, in the top corner of the screen in use.

use tauri::utils::config::BackgroundThrottlingPolicy;
use tauri::{
    AppHandle, LogicalPosition, LogicalSize, Monitor, PhysicalPosition, PhysicalRect, WebviewWindow,
};

use crate::desktop::platform;
use crate::labels::POPUP;
use crate::windows;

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
    let monitors = window.available_monitors().ok()?;
    let main = window.primary_monitor().ok().flatten();
    let main_scale = main.as_ref().or(monitors.first())?.scale_factor();
    let pointer = window.cursor_position().ok();
    let has_pointer = |monitor: &&Monitor| {
        let screen = PhysicalRect { position: *monitor.position(), size: *monitor.size() };
        pointer.is_some_and(|pointer| is_on(pointer, main_scale, screen, monitor.scale_factor()))
    };
    monitors.iter().find(has_pointer).or(monitors.first()).cloned()
}

/// The pointer comes in the main screen's pixels, and each screen in its own. Only points compare.
fn is_on(
    pointer: PhysicalPosition<f64>,
    main_scale: f64,
    screen: PhysicalRect<i32, u32>,
    scale: f64,
) -> bool {
    let at = pointer.to_logical::<f64>(main_scale);
    let (corner, size) = (screen.position.to_logical::<f64>(scale), screen.size.to_logical::<f64>(scale));
    (corner.x..corner.x + size.width).contains(&at.x) && (corner.y..corner.y + size.height).contains(&at.y)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_pointer_is_on_one_screen_when_a_retina_one_has_a_plain_one_beside_it() {
        let retina = (PhysicalRect { position: (0, 0).into(), size: (3024, 1964).into() }, 2.0);
        let plain = (PhysicalRect { position: (1512, 0).into(), size: (1920, 1080).into() }, 1.0);
        for (pointer, expected) in [((2000.0, 1000.0), [true, false]), ((6000.0, 2100.0), [false, true])] {
            assert_eq!(
                [retina, plain].map(|(screen, scale)| is_on(pointer.into(), 2.0, screen, scale)),
                expected
            );
        }
    }
}
