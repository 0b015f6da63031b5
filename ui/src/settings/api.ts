// The commands of src-tauri/app/settings, typed.

import type { ActivitySummary } from "../generated/ActivitySummary";
import type { Agent } from "../generated/Agent";
import type { AgentStatus } from "../generated/AgentStatus";
import type { Answer } from "../generated/Answer";
import type { Approval } from "../generated/Approval";
import type { Background } from "../generated/Background";
import type { Classification } from "../generated/Classification";
import type { ConnectionPlan } from "../generated/ConnectionPlan";
import type { DotenvPreview } from "../generated/DotenvPreview";
import type { Entry } from "../generated/Entry";
import type { ExportFormat } from "../generated/ExportFormat";
import type { FileChange } from "../generated/FileChange";
import type { GuardInfo } from "../generated/GuardInfo";
import type { ImportPreview } from "../generated/ImportPreview";
import type { ImportSource } from "../generated/ImportSource";
import type { Note } from "../generated/Note";
import type { Page } from "../generated/Page";
import type { Planned } from "../generated/Planned";
import type { Preview } from "../generated/Preview";
import type { ProjectView } from "../generated/ProjectView";
import type { Query } from "../generated/Query";
import type { RemoteStatus } from "../generated/RemoteStatus";
import type { Restore } from "../generated/Restore";
import type { Rule } from "../generated/Rule";
import type { RuleEdit } from "../generated/RuleEdit";
import type { RuleHits } from "../generated/RuleHits";
import type { SandboxDescription } from "../generated/SandboxDescription";
import type { SavedEdit } from "../generated/SavedEdit";
import type { SelfTest } from "../generated/SelfTest";
import type { SettingsView } from "../generated/SettingsView";
import type { Skill } from "../generated/Skill";
import type { Suggestion } from "../generated/Suggestion";
import type { TeamView } from "../generated/TeamView";
import type { Tried } from "../generated/Tried";
import type { UndoCall } from "../generated/UndoCall";
import type { Undone } from "../generated/Undone";
import type { UndoPlan } from "../generated/UndoPlan";
import type { UndoToken } from "../generated/UndoToken";
import type { Wanted } from "../generated/Wanted";
import type { Wiring } from "../generated/Wiring";
import { call, channel } from "../shared/backend";

export const loadSettings = (): Promise<SettingsView> => call("load_settings");
export const setSetting = (key: string, value: unknown): Promise<void> => call("set_setting", { key, value });
export const addItem = (key: string, item: string): Promise<UndoToken | null> => call("add_item", { key, item });
export const removeItem = (key: string, item: string): Promise<UndoToken | null> => call("remove_item", { key, item });
export const undo = (token: UndoToken): Promise<void> => call("undo", { token });
export const restoreSettings = (what: Restore): Promise<void> => call("restore_settings", { what });
export const choosePath = (wanted: Wanted, title: string): Promise<string | null> =>
  call("choose_path", { wanted, title });
export const startsAtLogin = (): Promise<boolean> => call("starts_at_login");
export const setStartAtLogin = (start: boolean): Promise<void> => call("set_start_at_login", { start });
export const shortcutProblem = (): Promise<string | null> => call("shortcut_problem");
export const quit = (): Promise<void> => call("quit");

export const waiting = (): Promise<number> => call("waiting");
export const approvals = (): Promise<Approval[]> => call("approvals");
export const revokeApproval = (id: number): Promise<void> => call("revoke_approval", { id });
export const revokeAllApprovals = (): Promise<void> => call("revoke_all_approvals");
export const planned = (): Promise<Planned[]> => call("planned");
export const clearPlanned = (): Promise<void> => call("clear_planned");
export const trial = (): Promise<Answer | null> => call("trial");
export const endTrials = (): Promise<void> => call("end_trials");

export const editRules = (edit: RuleEdit): Promise<SavedEdit> => call("edit_rules", { edit });
export const ruleHits = (): Promise<RuleHits[]> => call("rule_hits");
export const ruleSecrets = (): Promise<boolean[]> => call("rule_secrets");
export const ruleShadows = (): Promise<(number | null)[]> => call("rule_shadows");
export const guards = (): Promise<GuardInfo[]> => call("guards");
export const suggestions = (): Promise<Suggestion[]> => call("suggestions");
export const rulesFor = (entry: Entry): Promise<Rule[]> => call("rules_for", { entry });
export const readRules = (file: string): Promise<Rule[]> => call("read_rules", { file });
export const exportRules = (): Promise<string | null> => call("export_rules");
export const teamRules = (): Promise<TeamView[]> => call("team_rules");
export const reviewTeamRules = (project: string, hash: string): Promise<void> =>
  call("review_team_rules", { project, hash });
export const withdrawTeamReview = (project: string): Promise<void> => call("withdraw_team_review", { project });

export const explain = (command: string, project: string | null, teams: string[]): Promise<Tried> =>
  call("explain", { command, project, teams });
export const checkEdit = (edit: RuleEdit): Promise<Note[]> => call("check_edit", { edit });

export const knownProjects = (): Promise<string[]> => call("known_projects");
export const projects = (): Promise<ProjectView[]> => call("projects");
export const addProject = (folder: string): Promise<void> => call("add_project", { folder });
/** With `hosts` null, the variable keeps those that it has. */
export const setVariable = (project: string, name: string, value: string, secret: boolean, hosts: string[] | null): Promise<void> =>
  call("set_variable", { project, name, value, secret, hosts });
export const usualHosts = (name: string): Promise<string[]> => call("usual_hosts", { name });
export const revealVariable = (project: string, name: string): Promise<string> =>
  call("reveal_variable", { project, name });
export const deleteVariable = (project: string, name: string): Promise<void> =>
  call("delete_variable", { project, name });
export const previewDotenv = (project: string, file: string): Promise<DotenvPreview> =>
  call("preview_dotenv", { project, file });
export const importDotenv = (project: string, file: string, choices: Record<string, boolean>, bind: string[]): Promise<void> =>
  call("import_dotenv", { project, file, choices, bind });
export const skills = (): Promise<Skill[]> => call("skills");

export const backgroundCommands = (): Promise<Background[]> => call("background_commands");
export const stopBackgroundCommand = (id: number): Promise<void> => call("stop_background_command", { id });
export const sandboxSelfTest = (): Promise<SelfTest> => call("sandbox_self_test");
export const describeSandbox = (project: string | null): Promise<SandboxDescription> =>
  call("describe_sandbox", { project });

export const hasClassifierKey = (): Promise<boolean> => call("has_classifier_key");
export const setClassifierKey = (key: string): Promise<void> => call("set_classifier_key", { key });
export const deleteClassifierKey = (): Promise<void> => call("delete_classifier_key");
export const testClassifier = (): Promise<Classification> => call("test_classifier");

export const activity = (query: Query): Promise<Page> => call("activity", { query });
export const activitySummary = (): Promise<ActivitySummary> => call("activity_summary");
export const exportActivity = (query: Query, format: ExportFormat): Promise<number | null> =>
  call("export_activity", { query, format });
export const keepActivity = (days: number): Promise<void> => call("keep_activity", { days });
export const clearActivity = (): Promise<void> => call("clear_activity");

/** `machine` is the linked one that the call was made on, if it was not this one. */
export const undoCalls = (machine: string | undefined, calls: [number, string][]): Promise<UndoCall[]> =>
  call("undo_calls", { machine, calls });
export const undoPlan = (machine: string | undefined, id: number): Promise<UndoPlan> => call("undo_plan", { machine, id });
export const undoDiff = (machine: string | undefined, id: number, place: number): Promise<FileChange | null> =>
  call("undo_diff", { machine, id, place });
export const undoCall = (machine: string | undefined, id: number, force: boolean): Promise<Undone> =>
  call("undo_call", { machine, id, force });
export const undoStoreSize = (): Promise<number> => call("undo_store_size");
export const clearUndoStore = (): Promise<void> => call("clear_undo_store");

export const remotes = (): Promise<RemoteStatus[]> => call("remotes");
export const addRemote = (name: string, command: string): Promise<void> => call("add_remote", { name, command });
export const removeRemote = (name: string): Promise<void> => call("remove_remote", { name });
export const retryRemotes = (): Promise<void> => call("retry_remotes");

export const agents = (project: string | null): Promise<AgentStatus[]> => call("agents", { project });
export const planWiring = (agent: Agent, wiring: Wiring): Promise<ConnectionPlan> =>
  call("plan_wiring", { agent, wiring });
export const applyWiring = (agent: Agent, wiring: Wiring): Promise<void> => call("apply_wiring", { agent, wiring });
export const previewImport = (source: ImportSource, project: string | null): Promise<ImportPreview> =>
  call("preview_import", { source, project });
export const applyImport = (source: ImportSource, project: string | null, shown: ImportPreview): Promise<UndoToken | null> =>
  call("apply_import", { source, project, shown });

/** Reports what has been found so far, and at last the whole, until the returned function is called. */
export function previewRules(edit: RuleEdit, report: (found: Preview) => void, fail: (error: unknown) => void): () => void {
  let open = true;
  const progress = channel<Preview>((found) => open && report(found));
  call<Preview>("preview_rules", { edit, progress })
    .then((found) => open && report(found), (error: unknown) => open && fail(error))
    .finally(() => (open = false));
  return () => {
    if (open) void call("stop_preview", { channel: progress.id });
    open = false;
  };
}
