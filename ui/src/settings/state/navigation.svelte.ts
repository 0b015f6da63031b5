export type PageId =
  | "general"
  | "activity"
  | "approvals"
  | "rules"
  | "access"
  | "programs"
  | "sandbox"
  | "classifier"
  | "agents"
  | "projects"
  | "skills";

export const navigation: { page: PageId } = $state({ page: "general" });
