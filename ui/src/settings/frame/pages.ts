import Activity from "@lucide/svelte/icons/activity";
import BookOpen from "@lucide/svelte/icons/book-open";
import Bot from "@lucide/svelte/icons/bot";
import Box from "@lucide/svelte/icons/box";
import CheckCheck from "@lucide/svelte/icons/check-check";
import Folder from "@lucide/svelte/icons/folder";
import Gauge from "@lucide/svelte/icons/gauge";
import Globe from "@lucide/svelte/icons/globe";
import ListChecks from "@lucide/svelte/icons/list-checks";
import SlidersHorizontal from "@lucide/svelte/icons/sliders-horizontal";
import SquareTerminal from "@lucide/svelte/icons/square-terminal";
import type { Component } from "svelte";
import AccessPage from "../access/AccessPage.svelte";
import ProgramsPage from "../access/ProgramsPage.svelte";
import ActivityPage from "../activity/ActivityPage.svelte";
import AgentsPage from "../agents/AgentsPage.svelte";
import ApprovalsPage from "../approvals/ApprovalsPage.svelte";
import ClassifierPage from "../classifier/ClassifierPage.svelte";
import GeneralPage from "../general/GeneralPage.svelte";
import ProjectsPage from "../projects/ProjectsPage.svelte";
import RulesPage from "../rules/RulesPage.svelte";
import SandboxPage from "../sandbox/SandboxPage.svelte";
import SkillsPage from "../skills/SkillsPage.svelte";
import type { PageId } from "../state/navigation.svelte";

interface Page {
  name: string;
  icon: Component<{ size?: number }>;
  view: Component;
}

export const PAGES: Record<PageId, Page> = {
  general: { name: "General", icon: SlidersHorizontal, view: GeneralPage },
  activity: { name: "Activity", icon: Activity, view: ActivityPage },
  approvals: { name: "Approvals", icon: CheckCheck, view: ApprovalsPage },
  rules: { name: "Rules", icon: ListChecks, view: RulesPage },
  access: { name: "Web and files", icon: Globe, view: AccessPage },
  programs: { name: "Programs", icon: SquareTerminal, view: ProgramsPage },
  sandbox: { name: "Sandbox", icon: Box, view: SandboxPage },
  classifier: { name: "Classifier", icon: Gauge, view: ClassifierPage },
  agents: { name: "Agents", icon: Bot, view: AgentsPage },
  projects: { name: "Projects", icon: Folder, view: ProjectsPage },
  skills: { name: "Skills", icon: BookOpen, view: SkillsPage },
};

export const GROUPS: { title?: string; pages: PageId[] }[] = [
  { pages: ["general", "activity", "approvals"] },
  { title: "Permissions", pages: ["rules", "access", "programs", "sandbox", "classifier"] },
  { title: "Your setup", pages: ["agents", "projects", "skills"] },
];
