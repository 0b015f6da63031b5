//! The Settings window's commands. Each is also named in `commands.txt`, which grants it.

mod activity;
mod agents;
mod classifier;
mod desktop;
mod file;
mod picker;
mod projects;
mod remotes;
mod rules;
mod sandbox;
mod session;
mod team;
mod undo;
mod workbench;

use tauri::ipc::Invoke;
use tauri::{AppHandle, Manager};

use crate::error::Result;
use crate::host::Host;

pub fn handler() -> impl Fn(Invoke) -> bool + Send + Sync + 'static {
    tauri::generate_handler![
        activity::activity,
        activity::activity_summary,
        activity::export_activity,
        activity::clear_activity,
        activity::keep_activity,
        agents::agents,
        agents::plan_wiring,
        agents::apply_wiring,
        agents::preview_import,
        agents::apply_import,
        classifier::has_classifier_key,
        classifier::set_classifier_key,
        classifier::delete_classifier_key,
        classifier::test_classifier,
        desktop::starts_at_login,
        desktop::set_start_at_login,
        desktop::shortcut_problem,
        desktop::quit,
        file::load_settings,
        file::restore_settings,
        file::set_setting,
        file::add_item,
        file::remove_item,
        file::undo,
        picker::choose_path,
        projects::known_projects,
        projects::projects,
        projects::add_project,
        projects::set_variable,
        projects::usual_hosts,
        projects::reveal_variable,
        projects::delete_variable,
        projects::preview_dotenv,
        projects::import_dotenv,
        projects::skills,
        remotes::remotes,
        remotes::add_remote,
        remotes::remove_remote,
        remotes::retry_remotes,
        rules::edit_rules,
        rules::rule_hits,
        rules::rule_shadows,
        rules::rule_secrets,
        rules::guards,
        rules::suggestions,
        rules::rules_for,
        rules::read_rules,
        rules::export_rules,
        sandbox::sandbox_self_test,
        sandbox::describe_sandbox,
        sandbox::background_commands,
        sandbox::stop_background_command,
        session::waiting,
        session::approvals,
        session::revoke_approval,
        session::revoke_all_approvals,
        session::planned,
        session::clear_planned,
        session::trial,
        session::end_trials,
        team::team_rules,
        team::review_team_rules,
        team::withdraw_team_review,
        undo::undo_calls,
        undo::undo_plan,
        undo::undo_diff,
        undo::undo_call,
        undo::undo_store_size,
        undo::clear_undo_store,
        workbench::explain,
        workbench::check_edit,
        workbench::preview_rules,
        workbench::stop_preview,
    ]
}

pub fn setup(app: &AppHandle) {
    app.manage(workbench::WantedPreview::default());
}

/// Does a command's work on a thread where it may block, so that neither window waits for it.
async fn work<T: Send + 'static>(
    app: AppHandle,
    job: impl FnOnce(&Host) -> Result<T> + Send + 'static,
) -> Result<T> {
    tauri::async_runtime::spawn_blocking(move || job(&app.state::<Host>())).await?
}

#[cfg(test)]
pub fn export_types(config: &ts_rs::Config) -> std::result::Result<(), ts_rs::ExportError> {
    macro_rules! export {
        ($($root:ty,)+) => { $(<$root as ts_rs::TS>::export_all(config)?;)+ };
    }
    export![
        activity::ActivitySummary,
        agents::Wiring,
        file::SettingsView,
        picker::Wanted,
        projects::ProjectView,
        projects::DotenvPreview,
        rules::SavedEdit,
        team::TeamView,
        workbench::Tried,
        sayso_agents::AgentStatus,
        sayso_agents::ConnectionPlan,
        sayso_agents::ImportPreview,
        sayso_agents::ImportSource,
        sayso_gate::Approval,
        sayso_runner::Background,
        sayso_gate::Planned,
        sayso_gate::RemoteStatus,
        sayso_gate::Suggestion,
        sayso_gate::UndoPlan,
        sayso_gate::Undone,
        sayso_policy::GuardInfo,
        sayso_policy::RuleEdit,
        sayso_runner::SandboxDescription,
        sayso_runner::self_test::SelfTest,
        sayso_store::ExportFormat,
        sayso_store::Page,
        sayso_store::Query,
        sayso_store::Restore,
        sayso_store::RuleHits,
        sayso_store::Skill,
    ];
    Ok(())
}
